/* The URLs that rounds watch, with what their history already says about each. */
#pragma once

#include "checkpoint.h"
#include "probe/input.h"
#include "watch.h"

/* Starts as all zeros. */
typedef struct {
    GPtrArray *watches; /* in the order of the input, each URL once */
    GHashTable *by_url;
    size_t url_bytes;
    struct tallies tallies;
    ProbeHistory *history; /* may be NULL */
    struct checkpoint checkpoint;
    int64_t history_limit_bytes; /* 0 for none */
    bool lacks_figures;          /* the history does not add up to the tallies */
    GError *write_error;         /* why the last round is not in the history, or NULL */
    uint64_t bad_lines;
} WatchList;

void watch_list_clear(WatchList *list);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WatchList, watch_list_clear)

/* Reads all of the input, and the history if there is a path. Warns of what it skips. It ends
 * early on a stop signal, for which the watch must have been started, and no round may follow. */
bool watch_list_load(WatchList *list, ProbeInput *input, const char *history_path, GError **error);

/* Counts the fresh results that say something of their sites, and adds them to the history. If that
 * fails it warns, and the figures are stored once it works again. */
void watch_list_record(WatchList *list);
