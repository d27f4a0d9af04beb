/* Follows a YAML file of pool sizes. */
#pragma once

#include "sampling/sample.h"

typedef struct sizes_file SizesFile;

/* Reads the file and holds it against the pools of the sample. The first poll applies it. */
SizesFile *sizes_file_open(const char *path, const Sample *sample, GError **error);
void sizes_file_close(SizesFile *file);

/* Reads the file again and resizes the pools that are new or whose entry has changed. Adds what
 * happened to `log`, an array of lines that it owns. One thread at a time. */
void sizes_file_poll(SizesFile *file, const Sample *sample, GPtrArray *log);

/* Whether the file as it stands was refused. Safe from any thread. */
bool sizes_file_is_refused(const SizesFile *file);
