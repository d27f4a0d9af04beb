/* What the rounds know about one URL: its availability, its latency, and whether it is down. */
#pragma once

#include "probe/render.h"

/* Percentiles are of this many latest replies, so that a watch can run for years. */
#define WATCH_LATENCIES 1000

enum watch_state {
    WATCH_UNKNOWN,
    WATCH_UP,
    WATCH_FAILING, /* but not yet often enough in a row to be called down */
    WATCH_DOWN,
};

struct watch {
    ProbeUrl *url;
    uint64_t probes;
    uint64_t successes;
    uint64_t failures_in_a_row;
    uint64_t replies;
    GArray *latencies_ns; /* a ring, with the next place at `replies` */
    ProbeResult *latest;  /* of this process, or NULL */
    bool is_fresh;        /* `latest` is from the round that is being reported */
};

struct watch_figures {
    enum watch_state state;
    double availability_percent;
    int64_t p50_ns, p95_ns, p99_ns; /* if there has been a reply */
};

struct watch *watch_create(ProbeUrl *url);
void watch_destroy(struct watch *watch);
void watch_count(struct watch *watch, enum probe_outcome outcome, int64_t total_ns);
struct watch_figures watch_figures(const struct watch *watch, int down_after);

struct round_report {
    int number;
    int64_t started_at; /* Unix time */
    int down_after;
    const GPtrArray *watches; /* those that are fresh are shown */
};

void round_render(const struct round_report *round, const struct probe_style *style, GString *out);
