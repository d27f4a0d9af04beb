/* Whether a changed design still does the work of the one that it started from. */
#include "preserved_work.h"

#include <string.h>

/* A class may share one server, so a large design is refused before it is checked. */
#define MAX_STEPS 12

/* A stage, in the scenario that it belongs to. */
struct role {
    const Scenario *scenario;
    const struct stage *stage;
};

/* The permits of this name that the stage has surely taken, and kept, when it comes to `end`. */
static int64_t held_before(struct role role, const struct step *end, const char *name,
                           int64_t at_start)
{
    int permit = permit_named(role.scenario, name);
    int64_t held = at_start;
    for (const struct step *step = role.stage->steps; step < end; step++) {
        if (permit == SCENARIO_NONE || step->permit != permit) {
            continue;
        }
        if (step_acquires(step)) {
            held += step->chance >= 1 ? step->count : 0;
        } else {
            held = MAX(held - step->count, 0);
        }
    }
    return held;
}

/* The permits that serve the task that `step` starts, and no other: one that is handed over, or
 * those that the starter holds while it does nothing but wait for that task. */
static int64_t lent_by(struct role starter, const struct step *step, const char *name)
{
    int64_t held = held_before(starter, step, name, 0);
    if (step->permit != SCENARIO_NONE && step->permit == permit_named(starter.scenario, name)) {
        return held >= step->count ? 1 : 0;
    }
    const struct step *next = step + 1;
    bool waits_next = step->count == 1 && next < starter.stage->steps + starter.stage->step_count &&
                      step_awaits_children(next) && next->stage == step->stage &&
                      !next->timeout.given;
    return step_calls(step) || waits_next ? held : 0;
}

/* The permits that every task of the stage has from its starter. */
static int64_t lent_to(struct role role, const char *name)
{
    const Scenario *scenario = role.scenario;
    int64_t least = INT32_MAX;
    for (int i = 0; i < scenario->load_count; i++) {
        least = &scenario->stages[scenario->loads[i].stage] == role.stage ? 0 : least;
    }
    for (int i = 0; i < scenario->stage_count; i++) {
        const struct role starter = {scenario, &scenario->stages[i]};
        for (int j = 0; j < starter.stage->step_count; j++) {
            const struct step *step = &starter.stage->steps[j];
            if (step_starts_task(step) && &scenario->stages[step->stage] == role.stage) {
                least = MIN(least, lent_by(starter, step, name));
            }
        }
    }
    return least;
}

static void compare_permits(struct role was, const struct step *original, struct role now,
                            const struct step *step, struct rule *rule)
{
    for (int i = 0; i < was.scenario->permit_count; i++) {
        const char *name = was.scenario->permits[i].name;
        int needed = (int)held_before(was, original, name, 0);
        if (held_before(now, step, name, lent_to(now, name)) < needed) {
            rule_break(rule, step->line, "This `%s` must still hold %d of `%s`.",
                       verb_name(step->verb), needed, name);
        }
    }
}

static bool is_same_work(const struct step *a, const struct step *b)
{
    return a->verb == b->verb && g_strcmp0(a->text, b->text) == 0 &&
           a->duration.min_ns == b->duration.min_ns && a->duration.max_ns == b->duration.max_ns;
}

static void compare_work(struct role was, const struct step *original, struct role now,
                         struct rule *rule)
{
    int64_t done = 0;
    for (int i = 0; i < now.stage->step_count; i++) {
        const struct step *step = &now.stage->steps[i];
        if (!is_same_work(original, step) || step->chance < 1) {
            continue;
        }
        compare_permits(was, original, now, step, rule);
        done += step->count;
    }
    if (done < original->count) {
        rule_break(rule, now.stage->line, "`%s` must still do its `%s`, unchanged.",
                   now.stage->name, verb_name(original->verb));
    }
}

/* What a stage is sure to do with the tasks of another. */
struct dealings {
    int64_t started;
    int64_t results;
    int64_t timed_results;
};

