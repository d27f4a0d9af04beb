/* What census_role.c, which follows a role's tasks through their stage, shares with census_step.c,
 * which counts them at one step. */
#pragma once

#include "census.h"

/* The role's children of one stage. */
struct children {
    int64_t open;        /* the most that a task at this point has submitted and not waited for */
    bool is_certain;     /* a task at this point has submitted one */
    struct outcomes all; /* by submit */
    /* Of those, the ones that a wait can be for: not run or held by a submit. */
    struct outcomes away;
    struct waiters waiters;
    /* The most children that can be unfinished, given where their parents are. */
    Sum room_unfinished;
    Sum room_unfinished_or_failed;
};

/* One role's tasks, part of the way through their stage. */
struct walk {
    struct census *census;
    Linear *linear;
    const Scenario *scenario;
    const struct role *role;
    const struct step *step;
    struct step_totals *totals; /* of this step */
    struct held *held;          /* before this step */
    int64_t *most_held;         /* of each permit, at any step so far */
    struct children *children_by_stage;
    Sum reached; /* the tasks that came to this step */
    Sum left;    /* and that went no further */
    Sum failed;
    Sum stopped;
};

static inline Sum plus(const struct walk *walk, Sum a, Sum b)
{
    return linear_plus(walk->linear, a, b);
}

static inline Sum times(const struct walk *walk, int64_t factor, Sum a)
{
    return linear_times(walk->linear, factor, a);
}

static inline void add(const struct walk *walk, Sum *total, Sum term)
{
    linear_add(walk->linear, total, 1, term);
}

/* Takes these tasks out of the walk at this step. Their children may still be unfinished, except
 * those of the stage `ended`. */
static inline void leave(struct walk *walk, Sum tasks, int ended)
{
    add(walk, &walk->left, tasks);
    for (int s = 0; s < walk->scenario->stage_count; s++) {
        struct children *children = &walk->children_by_stage[s];
        linear_add(walk->linear, &children->room_unfinished_or_failed, children->open, tasks);
        linear_add(walk->linear, &children->room_unfinished, s != ended ? children->open : 0,
                   tasks);
    }
}

static inline void hold_thread(struct walk *walk, Sum tasks)
{
    if (walk->role->pool != SCENARIO_NONE) {
        add(walk, &walk->census->pools[walk->role->pool].busy, tasks);
    }
}

static inline void queue_for_carrier(struct walk *walk, Sum tasks)
{
    add(walk, &walk->census->pools[walk->role->pool].queued, tasks);
    add(walk, &walk->census->root_causes, tasks);
}

/* Call it once every other way out of the step is counted. */
static inline Sum passed(const struct walk *walk)
{
    return plus(walk, walk->reached, times(walk, -1, walk->left));
}

static inline bool yields(const struct walk *walk, int index)
{
    return role_yields_at(walk->scenario, walk->census->freedoms, walk->role, index);
}

/* Counts the tasks that stop or fail at `walk->step`, and the children that it makes. */
void census_step(struct walk *walk, const struct births *births);
