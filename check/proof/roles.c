/* Every way in which a task can come to exist. */
#include "roles.h"

#define MAX_ROLES 4096

bool pool_can_fill(const Scenario *scenario, int pool)
{
    return pool != SCENARIO_NONE && scenario->pools[pool].spec.queue != LG_UNLIMITED &&
           scenario->pools[pool].spec.max_threads != LG_UNLIMITED;
}

bool submit_can_meet(const Scenario *scenario, int pool, bool delayed, lg_when_full policy)
{
    return pool_can_fill(scenario, pool) && scenario->pools[pool].spec.when_full == policy &&
           (!delayed || policy == LG_WHEN_FULL_DISCARD_OLDEST);
}

bool submit_can_be_dropped(const Scenario *scenario, int pool, bool delayed)
{
    return submit_can_meet(scenario, pool, delayed, LG_WHEN_FULL_DISCARD) ||
           submit_can_meet(scenario, pool, delayed, LG_WHEN_FULL_DISCARD_OLDEST);
}

struct held *held_at_start(const Scenario *scenario, const struct role *role)
{
    struct held *held = g_new0(struct held, scenario->permit_count + 1);
    if (role->handed != SCENARIO_NONE) {
        held[role->handed] = (struct held){1, 1};
    }
    return held;
}

struct held held_after(struct held before, const struct step *step)
{
    switch (step_traits(step)->permit_effect) {
    case PERMIT_TAKEN:
        return (struct held){before.least + step->count, before.most + step->count};
    case PERMIT_GIVEN_BACK:
    case PERMIT_LOST:
    case PERMIT_HANDED_OVER:
        return (struct held){
            MAX(0, before.least - (step->chance > 0 ? step->count : 0)),
            MAX(0, before.most - (step->chance == 1 ? step->count : 0)),
        };
    case PERMIT_UNTOUCHED:
    case PERMIT_NOT_STATED: /* such a design has no roles */
        break;
    }
    return before;
}

static void add_birth(Roles *roles, struct births *births, struct role role, bool on_caller)
{
    guint index = 0;
    while (index < roles->all->len && (role_at(roles, index)->stage != role.stage ||
                                       role_at(roles, index)->pool != role.pool ||
                                       role_at(roles, index)->handed != role.handed)) {
        index++;
    }
    if (index == roles->all->len) {
        role.births = g_new0(struct births, roles->scenario->stages[role.stage].step_count + 1);
        g_array_append_val(roles->all, role);
    }
    births->of[births->count++] = (struct birth){(int)index, on_caller};
}

static void add_submit(Roles *roles, struct births *births, int stage, bool delayed,
                       int caller_pool, int handed)
{
    int pool = roles->scenario->stages[stage].pool;
    add_birth(roles, births, (struct role){stage, pool, handed, NULL}, false);
    if (submit_can_meet(roles->scenario, pool, delayed, LG_WHEN_FULL_CALLER_RUNS)) {
        add_birth(roles, births, (struct role){stage, caller_pool, handed, NULL}, true);
    }
}

/* Takes a copy, since the array of roles grows meanwhile. */
static void follow(Roles *roles, struct role role)
{
    const struct stage *stage = &roles->scenario->stages[role.stage];
    g_autofree struct held *held = held_at_start(roles->scenario, &role);
    for (int i = 0; i < stage->step_count; i++) {
        const struct step *step = &stage->steps[i];
        struct births *births = &role.births[i];
        struct held before = {0, 0};
        if (step->permit != SCENARIO_NONE) {
            before = held[step->permit];
            held[step->permit] = held_after(before, step);
        }
        if (step->chance > 0 && step_calls(step)) {
            add_birth(roles, births, (struct role){step->stage, role.pool, SCENARIO_NONE, NULL},
                      true);
        }
        if (step->chance > 0 && step_submits(step) && before.most > 0) {
            add_submit(roles, births, step->stage, step->after.given, role.pool, step->permit);
        }
        if (step->chance > 0 && step_submits(step) && before.least < step->count) {
            add_submit(roles, births, step->stage, step->after.given, role.pool, SCENARIO_NONE);
        }
    }
}

Roles *roles_find(const Scenario *scenario)
{
    if (!scenario_is_described(scenario)) {
        return NULL;
    }
    g_autoptr(Roles) roles = g_new(Roles, 1);
    *roles = (Roles){scenario, g_array_new(FALSE, FALSE, sizeof(struct role)),
                     g_new0(struct births, scenario->load_count)};
    for (int i = 0; i < scenario->load_count; i++) {
        const struct load *load = &scenario->loads[i];
        add_submit(roles, &roles->loads[i], load->stage, load->after.given, SCENARIO_NONE,
                   SCENARIO_NONE);
    }
    for (guint i = 0; i < roles->all->len; i++) {
        if (roles->all->len > MAX_ROLES) {
            return NULL;
        }
        follow(roles, *role_at(roles, i));
    }
    return g_steal_pointer(&roles);
}

void roles_destroy(Roles *roles)
{
    for (guint i = 0; i < roles->all->len; i++) {
        g_free(role_at(roles, i)->births);
    }
    g_array_unref(roles->all);
    g_free(roles->loads);
    g_free(roles);
}

bool role_yields_at(const Scenario *scenario, Freedoms freedoms, const struct role *role, int index)
{
    return stage_yields(scenario, freedoms, role->pool, role->stage) ||
           stage_yields_in_submit(scenario, freedoms, role->pool, &scenario->stages[role->stage],
                                  index);
}
