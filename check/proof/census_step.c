/* What each verb adds to a census.
 *
 * At each step some tasks stop, some fail and the rest pass. `count` is never unrolled: it only
 * multiplies what a step makes or takes. */
#include "census_walk.h"

static void fail(struct walk *walk, Sum tasks, int ended)
{
    add(walk, &walk->failed, tasks);
    leave(walk, tasks, ended);
}

/* What a task holds of the step's permit at any point inside the step. */
static struct held held_within(const struct walk *walk)
{
    if (walk->step->permit == SCENARIO_NONE) {
        return (struct held){0, 0};
    }
    struct held before = walk->held[walk->step->permit];
    struct held after = held_after(before, walk->step);
    return (struct held){MIN(before.least, after.least), MAX(before.most, after.most)};
}

/* The tasks stay inside this step, holding `own` of its permit. A host's thread is counted for its
 * guest. */
static void stop(struct walk *walk, Sum tasks, bool holds_thread, struct held own)
{
    add(walk, &walk->stopped, tasks);
    leave(walk, tasks, SCENARIO_NONE);
    hold_thread(walk, holds_thread ? tasks : NULL);
    int pool = walk->role->pool;
    if (holds_thread && pool != SCENARIO_NONE &&
        (walk->census->freedoms & FREEDOM_OVERLOOKING) != 0 &&
        step_blocks_unseen(walk->scenario, pool, walk->step)) {
        add(walk, &walk->census->pools[pool].unseen, tasks);
    }
    for (int k = 0; k < walk->scenario->permit_count; k++) {
        struct held held = k == walk->step->permit ? own : walk->held[k];
        linear_add(walk->linear, &walk->census->permits[k].least, held.least, tasks);
        linear_add(walk->linear, &walk->census->permits[k].most, held.most, tasks);
    }
}

static bool suspends(const struct walk *walk)
{
    return step_suspends(walk->scenario, walk->role->pool, walk->step);
}

/* Tasks that have been woken and are queued for a carrier. */
static void stop_resuming(struct walk *walk, struct held own)
{
    if (suspends(walk) && walk->census->moment != VERDICT_SAFE) {
        Sum tasks = linear_count(walk->linear);
        stop(walk, tasks, false, own);
        queue_for_carrier(walk, tasks);
    }
}

/* Counts the tasks that time out here, and returns the count of those that are parked here, if any
 * can be. A census of any moment counts parked tasks as running. */
static Sum count_parked(struct walk *walk)
{
    if (walk->step->timeout.given) {
        Sum timed_out = linear_count(walk->linear);
        fail(walk, timed_out, SCENARIO_NONE);
        add(walk, &walk->totals->taken, timed_out);
    }
    enum verdict moment = walk->census->moment;
    bool can_stay =
        moment == VERDICT_STALL || (moment == VERDICT_DEADLOCK && !walk->step->timeout.given);
    return can_stay ? linear_count(walk->linear) : NULL;
}

/* Each task that passes a step with no chance does the thing `least` times, and no task does it
 * more than `most` times. */
static void bound_repetitions(struct walk *walk, Sum done, int64_t least, int64_t most)
{
    linear_at_most(walk->linear, times(walk, walk->step->chance == 1 ? least : 0, passed(walk)),
                   done);
    linear_at_most(walk->linear, done, times(walk, most, walk->reached));
}

static void bound_permits_given_up(struct walk *walk, Sum given_up)
{
    struct held before = walk->held[walk->step->permit];
    bound_repetitions(walk, given_up, MIN(before.least, walk->step->count),
                      MIN(before.most, walk->step->count));
}

static void count_acquire(struct walk *walk)
{
    const struct step *step = walk->step;
    struct held within = held_within(walk);
    Sum parked = count_parked(walk);
    stop(walk, parked, !suspends(walk), (struct held){within.least, within.most - 1});
    add(walk, &walk->census->permits[step->permit].waiters, parked);
    add(walk, &walk->census->root_causes, parked);
    stop_resuming(walk, (struct held){within.least + !step->timeout.given, within.most});
    if (within.least + step->count > walk->scenario->permits[step->permit].size) {
        linear_at_most(walk->linear, passed(walk), NULL);
    }
}

