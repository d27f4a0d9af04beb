/* Checks a scenario, and works out from the frozen state what went wrong. */
#include "check/review.h"

#include "base/duration.h"
#include "fixes.h"
#include "freedom_uses.h"
#include "model/report.h"
#include "reliance.h"
#include "story.h"

static void blame(Review *review, TaskId id)
{
    review->fault_stage = &review->scenario->stages[review->frozen->tasks[id].stage];
    review->fault = model_step(review->frozen, id);
}

/* Replays the schedule, and leaves the blame on the latest step that lost a permit. */
static void freeze(Review *review)
{
    const Scenario *scenario = review->scenario;
    Model *model = review->frozen = model_create_with(scenario, review->result->freedoms);
    for (guint i = 0; i < review->result->schedule->len; i++) {
        struct move move = g_array_index(review->result->schedule, struct move, i);
        if (!model_allows(model, move)) {
            g_error("the checker's schedule breaks the rules at move %u", i + 1);
        }
        const struct step *step = move.kind == MOVE_STEP ? model_step(model, move.subject) : NULL;
        if (step != NULL && step_leaks(step) && model_held(model, move.subject, step->permit) > 0) {
            blame(review, move.subject);
        }
        model_apply(model, move);
    }
}

/* How well the task's step explains the cause, or 0 if it is not blocked. */
static int relevance(const Review *review, TaskId id)
{
    const struct task *task = &review->frozen->tasks[id];
    if (task->status != TASK_WAITING && task->status != TASK_ACQUIRING &&
        task->status != TASK_SUBMITTING) {
        return 0;
    }
    const struct family *family = model_family(review->frozen, id, task->step);
    bool holds_thread = task->pool != SCENARIO_NONE && !task->suspended;
    bool fits = false;
    if (review->cause == LG_CAUSE_PERMITS_HELD) {
        fits = task->holding >= 0;
    } else if (review->cause == LG_CAUSE_FULL_QUEUE) {
        fits = task->status == TASK_SUBMITTING;
    } else if (review->cause == LG_CAUSE_DROPPED_TASK) {
        fits = family != NULL && family->dropped > 0;
    } else if (holds_thread) {
        fits = review->frozen->pools[task->pool].queue.length > 0;
    }
    return 1 + holds_thread + 2 * fits;
}

static void find_fault(Review *review)
{
    if (review->cause == LG_CAUSE_LEAK && review->fault != NULL) {
        return;
    }
    int most = 0;
    for (TaskId id = 0; id < review->frozen->task_slots; id++) {
        if (relevance(review, id) > most) {
            most = relevance(review, id);
            blame(review, id);
        }
    }
}

Review *review_scenario(const Scenario *scenario, const struct check_options *options)
{
    int64_t start_us = g_get_monotonic_time();
    g_autoptr(Checker) checker = checker_create(options);
    Review *review = g_new0(Review, 1);
    review->scenario = scenario;
    review->result = checker_decide(checker, scenario);
    review->fixes = fixes_create();
    checker->options.on_progress = NULL;
    if (review->result->verdict == VERDICT_SAFE && !checker->options.verdict_only) {
        checker_grant_effort(checker, 1);
        reliances_find(checker, scenario, review->result,
                       (struct efforts){.verdict = MARGIN_EFFORT, .margin = FIRST_EFFORT},
                       review->reliances);
    }
    if (review->result->schedule != NULL) {
        review->freedoms = freedom_uses_find(scenario, review->result);
        freeze(review);
        model_report(review->frozen, &review->report);
        review->cause = lg_deadlock_cause(&review->report);
        find_fault(review);
        review->story = story_tell(scenario, review->result);
        if (!checker->options.verdict_only) {
            fixes_find(checker, review);
        }
    }
    review->elapsed_ns = (g_get_monotonic_time() - start_us) * NS_PER_US;
    return review;
}

void review_destroy(Review *review)
{
    if (review != NULL) {
        check_result_destroy(review->result);
        model_destroy(review->frozen);
        g_clear_pointer(&review->freedoms, g_array_unref);
        g_strfreev(review->story);
        g_array_unref(review->fixes);
        g_free(review);
    }
}

bool review_is_finding(const Review *review)
{
    enum verdict verdict = review->result->verdict;
    return verdict != VERDICT_UNKNOWN && verdict != review->scenario->expect;
}
