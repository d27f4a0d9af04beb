/* The part of a census that follows one role's tasks through their steps to their end, and ties
 * them to their children. */
#include "census_walk.h"

/* Links parents to children. A child that is unfinished or failed has a parent that is not past its
 * wait, and a parent that is in its wait has an unfinished child. */
static void constrain_children(const struct walk *walk, const struct children *children)
{
    Linear *linear = walk->linear;
    Sum unfinished = outcomes_unfinished(linear, &children->all);
    linear_at_most(linear, unfinished, children->room_unfinished);
    linear_at_most(linear, plus(walk, unfinished, children->all.failed),
                   children->room_unfinished_or_failed);
    linear_at_most(linear, children->waiters.all, outcomes_unfinished(linear, &children->away));
    linear_at_most(linear, children->waiters.helping,
                   plus(walk, children->away.stopped, children->away.dropped));
    linear_at_most(linear, children->waiters.hosting, children->away.stopped);
    linear_at_most(linear, children->waiters.failed, children->all.failed);
}

/* A parent is a root cause if a child of its was dropped, or is queued and will not be helped. */
static void count_parents_at_root(struct walk *walk, const struct children *children)
{
    const struct waiters *waiters = &children->waiters;
    if (waiters->all == NULL) {
        return;
    }
    Sum of_queued = linear_count(walk->linear);
    Sum of_dropped = linear_count(walk->linear);
    linear_at_most(walk->linear, plus(walk, of_queued, waiters->helping), waiters->all);
    linear_at_most(walk->linear, of_queued, children->away.queued);
    linear_at_most(walk->linear, of_dropped, waiters->all);
    linear_at_most(walk->linear, of_dropped, children->away.dropped);
    add(walk, &walk->census->root_causes, plus(walk, of_queued, of_dropped));
}

/* Of the tasks that are past their steps, returns how many have yet to end. In a census of any
 * moment they still hold a thread. In a frozen state they have yielded, perhaps with permits. */
static Sum count_ending(struct walk *walk, Sum finished)
{
    bool is_running = walk->census->moment == VERDICT_SAFE;
    if (!is_running && !yields(walk, walk->scenario->stages[walk->role->stage].step_count)) {
        return NULL;
    }
    Sum ending = linear_count(walk->linear);
    linear_at_most(walk->linear, ending, finished);
    add(walk, &walk->stopped, ending);
    if (is_running) {
        hold_thread(walk, ending);
        return ending;
    }
    queue_for_carrier(walk, ending);
    for (int k = 0; k < walk->scenario->permit_count; k++) {
        linear_add(walk->linear, &walk->census->permits[k].most, walk->most_held[k], ending);
    }
    return ending;
}

static void settle(struct walk *walk, Sum *born, Sum finished)
{
    add(walk, born, plus(walk, count_ending(walk, finished), times(walk, -1, finished)));
}

void census_role(struct census *census, int index)
{
    const struct role *role = role_at(census->roles, index);
    const Scenario *scenario = census->scenario;
    const struct stage *stage = &scenario->stages[role->stage];
    g_autofree struct held *held = held_at_start(scenario, role);
    g_autofree struct children *children_by_stage = g_new0(struct children, scenario->stage_count);
    g_autofree int64_t *most_held = g_new0(int64_t, scenario->permit_count + 1);
    if (role->handed != SCENARIO_NONE) {
        most_held[role->handed] = 1;
    }
    struct walk walk = {census,
                        census->linear,
                        scenario,
                        role,
                        .held = held,
                        .most_held = most_held,
                        .children_by_stage = children_by_stage,
                        .reached = linear_count(census->linear)};
    for (int i = 0; i < stage->step_count; i++) {
        const struct step *step = walk.step = &stage->steps[i];
        walk.totals = &census->steps[role->stage][i];
        if (step->chance > 0) {
            census_step(&walk, &role->births[i]);
        }
        if (walk.left != NULL) {
            Sum next = linear_count(walk.linear);
            linear_equal(walk.linear, next, passed(&walk));
            walk.reached = next;
            walk.left = NULL;
        }
        add(&walk, &walk.totals->passed, walk.reached);
        if (step->permit != SCENARIO_NONE) {
            held[step->permit] = held_after(held[step->permit], step);
            most_held[step->permit] = MAX(most_held[step->permit], held[step->permit].most);
        }
    }
    leave(&walk, walk.reached, SCENARIO_NONE);
    settle(&walk, &census->born[index].done, walk.reached);
    settle(&walk, &census->born[index].failed, walk.failed);
    add(&walk, &census->born[index].stopped, times(&walk, -1, walk.stopped));
    add(&walk, &census->stopped, walk.stopped);
    for (int s = 0; s < scenario->stage_count; s++) {
        if (!scenario->stages[s].once) {
            constrain_children(&walk, &children_by_stage[s]);
        }
        if ((census->freedoms & FREEDOM_STEALING) != 0) {
            count_parents_at_root(&walk, &children_by_stage[s]);
        }
    }
}