/* The tasks in a wait whose thread runs another task. */
static void count_hosts(struct walk *walk, struct waiters *waiters, Sum parked)
{
    bool helps = step_helps(walk->scenario, walk->role->pool, walk->step);
    bool steals = pool_steals(walk->scenario, walk->census->freedoms, walk->role->pool);
    add(walk, &waiters->helping, helps ? parked : NULL);
    if (parked != NULL && step_overlooks(walk->scenario, walk->census->freedoms, walk->role->pool,
                                         &walk->scenario->stages[walk->role->stage], walk->step)) {
        Sum overlooking = linear_count(walk->linear);
        linear_at_most(walk->linear, overlooking, parked);
        linear_add(walk->linear, &waiters->helping, -1, overlooking);
        add(walk, &walk->census->pools[walk->role->pool].overlooking, overlooking);
    }
    if (!helps && !steals) {
        return;
    }
    Sum hosting = linear_count(walk->linear);
    stop(walk, hosting, false, held_within(walk));
    if (steals) {
        /* The guest may be anybody's, and the host's own children may have ended meanwhile. */
        add(walk, &walk->census->pools[walk->role->pool].thieves, hosting);
    } else {
        add(walk, &waiters->all, hosting);
        add(walk, &waiters->helping, hosting);
        add(walk, &waiters->hosting, hosting);
    }
}

static void count_wait(struct walk *walk)
{
    const struct step *step = walk->step;
    struct children *children = &walk->children_by_stage[step->stage];
    struct once_totals *once = &walk->census->onces[step->stage];
    bool is_once = walk->scenario->stages[step->stage].once;
    if (!is_once && children->open == 0) {
        return;
    }
    if (step_draws_spare(walk->scenario, walk->census->freedoms, walk->role->pool,
                         &walk->scenario->stages[walk->role->stage], step)) {
        walk->census->pools[walk->role->pool].adds_spares = true;
    }
    struct waiters *waiters = is_once ? &once->waiters : &children->waiters;
    Sum parked = count_parked(walk);
    stop(walk, parked, !suspends(walk), held_within(walk));
    add(walk, &waiters->all, parked);
    add(walk, &walk->census->root_causes, is_once ? parked : NULL);
    count_hosts(walk, waiters, parked);
    stop_resuming(walk, held_within(walk));
    Sum failed = linear_count(walk->linear);
    fail(walk, failed, step->stage);
    if (!is_once && step_fails_early(walk->census->freedoms, step)) {
        linear_add(walk->linear, &children->room_unfinished, children->open - 1, failed);
    }
    add(walk, &waiters->failed, failed);
    add(walk, &once->passed, is_once && children->is_certain ? passed(walk) : NULL);
    children->open = 0;
}

static void count_call(struct walk *walk, struct birth birth)
{
    struct outcomes guests = {0};
    census_birth(walk->census, birth, false, &guests);
    stop(walk, guests.stopped, false, held_within(walk));
    fail(walk, guests.failed, SCENARIO_NONE);
    bound_repetitions(walk, guests.done, walk->step->count, walk->step->count);
    bound_repetitions(walk, outcomes_made(walk->linear, &guests), 0, walk->step->count);
    add(walk, &walk->totals->taken, outcomes_made(walk->linear, &guests));
}

/* Returns how many children the step makes in this role. */
static Sum count_children(struct walk *walk, struct birth birth, struct pool_totals *pool)
{
    struct children *children = &walk->children_by_stage[walk->step->stage];
    struct outcomes outcomes =
        census_birth(walk->census, birth, walk->step->after.given, &children->all);
    Sum made = outcomes_made(walk->linear, &outcomes);
    if (birth.on_caller) {
        stop(walk, outcomes.stopped, false, held_within(walk));
        add(walk, &pool->overflowed, made);
    } else {
        stop(walk, outcomes.offered, !suspends(walk), held_within(walk));
        add(walk, &walk->census->root_causes, outcomes.offered);
        add(walk, &children->away.stopped, outcomes.stopped);
        add(walk, &children->away.queued, outcomes.queued);
        add(walk, &children->away.dropped, outcomes.dropped);
    }
    return made;
}

