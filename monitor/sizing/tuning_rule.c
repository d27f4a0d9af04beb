/* How many threads a self-tuning pool should have. */
#include "tuning_rule.h"

#include <glib.h>

/* Above this share of the processors, more threads would only take turns. */
#define CPU_LIMIT 0.9

/* What a step measured says little about a pool of many times the size. */
#define MAX_GROWTH 4

static int64_t grown(const struct tuning_input *input)
{
    double usable = CPU_LIMIT * input->cpus;
    if (input->runnable >= usable || input->process_cpus >= usable) {
        return input->core_threads;
    }
    /* Threads that are blocked most of the time leave room for many more like them. */
    double factor =
        input->runnable * MAX_GROWTH > input->cpus ? input->cpus / input->runnable : MAX_GROWTH;
    int64_t room = (int64_t)(input->core_threads * factor + 0.5);
    return MIN(room, input->core_threads + (int64_t)input->ready);
}

int32_t tuning_rule(const lg_tuning *bounds, const struct tuning_input *input,
                    struct tuning_memory *memory)
{
    int64_t threads = input->core_threads;
    if (input->ready > 0 && input->active >= input->core_threads) {
        threads = grown(input);
    }

    memory->peak_demand = MAX(memory->peak_demand, input->active + (int64_t)input->ready);
    if (input->now_ns - memory->since_ns >= TUNING_SHRINK_NS) {
        /* Samples miss the highest peaks, so a quarter is kept to spare. */
        threads = MIN(threads, memory->peak_demand + (memory->peak_demand + 3) / 4);
        *memory = (struct tuning_memory){.since_ns = input->now_ns};
    }
    return (int32_t)CLAMP(threads, bounds->min_threads, bounds->max_threads);
}
