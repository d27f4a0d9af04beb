/* Asks the questions that a verdict and its margin need. */
#include "inquiry.h"
#include "replicas.h"

static bool has_timeouts(const Scenario *scenario)
{
    for (int s = 0; s < scenario->stage_count; s++) {
        for (int i = 0; i < scenario->stages[s].step_count; i++) {
            if (scenario->stages[s].steps[i].timeout.given) {
                return true;
            }
        }
    }
    return false;
}

/* Replicas that share nothing are judged by the first alone. The result shares the scenario's
 * memory. */
static Scenario part_that_decides(const Scenario *scenario)
{
    return replicas_sharing(scenario) == SHARING_NOTHING ? first_replica(scenario) : *scenario;
}

static struct question question_of(const Checker *checker, const Scenario *scenario,
                                   enum verdict goal, bool any_load)
{
    Freedoms freedoms =
        checker->options.own_pool_only ? FREEDOMS_NONE : scenario_freedoms(scenario);
    return (struct question){scenario, goal, any_load, freedoms};
}

bool checker_proves_safe(Checker *checker, const Scenario *scenario)
{
    const Scenario part = part_that_decides(scenario);
    g_autoptr(Roles) roles = roles_find(&part);
    const struct question question = question_of(checker, &part, VERDICT_STALL, false);
    return quick_proofs_rule_out(checker, roles, &question);
}

static enum verdict verdict_of(const CheckResult *result, int64_t stated)
{
    if (result->deadlock.at_most <= stated) {
        return VERDICT_DEADLOCK;
    }
    if (result->deadlock.at_least <= stated) {
        return VERDICT_UNKNOWN;
    }
    if (result->stall.at_most <= stated) {
        return VERDICT_STALL;
    }
    return result->stall.at_least > stated ? VERDICT_SAFE : VERDICT_UNKNOWN;
}

/* For a design that is safe, or only stalls, at its stated load. */
static void look_past_load(Checker *checker, const Roles *roles, const Scenario *scenario,
                           struct efforts efforts, CheckResult *result)
{
    bool is_safe = result->verdict == VERDICT_SAFE;
    struct threshold worse = is_safe ? result->stall : result->deadlock;
    if (scenario->written_loads > 1) {
        const struct question question =
            question_of(checker, scenario, is_safe ? VERDICT_STALL : VERDICT_DEADLOCK, true);
        worse = inquire(checker, roles, question, efforts, result);
    }
    result->any_load = worse.at_least == CHECK_NEVER;
    result->worse_at = worse.at_most;
}

/* Safe for N requests in all does not imply safe for N at a time: over a long run, leaked permits
 * and tasks that outlive their request pile up. So that is proved separately. */
static bool margin_holds_at_once(Checker *checker, const Roles *roles, const Scenario *scenario,
                                 int64_t margin)
{
    if (scenario->written_loads > 1 || margin < 1 || margin >= scenario->loads[0].at_once) {
        return false;
    }
    g_autoptr(Scenario) capped = scenario_copy(scenario);
    capped->loads[0].at_once = (int32_t)margin;
    const struct question question = question_of(checker, capped, VERDICT_STALL, true);
    return quick_proofs_rule_out(checker, roles, &question);
}

/* For a design with timeouts. A tenth of the time is kept for stalls, so that even an undecided
 * check can say whether there is one. */
static void inquire_twice(Checker *checker, const Roles *roles, struct question question,
                          struct efforts efforts, CheckResult *result)
{
    int64_t kept_us = MAX(0, checker->budget.deadline_us - g_get_monotonic_time()) / 10;
    checker->budget.deadline_us -= kept_us;
    result->deadlock = inquire(checker, roles, question, efforts, result);
    checker->budget.deadline_us += kept_us;

    result->stall = (struct threshold){1, CHECK_NEVER, PROOF_NONE};
    if (result->schedule == NULL) {
        question.goal = VERDICT_STALL;
        result->stall = inquire(checker, roles, question, efforts, result);
    }
    result->stall.at_most = MIN(result->stall.at_most, result->deadlock.at_most);
}

CheckResult *checker_run(Checker *checker, const Scenario *whole, struct efforts efforts)
{
    const Scenario part = part_that_decides(whole);
    const Scenario *scenario = &part;
    CheckResult *result = g_new0(CheckResult, 1);
    g_autoptr(Roles) roles = roles_find(scenario);
    const struct question question =
        question_of(checker, scenario, VERDICT_DEADLOCK, scenario->written_loads == 1);
    if (has_timeouts(scenario)) {
        inquire_twice(checker, roles, question, efforts, result);
    } else {
        result->deadlock = inquire(checker, roles, question, efforts, result);
        result->stall = result->deadlock;
    }
    result->verdict = verdict_of(result, stated_requests(scenario));
    if (result->verdict == VERDICT_UNKNOWN) {
        g_clear_pointer(&result->schedule, g_array_unref);
        result->interrupted = stop_signal_received() != 0;
    }
    result->worse_at = CHECK_NEVER;
    if (efforts.margin > 0 && result->verdict <= VERDICT_STALL) {
        look_past_load(checker, roles, scenario, efforts, result);
    }
    if (efforts.margin > 0) {
        result->margin_is_at_once =
            margin_holds_at_once(checker, roles, scenario, result->stall.at_least - 1);
    }
    return result;
}

CheckResult *checker_decide(Checker *checker, const Scenario *scenario)
{
    const struct efforts efforts = {.verdict = CHECK_NEVER,
                                    .margin = checker->options.verdict_only ? 0 : MARGIN_EFFORT};
    return checker_run(checker, scenario, efforts);
}

CheckResult *check_scenario(const Scenario *scenario, const struct check_options *options)
{
    g_autoptr(Checker) checker = checker_create(options);
    return checker_decide(checker, scenario);
}

Model *check_frozen_model(const Scenario *scenario, const CheckResult *result)
{
    Model *model = model_create_with(scenario, result->freedoms);
    for (guint i = 0; i < result->schedule->len; i++) {
        model_apply(model, g_array_index(result->schedule, struct move, i));
    }
    return model;
}

void check_result_destroy(CheckResult *result)
{
    if (result != NULL) {
        g_clear_pointer(&result->schedule, g_array_unref);
        g_free(result);
    }
}

int64_t check_min_requests(const CheckResult *result)
{
    const struct threshold *deadlock = &result->deadlock;
    return deadlock->at_least == deadlock->at_most ? deadlock->at_most : CHECK_NEVER;
}
