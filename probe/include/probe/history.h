/* Past results, as a file of JSON Lines that only grows. */
#pragma once

#include "probe/result.h"

#include <stdio.h>

#define PROBE_HISTORY_VERSION 1

/* What the rounds need of a past result. */
struct probe_record {
    const char *url;
    enum probe_outcome outcome;
    int64_t total_ns;
};

struct probe_history_reader {
    void (*record)(const struct probe_record *record, void *context);
    void *context;
    /* Filled in by reading. */
    uint64_t records;
    uint64_t damaged_lines; /* skipped; a torn last line is not one of them */
    uint64_t first_damaged_line;
    int64_t whole_bytes; /* up to a torn last line */
    bool lacks_newline;  /* after those bytes */
};

/* Fails on a newer version of the format, and on a file that is no history at all. */
bool probe_history_read(FILE *stream, const char *name, struct probe_history_reader *reader,
                        GError **error);

void probe_history_render(const ProbeResult *result, GString *out);

typedef struct probe_history ProbeHistory;

/* Creates the file if need be, locks it, reads it, and removes a torn last line. */
ProbeHistory *probe_history_open(const char *path, struct probe_history_reader *reader,
                                 GError **error);
void probe_history_close(ProbeHistory *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProbeHistory, probe_history_close)

/* Appends all of the lines and syncs them, or leaves the file as it was. */
bool probe_history_append(ProbeHistory *history, const GString *lines, GError **error);
