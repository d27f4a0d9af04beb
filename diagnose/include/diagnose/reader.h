/* Finds JVM thread dumps in streams, and diagnoses them. */
#pragma once

#include "diagnose/diagnosis.h"

#include <stdio.h>

typedef struct dump_reader DumpReader;

DumpReader *dump_reader_create(void);
void dump_reader_destroy(DumpReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DumpReader, dump_reader_destroy)

/* Reads to the end of the stream, which may hold any bytes; fmemopen makes one of a buffer.
 * Fails if it has no dump. `name` is for messages. */
bool dump_reader_read(DumpReader *reader, FILE *stream, const char *name, GError **error);

/* Call once, after at least one successful read. */
DumpFindings *dump_reader_finish(DumpReader *reader);
