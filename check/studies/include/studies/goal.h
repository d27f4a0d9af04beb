/* What a tuned design must achieve, as in "p99<500ms,lost<1%". */
#pragma once

#include "simulate/simulate.h"

#define GOAL_MAX_LIMITS 8
#define GOAL_MEAN (-1)

struct latency_limit {
    char name[16];  /* "p99", "mean" or "max" */
    double percent; /* or GOAL_MEAN */
    int64_t most_ns;
};

struct goal {
    struct latency_limit limits[GOAL_MAX_LIMITS];
    int limit_count;  /* from 1 */
    double most_lost; /* or NAN if the text does not say */
};

/* The worst of some simulations, by each measure of a goal. */
struct attainment {
    double latencies_ns[GOAL_MAX_LIMITS];
    /* For each request sent: those that did not complete or were held back, and lost tasks. */
    double lost;
    double longest_wait_ns; /* the highest mean wait of any pool or permit */
    int64_t most_sent;
    bool is_troubled; /* by a stall, a deadlock or an overload */
};

bool goal_parse(const char *text, struct goal *goal, GError **error);

/* `attainment` starts zeroed. */
void goal_measure(const struct goal *goal, const Simulation *simulation,
                  struct attainment *attainment);

int64_t goal_loosest_ns(const struct goal *goal);

/* The goal must have its `most_lost`. Work that no request waits for has no part in the latencies,
 * so a goal also holds each mean wait to its loosest limit: no pool may fall behind. */
bool goal_is_met(const struct goal *goal, const struct attainment *attainment);

/* Whether a run that is under way has missed the goal, whatever comes next. `most_sent` is at least
 * the requests that it will send in all, or 0 if that is not known. */
bool goal_is_out_of_reach(const struct goal *goal, const Simulation *so_far, int64_t most_sent);
