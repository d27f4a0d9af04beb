/* What the rounds know about one URL: its availability, its latency, and whether it is down. */
#pragma once

#include "probe/render.h"
#include "tally.h"

enum watch_state {
    WATCH_UNKNOWN,
    WATCH_UP,
    WATCH_FAILING, /* but not yet often enough in a row to be called down */
    WATCH_DOWN,
};

struct watch {
    ProbeUrl *url;
    struct tally *tally; /* not its own */
    ProbeResult *latest; /* of this process, or NULL */
    bool is_fresh;       /* `latest` is from the round that is being reported */
};

struct watch_figures {
    enum watch_state state;
    double availability_percent;
    int64_t p50_ns, p95_ns, p99_ns; /* if there has been a reply */
};

struct watch *watch_create(ProbeUrl *url, struct tally *tally);
void watch_destroy(struct watch *watch);
struct watch_figures watch_figures(const struct watch *watch, int down_after);

struct round_report {
    int number;
    int64_t started_at; /* Unix time */
    int down_after;
    const GPtrArray *watches; /* those that are fresh are shown */
};

void round_render(const struct round_report *round, const struct probe_style *style, GString *out);
