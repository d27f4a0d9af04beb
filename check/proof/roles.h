/* Every way in which a task can come to exist, for the tiers that reason without running.
 *
 * What a task can do depends on its stage, on whose thread it runs, and on whether it was handed a
 * permit. Those three make a role. */
#pragma once

#include "model/freedoms.h"
#include "model/model.h"

/* The roles that one step or load can give a new task. */
struct births {
    int count;
    struct birth {
        int role;
        bool on_caller; /* by call or caller-runs */
    } of[4];
};

struct role {
    int stage;
    int pool;              /* or SCENARIO_NONE */
    int handed;            /* a permit, or SCENARIO_NONE */
    struct births *births; /* for each step */
};

typedef struct {
    const Scenario *scenario;
    GArray *all;          /* of struct role */
    struct births *loads; /* for each load */
} Roles;

/* Returns NULL if there are too many to reason about, or a verb is not described. */
Roles *roles_find(const Scenario *scenario);
void roles_destroy(Roles *roles);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Roles, roles_destroy)

static inline const struct role *role_at(const Roles *roles, size_t index)
{
    return &g_array_index(roles->all, struct role, index);
}

/* How many of one permit a task can hold at some point of its steps. */
struct held {
    int64_t least;
    int64_t most;
};

/* One entry for each permit, before the role's first step. To be freed. */
struct held *held_at_start(const Scenario *scenario, const struct role *role);

/* What is held of the step's permit once the step is over. */
struct held held_after(struct held before, const struct step *step);

/* Whether `when_full` can ever apply. False for SCENARIO_NONE. */
bool pool_can_fill(const Scenario *scenario, int pool);

/* Whether a submit to the pool, with or without a delay, can meet this policy. For
 * discard-oldest: whether the task can be the one that is dropped. */
bool submit_can_meet(const Scenario *scenario, int pool, bool delayed, lg_when_full policy);
bool submit_can_be_dropped(const Scenario *scenario, int pool, bool delayed);

/* Whether a task in this role may yield before the step at `index`, or at its end if that is the
 * number of steps. */
bool role_yields_at(const Scenario *scenario, Freedoms freedoms, const struct role *role,
                    int index);
