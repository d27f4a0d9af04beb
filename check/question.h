/* What each tier of the checker is asked, and what it may spend. Effort is counted in moves, so
 * that results do not depend on the machine; the clock only ends a check that takes too long. */
#pragma once

#include "base/stop_signal.h"
#include "check/check.h"

struct budget {
    int64_t deadline_us; /* on g_get_monotonic_time */
    size_t memory_bytes;
};

static inline bool budget_is_spent(const struct budget *budget)
{
    return g_get_monotonic_time() >= budget->deadline_us || stop_signal_received() != 0;
}

/* What the tiers are asked: how few requests can reach a state that is as bad as `goal`? */
struct question {
    const Scenario *scenario;
    enum verdict goal; /* DEADLOCK, or STALL for a stall or worse */
    bool any_load;     /* the loads' `requests` are no limit */
    Freedoms freedoms;
};

static inline int64_t question_limit(const struct question *question, int load)
{
    return question->any_load ? CHECK_NEVER : question->scenario->loads[load].requests;
}

/* A new model whose loads have the question's limits. */
static inline Model *question_model(const struct question *question)
{
    Model *model = model_create_with(question->scenario, question->freedoms);
    for (int i = 0; i < question->scenario->load_count; i++) {
        model->loads[i].limit = question_limit(question, i);
    }
    return model;
}
