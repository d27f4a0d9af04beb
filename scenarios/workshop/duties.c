/* Whether a changed design still does the work of the one that it started from. */
#include "duties.h"

#include <string.h>

/* A stage, in the scenario that it belongs to. */
struct role {
    const Scenario *scenario;
    const struct stage *stage;
};

/* The permits of this name that are sure to be held when the stage comes to `end`. */
static int64_t held_before(struct role role, const struct step *end, const char *name)
{
    int permit = permit_named(role.scenario, name);
    int64_t held = 0;
    for (const struct step *step = role.stage->steps; step < end; step++) {
        if (permit == SCENARIO_NONE || step->permit != permit) {
            continue;
        }
        if (step->verb == VERB_ACQUIRE) {
            held += step->chance >= 1 ? step->count : 0;
        } else {
            held = MAX(held - step->count, 0);
        }
    }
    return held;
}

/* The first permit that `was` holds more of at `duty` than `now` does at `step`, or NULL. */
static const char *missing_permit(struct role was, const struct step *duty, struct role now,
                                  const struct step *step)
{
    for (int i = 0; i < was.scenario->permit_count; i++) {
        const char *name = was.scenario->permits[i].name;
        if (held_before(now, step, name) < held_before(was, duty, name)) {
            return name;
        }
    }
    return NULL;
}

static bool is_same_work(const struct step *a, const struct step *b)
{
    return a->verb == b->verb && g_strcmp0(a->text, b->text) == 0 &&
           a->duration.min_ns == b->duration.min_ns && a->duration.max_ns == b->duration.max_ns;
}

static void compare_work(struct role was, const struct step *duty, struct role now,
                         struct rule *rule)
{
    int64_t done = 0;
    for (int i = 0; i < now.stage->step_count; i++) {
        const struct step *step = &now.stage->steps[i];
        if (!is_same_work(duty, step) || step->chance < 1) {
            continue;
        }
        const char *missing = missing_permit(was, duty, now, step);
        if (missing != NULL) {
            rule_break(rule, step->line, "This `%s` needs as much of `%s` as it had before.",
                       verb_name(step->verb), missing);
        }
        done += step->count;
    }
    if (done < duty->count) {
        rule_break(rule, now.stage->line, "`%s` must still do its `%s`, unchanged.",
                   now.stage->name, verb_name(duty->verb));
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
        if (step->verb == VERB_WAIT) {
            dealings.results += pending;
            dealings.timed_results += step->timeout.given ? pending : 0;
            pending = 0;
        } else {
            dealings.started += step->count;
            *(step->verb == VERB_CALL ? &dealings.results : &pending) += step->count;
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
        const struct step *duty = &was.stage->steps[i];
        if (duty->verb == VERB_SLEEP || duty->verb == VERB_COMPUTE || duty->verb == VERB_PROBE) {
            compare_work(was, duty, now, rule);
        } else if (duty->stage != SCENARIO_NONE) {
            compare_dealings(was, now, was.scenario->stages[duty->stage].name, rule);
        }
    }
}

void duties_compare(const Scenario *start, const Scenario *design, struct rule *rule)
{
    for (int i = 0; i < start->stage_count; i++) {
        int now = stage_named(design, start->stages[i].name);
        if (now == SCENARIO_NONE) {
            rule_break(rule, 0, "The stage `%s` is gone.", start->stages[i].name);
        } else {
            compare_stage((struct role){start, &start->stages[i]},
                          (struct role){design, &design->stages[now]}, rule);
        }
    }
}
