/* When a load's requests are due, and which replica takes each. A real run and a simulation send
 * the same ones for the same seed. */
#pragma once

#include "format/draw.h"

/* One written load, together with its copies for other replicas. */
struct source {
    const struct load *load;
    struct draws draws; /* split one off for each request */
    int64_t sent;
    int64_t due_ns; /* of the next request, from the start */
    /* From that request to the next. It is drawn a request ahead, so that a simulation need not
     * wait for a logarithm to know which event comes next. */
    int64_t gap_ns;
};

/* One for each written load, to be freed. */
struct source *sources_create(const Scenario *scenario, struct draws draws);

/* The index of the load, or of its copy for another replica, that takes the next request. */
int source_draw_copy(struct source *source, const Scenario *scenario);

/* Counts that request as sent, and moves `due_ns` on. */
void source_advance(struct source *source);

/* Whether the load has a `rate` or an `every`. */
bool load_is_paced(const struct load *load);

/* How many of its requests arrive together at the start. */
int32_t load_burst(const struct load *load);

/* Fails if the loads' bursts come to more than `limit`. `holder` is "run" or "simulation". */
bool check_bursts_fit(const Scenario *scenario, int limit, const char *holder, GError **error);