static struct dealings dealings_with(struct role role, const char *other)
{
    struct dealings dealings = {0};
    int64_t pending = 0;
    for (int i = 0; i < role.stage->step_count; i++) {
        const struct step *step = &role.stage->steps[i];
        if (step->stage == SCENARIO_NONE || step->chance < 1 ||
            strcmp(role.scenario->stages[step->stage].name, other) != 0) {
            continue;
        }
        if (step_awaits_children(step)) {
            dealings.results += pending;
            dealings.timed_results += step->timeout.given ? pending : 0;
            pending = 0;
        } else {
            dealings.started += step->count;
            *(step_calls(step) ? &dealings.results : &pending) += step->count;
        }
    }
    return dealings;
}

static void compare_dealings(struct role was, struct role now, const char *other, struct rule *rule)
{
    struct dealings before = dealings_with(was, other);
    struct dealings after = dealings_with(now, other);
    const struct stage *stage = now.stage;
    if (after.started < before.started) {
        rule_break(rule, stage->line, "`%s` must start `%s` as often as before.", stage->name,
                   other);
    } else if (after.results < before.results) {
        rule_break(rule, stage->line, "`%s` still needs the result of `%s`.", stage->name, other);
    } else if (after.timed_results < before.timed_results) {
        rule_break(rule, stage->line, "`%s` must keep its timeout on `%s`.", stage->name, other);
    }
}

static void compare_stage(struct role was, struct role now, struct rule *rule)
{
    if (now.stage->once && !was.stage->once) {
        rule_break(rule, now.stage->line, "Every request needs a `%s` of its own.",
                   now.stage->name);
    }
    for (int i = 0; i < was.stage->step_count; i++) {
        const struct step *original = &was.stage->steps[i];
        if (step_does_io(original) || step_computes(original)) {
            compare_work(was, original, now, rule);
        } else if (original->stage != SCENARIO_NONE) {
            compare_dealings(was, now, was.scenario->stages[original->stage].name, rule);
        }
    }
}

static void refuse_more(struct role was, struct role now, struct rule *rule)
{
    int64_t steps = 0;
    int64_t spare_tasks = 0;
    for (int i = 0; i < was.stage->step_count; i++) {
        spare_tasks += step_starts_task(&was.stage->steps[i]) ? was.stage->steps[i].count : 0;
    }
    for (int i = 0; i < now.stage->step_count; i++) {
        const struct step *step = &now.stage->steps[i];
        steps += step->count;
        spare_tasks -= step_starts_task(step) ? step->count : 0;
        if (spare_tasks < 0) {
            rule_break(rule, step->line, "`%s` starts more tasks than before.", now.stage->name);
        } else if (step_fails(step)) {
            rule_break(rule, step->line, "A request that fails is not served.");
        } else if (steps > MAX_STEPS) {
            rule_break(rule, step->line, "No fix needs more than %d steps in a stage.", MAX_STEPS);
        }
    }
}

void preserved_work_check(const Scenario *start, const Scenario *design, struct rule *rule)
{
    if (design->replicas > 0) {
        rule_break(rule, 0, "The lessons have no `replicas`.");
    }
    for (int i = 0; i < start->stage_count; i++) {
        int at = stage_named(design, start->stages[i].name);
        if (at == SCENARIO_NONE) {
            rule_break(rule, 0, "The stage `%s` is gone.", start->stages[i].name);
        } else {
            const struct role was = {start, &start->stages[i]};
            const struct role now = {design, &design->stages[at]};
            refuse_more(was, now, rule);
            compare_stage(was, now, rule);
        }
    }
    for (int i = 0; i < design->stage_count; i++) {
        const struct stage *stage = &design->stages[i];
        if (stage_named(start, stage->name) == SCENARIO_NONE) {
            rule_break(rule, stage->line, "`%s` is a new stage. No fix needs one.", stage->name);
        }
    }
}