static void count_submit(struct walk *walk, const struct births *births)
{
    const struct step *step = walk->step;
    const struct stage *child = &walk->scenario->stages[step->stage];
    struct pool_totals *pool = &walk->census->pools[MAX(child->pool, 0)];
    walk->children_by_stage[step->stage].open += child->once ? 0 : step->count;
    walk->children_by_stage[step->stage].is_certain |= step->chance == 1;
    Sum tried = NULL;
    Sum handed = NULL;
    for (int i = 0; i < births->count; i++) {
        Sum made = count_children(walk, births->of[i], pool);
        add(walk, &tried, made);
        if (role_at(walk->census->roles, births->of[i].role)->handed != SCENARIO_NONE) {
            add(walk, &handed, made);
        }
    }
    if (submit_can_meet(walk->scenario, child->pool, step->after.given, LG_WHEN_FULL_BLOCK)) {
        stop_resuming(walk, held_within(walk));
    }
    if (submit_can_meet(walk->scenario, child->pool, step->after.given, LG_WHEN_FULL_ABORT)) {
        Sum rejected = linear_count(walk->linear);
        fail(walk, rejected, SCENARIO_NONE);
        add(walk, &pool->overflowed, rejected);
        add(walk, &tried, rejected);
    }
    int64_t least = step_stops_short(walk->census->freedoms, step) ? 1 : step->count;
    bound_repetitions(walk, tried, child->once ? 0 : least, step->count);
    add(walk, &walk->totals->taken, tried);
    if (step->permit != SCENARIO_NONE) {
        bound_permits_given_up(walk, handed);
    }
}

static void count_leak(struct walk *walk)
{
    Sum lost = linear_count(walk->linear);
    bound_permits_given_up(walk, lost);
    add(walk, &walk->census->permits[walk->step->permit].least, lost);
    add(walk, &walk->census->permits[walk->step->permit].most, lost);
    add(walk, &walk->totals->taken, lost);
}

static void count_fail(struct walk *walk)
{
    Sum failed = linear_count(walk->linear);
    fail(walk, failed, SCENARIO_NONE);
    add(walk, &walk->totals->taken, failed);
    if (walk->step->chance == 1) {
        linear_at_most(walk->linear, passed(walk), NULL);
    }
}

/* Tasks that are about to take the step, or to repeat it. In a census of any moment they are
 * running, and in a frozen state they have yielded. */
static void count_between_steps(struct walk *walk)
{
    const struct step *step = walk->step;
    bool is_running = walk->census->moment == VERDICT_SAFE;
    if (!is_running &&
        !yields(walk, (int)(step - walk->scenario->stages[walk->role->stage].steps))) {
        return;
    }
    /* Part of the way through a repeated submit, a task has more children than before it. */
    int64_t more = step_submits(step) ? step->count - 1 : 0;
    struct children *children = &walk->children_by_stage[MAX(step->stage, 0)];
    Sum tasks = linear_count(walk->linear);
    children->open += more;
    stop(walk, tasks, is_running, held_within(walk));
    children->open -= more;
    if (!is_running) {
        queue_for_carrier(walk, tasks);
    }
}

void census_step(struct walk *walk, const struct births *births)
{
    count_between_steps(walk);
    switch (walk->step->verb) {
    case VERB_SLEEP:
    case VERB_PROBE:
        stop_resuming(walk, held_within(walk));
        break;
    case VERB_SUBMIT:
        count_submit(walk, births);
        break;
    case VERB_WAIT:
        count_wait(walk);
        break;
    case VERB_CALL:
        count_call(walk, births->of[0]);
        break;
    case VERB_ACQUIRE:
        count_acquire(walk);
        break;
    case VERB_LEAK:
        count_leak(walk);
        break;
    case VERB_FAIL:
        count_fail(walk);
        break;
    case VERB_COMPUTE:
    case VERB_RELEASE:
        break;
    }
}
