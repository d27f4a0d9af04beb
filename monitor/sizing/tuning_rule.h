/* How many threads a self-tuning pool should have. docs/monitoring.md explains the rule. */
#pragma once

#include "lifeguard/monitor.h"

/* A pool shrinks to the most that it needed in this long. */
#define TUNING_SHRINK_NS LG_SECONDS(2)

/* One step's view of a pool. */
struct tuning_input {
    int64_t now_ns;
    int32_t core_threads;
    int32_t active;
    size_t ready;
    double runnable;     /* its threads that ran or waited for a processor, on average */
    double process_cpus; /* the processors that the whole process used, on average */
    int32_t cpus;        /* the processors that it may use */
};

/* What the rule remembers between steps. It starts with only `since_ns` set. */
struct tuning_memory {
    int64_t since_ns;
    int64_t peak_demand;
};

int32_t tuning_rule(const lg_tuning *bounds, const struct tuning_input *input,
                    struct tuning_memory *memory);
