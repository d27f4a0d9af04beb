/* What is kept of one URL's past results. Its size has a bound, so a watch can run for years. */
#pragma once

#include "probe/history.h"

/* Percentiles are of this many latest replies. */
#define TALLY_LATENCIES 1000

struct tally {
    uint64_t probes;
    uint64_t successes;
    uint64_t failures_in_a_row;
    uint64_t replies;
    GArray *latencies_ns; /* a ring, with the next place at `replies` */
};

void tally_count(struct tally *tally, enum probe_outcome outcome, int64_t total_ns);

/* A tally for each watched URL, and for others in the history, which a later list may name. */
struct tallies {
    GHashTable *by_url; /* by probe_url_key */
    guint others;
    bool lacks_others; /* there were too many to keep */
};

void tallies_init(struct tallies *tallies);
void tallies_clear(struct tallies *tallies);

/* For a URL that is watched. These all come first. */
struct tally *tallies_add(struct tallies *tallies, const char *url);

/* For a URL from the past. NULL if it is not watched and there is no room for another. */
struct tally *tallies_find(struct tallies *tallies, const char *url);

/* Appends a history's line of figures for each URL. Read back, it stands for all the URL's earlier
 * records, so that those may be gone. */
void tallies_render(const struct tallies *tallies, GString *out);

/* About how much that is. */
int64_t tallies_bytes(const struct tallies *tallies);

/* A history reader's `figures`, with the tallies as its context. */
bool tallies_take_figures(json_t *figures, void *tallies);
