/* Past results, as a file of JSON Lines. */
#pragma once

#include "probe/result.h"

#include <jansson.h>
#include <stdio.h>

#define PROBE_HISTORY_VERSION 1

/* What the rounds need of a past result. */
struct probe_record {
    const char *url;
    enum probe_outcome outcome;
    int64_t total_ns;
};

/* How much of a history lies before some point. */
struct probe_history_place {
    int64_t bytes;
    uint64_t lines;
};

struct probe_history_reader {
    void (*record)(const struct probe_record *record, void *context);
    /* Takes what replaces all that is known of one URL, and says if it is whole. May be NULL. */
    bool (*figures)(json_t *figures, void *context);
    void *context;
    /* Filled in by reading. The first two start as zero, unless it goes on from an earlier one. */
    struct probe_history_place whole; /* up to a torn last line */
    bool is_history;                  /* a record has shown that */
    uint64_t records;
    uint64_t damaged_lines; /* skipped; a torn last line is not one of them */
    uint64_t first_damaged_line;
    bool lacks_newline; /* after `whole` */
};

/* Reads to the end or a stop signal. Fails on a newer version of the format, and on a file that is
 * no history at all. */
bool probe_history_read(FILE *stream, const char *name, struct probe_history_reader *reader,
                        GError **error);

/* The result must have been through probe_result_mask. Its URL is stored as probe_url_key. */
void probe_history_render(const ProbeResult *result, GString *out);

typedef struct probe_history ProbeHistory;

/* Creates the file if need be, for its owner alone, and locks it. */
ProbeHistory *probe_history_open(const char *path, GError **error);
void probe_history_close(ProbeHistory *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProbeHistory, probe_history_close)

/* Reads what follows `reader->whole`, and removes a torn last line. After a stop signal it has
 * changed nothing, and nothing may be appended. */
bool probe_history_load(ProbeHistory *history, struct probe_history_reader *reader, GError **error);

/* Where a loaded history ends now. */
struct probe_history_place probe_history_end(const ProbeHistory *history);

/* The file's permissions. */
int probe_history_mode(const ProbeHistory *history);

/* A text that stands for the first `bytes` of this very file, or NULL if it is shorter. Only the
 * two ends of that part are read, which is enough to notice any edit that changes its length. */
char *probe_history_fingerprint(const ProbeHistory *history, int64_t bytes);

/* Appends all of the lines and syncs them, or leaves the file as it was. */
bool probe_history_append(ProbeHistory *history, const GString *lines, GError **error);

/* If the file has been moved away or cut short, goes on with the one that has its name now, and
 * sets `is_new`. */
bool probe_history_follow(ProbeHistory *history, bool *is_new, GError **error);

/* Goes on with a new file that holds only `lines`. The present one replaces FILE.previous. At every
 * moment one of the two has the history's name. */
bool probe_history_renew(ProbeHistory *history, const GString *lines, GError **error);
