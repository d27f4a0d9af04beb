/* Feeds a frame sampler from the events of a run on real threads. A task is wherever the pools last
 * said it was, but no event says that a virtual thread is ready to resume, so that is worked out.
 */
#include "from_run.h"

#include "permit_lines.h"
#include "report/playback.h"

#include <string.h>

struct run_follower {
    const Scenario *scenario;
    FrameSampler *sampler;
    GHashTable *actors;    /* by id */
    GHashTable *occupants; /* the innermost actor on each thread */
    GSequence *delayed;    /* the soonest first */
    int *threads;          /* for each pool, the most that it has had */
    PermitLines *permits;
    guint timed_waits;
    uint64_t last_move;     /* the latest moment that was more than a request's arrival */
    GArray *last_moment_of; /* for each greater number of timed waits, its last such moment */
    enum verdict worst;
    /* The wait that closes a deadlock can be heard after the report, so the mark is held back. */
    lg_deadlock *report;
    int64_t now_ns;
};

RunFollower *run_follower_create(const Scenario *scenario, FrameSampler *sampler)
{
    RunFollower *follower = g_new(RunFollower, 1);
    *follower = (RunFollower){
        .scenario = scenario,
        .sampler = sampler,
        .actors = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free),
        .occupants = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
        .delayed = g_sequence_new(NULL),
        .threads = g_new0(int, scenario->pool_count),
        .permits = permit_lines_create(scenario, sampler),
        .last_moment_of = g_array_new(FALSE, TRUE, sizeof(uint64_t)),
    };
    return follower;
}

void run_follower_destroy(RunFollower *follower)
{
    g_sequence_free(follower->delayed);
    g_hash_table_unref(follower->occupants);
    g_hash_table_unref(follower->actors);
    g_free(follower->threads);
    permit_lines_destroy(follower->permits);
    g_array_unref(follower->last_moment_of);
    g_free(follower->report);
    g_free(follower);
}

static void put_with_hosts(RunFollower *follower, struct actor *actor, struct spot spot)
{
    g_autoptr(GSList) outermost_first = NULL;
    for (; actor != NULL; actor = actor->host) {
        outermost_first = g_slist_prepend(outermost_first, actor);
    }
    for (GSList *link = outermost_first; link != NULL; link = link->next) {
        actor_put(follower->sampler, link->data, spot);
    }
}

static void cut(RunFollower *follower, const struct actor *actor, const char *verb,
                const char *object)
{
    const char *stage = follower->scenario->stages[actor->card.stage].name;
    frame_sampler_cut(follower->sampler, follower->now_ns,
                      (struct caption){stage, actor->card.number, {verb, object}});
}

static int pool_of(const RunFollower *follower, const struct actor *actor)
{
    return follower->scenario->stages[actor->card.stage].pool;
}

static int compare_due(const void *a, const void *b, void *unused)
{
    (void)unused;
    int64_t difference = ((const struct actor *)a)->due_ns - ((const struct actor *)b)->due_ns;
    return (difference > 0) - (difference < 0);
}

static void release_due(RunFollower *follower, int64_t now_ns)
{
    while (!g_sequence_is_empty(follower->delayed)) {
        struct actor *actor = g_sequence_get(g_sequence_get_begin_iter(follower->delayed));
        if (actor->due_ns > now_ns) {
            return;
        }
        g_clear_pointer(&actor->delay, g_sequence_remove);
        follower->now_ns = MAX(follower->now_ns, actor->due_ns);
        actor_line_up(follower->sampler, actor, ZONE_QUEUE, pool_of(follower, actor));
        cut(follower, actor, "is due", NULL);
    }
}

static bool only_calls(const struct stage *parent, int stage)
{
    for (int i = 0; i < parent->step_count; i++) {
        if (step_submits(&parent->steps[i]) && parent->steps[i].stage == stage) {
            return false;
        }
    }
    return true;
}

static void hear_submit(RunFollower *follower, const struct run_event *event)
{
    const struct stage *stages = follower->scenario->stages;
    struct actor *actor = g_new(struct actor, 1);
    *actor = (struct actor){
        .card = {event->task, event->parent, (int)(event->stage - stages),
                 .number = event->request},
        .due_ns = event->due_ns,
    };
    g_hash_table_insert(follower->actors, &actor->card.id, actor);
    struct actor *parent = g_hash_table_lookup(follower->actors, &event->parent);
    if (parent != NULL && only_calls(&stages[parent->card.stage], actor->card.stage)) {
        return;
    }
    if (event->due_ns > event->time_ns) {
        actor->delay = g_sequence_insert_sorted(follower->delayed, actor, compare_due, NULL);
        card_act(&actor->card, ACTIVITY_PENDING, "not yet due");
        actor_put(follower->sampler, actor, (struct spot){.zone = ZONE_DELAYED});
    } else {
        actor_line_up(follower->sampler, actor, ZONE_QUEUE, event->stage->pool);
    }
    if (parent != NULL) {
        parent->latest_child = event->task;
        cut(follower, parent, "submits", event->stage->name);
    } else {
        cut(follower, actor, "arrives", NULL);
    }
}

/* Returns the event's thread as a spot, and as a key. */
static struct spot find_thread(RunFollower *follower, const struct run_event *event, int64_t *key)
{
    int pool = follower->scenario->pool_count - 1;
    while (pool >= 0 && g_strcmp0(follower->scenario->pools[pool].name, event->pool) != 0) {
        pool--;
    }
    *key = (int64_t)event->thread * (SCENARIO_MAX_POOLS + 1) + pool + 1;
    if (pool < 0) {
        return (struct spot){.zone = ZONE_OWN_THREAD};
    }
    int thread = (int)event->thread;
    if (thread > MAX(follower->threads[pool], follower->scenario->pools[pool].spec.threads)) {
        follower->threads[pool] = thread;
        frame_sampler_change(follower->sampler,
                             &(struct change){CHANGE_THREADS, .subject = pool, .amount = thread});
    }
    return (struct spot){ZONE_SEAT, pool, CLAMP(thread - 1, 0, SHOWN_SEATS)};
}

static void occupy(RunFollower *follower, struct actor *actor, int64_t thread, struct spot spot)
{
    actor->thread = thread;
    g_hash_table_insert(follower->occupants, g_memdup2(&thread, sizeof thread), actor);
    card_act(&actor->card, ACTIVITY_RUNNING, "runs");
    put_with_hosts(follower, actor, spot);
}

static void hear_start(RunFollower *follower, struct actor *actor, const struct run_event *event)
{
    int64_t thread = 0;
    struct spot spot = find_thread(follower, event, &thread);
    g_clear_pointer(&actor->delay, g_sequence_remove);
    actor->has_started = true;
    actor->host = g_hash_table_lookup(follower->occupants, &thread);
    if (actor->host != NULL) {
        card_act(&actor->host->card, ACTIVITY_HOSTING, "is inside");
        actor->host->card.doing.object = event->stage->name;
    }
    occupy(follower, actor, thread, spot);
    cut(follower, actor, actor->host != NULL ? "runs inline" : "starts", NULL);
}

/* The step of the actor's stage that the wait is in, or NULL if it is for I/O. */
static const struct step *find_step(const Scenario *scenario, const struct run_event *event)
{
    const lg_wait_info *wait = event->wait;
    bool is_permit = wait->need == LG_NEED_PERMIT;
    if (wait->need == LG_NEED_PROMISE || wait->need == LG_NEED_TIME) {
        return NULL;
    }
    for (int i = 0; i < event->stage->step_count; i++) {
        const struct step *step = &event->stage->steps[i];
        if (is_permit ? step_acquires(step) : step_submits(step) || step_awaits_children(step)) {
            const char *name = is_permit ? wait->resource : wait->target.label;
            if (strcmp(step_object(scenario, step), name) == 0) {
                return step;
            }
        }
    }
    return NULL;
}

/* Moves the child of a blocked submit to the door of its pool, or from there into the queue. */
static void move_offered(RunFollower *follower, struct actor *submitter, enum zone zone)
{
    struct actor *child = submitter->has_started
                              ? g_hash_table_lookup(follower->actors, &submitter->latest_child)
                              : submitter;
    if (child != NULL && !child->has_started) {
        actor_line_up(follower->sampler, child, zone, pool_of(follower, child));
    }
}

static void hear_wait(RunFollower *follower, struct actor *actor, const struct run_event *event)
{
    const lg_wait_info *wait = event->wait;
    if (wait->need == LG_NEED_ROOM) {
        move_offered(follower, actor, ZONE_DOOR);
    }
    if (!actor->has_started) {
        cut(follower, actor, "finds its pool full", NULL);
        return;
    }
    const struct step *step = find_step(follower->scenario, event);
    if (step == NULL) {
        card_act(&actor->card, ACTIVITY_IO, "does I/O");
    } else if (wait->need == LG_NEED_PERMIT) {
        card_await(&actor->card, follower->scenario, ACTIVITY_AWAITS_PERMIT, step->permit);
    } else {
        card_await(&actor->card, follower->scenario,
                   wait->need == LG_NEED_ROOM ? ACTIVITY_AWAITS_ROOM : ACTIVITY_AWAITS_TASK,
                   step->stage);
    }
    actor->card.pinned = wait->pinned;
    actor->card.timed = actor->is_in_timed_wait = step != NULL && wait->timed;
    follower->timed_waits += actor->is_in_timed_wait;
    if (wait->thread == 0 && actor->spot.zone == ZONE_SEAT) {
        g_hash_table_remove(follower->occupants, &actor->thread);
        actor->thread = 0;
        put_with_hosts(follower, actor, (struct spot){ZONE_SUSPENDED, actor->spot.pool, 0});
    } else {
        actor_put(follower->sampler, actor, actor->spot);
    }
    struct phrase doing = actor->card.doing;
    if (actor->card.activity == ACTIVITY_AWAITS_PERMIT) {
        permit_lines_join(follower->permits, actor);
    }
    cut(follower, actor, doing.verb, doing.object);
}

static void hear_resume(RunFollower *follower, struct actor *actor, const struct run_event *event)
{
    if (actor->is_in_timed_wait) {
        GArray *moments = follower->last_moment_of;
        g_array_set_size(moments, MAX(moments->len, follower->timed_waits + 1));
        g_array_index(moments, uint64_t, follower->timed_waits--) = follower->last_move;
        actor->is_in_timed_wait = false;
    }
    if (!actor->has_started || actor->card.activity == ACTIVITY_AWAITS_ROOM) {
        move_offered(follower, actor, ZONE_QUEUE);
    }
    if (actor->has_started) {
        int64_t thread = 0;
        struct spot spot = find_thread(follower, event, &thread);
        occupy(follower, actor, thread, spot);
    }
    cut(follower, actor, "goes on", NULL);
}

static void hear_permit(RunFollower *follower, struct actor *actor, const struct run_event *event)
{
    permit_lines_hear(follower->permits, actor, event);
    const char *verb = event->lost ? "leaks" : event->change > 0 ? "takes" : "gives up";
    cut(follower, actor, verb, follower->scenario->permits[event->permit].name);
}

static void hear_last(RunFollower *follower, struct actor *actor, const struct run_event *event)
{
    bool went_well = event->kind == RUN_EVENT_END && event->failure == NULL;
    permit_lines_leave(follower->permits, actor);
    frame_sampler_change(follower->sampler, &(struct change){went_well ? CHANGE_END : CHANGE_FAIL,
                                                             .card.id = event->task});
    if (actor->host != NULL) {
        occupy(follower, actor->host, actor->thread, actor->spot);
    } else if (actor->has_started) {
        g_hash_table_remove(follower->occupants, &actor->thread);
    }
    cut(follower, actor,
        went_well                         ? "ends"
        : event->kind == RUN_EVENT_END    ? "ends, failed"
        : event->kind == RUN_EVENT_REJECT ? "is rejected"
                                          : "is dropped",
        NULL);
    g_clear_pointer(&actor->delay, g_sequence_remove);
    g_hash_table_remove(follower->actors, &event->task);
}

static bool needs_carrier(const lg_deadlock *report, const char *stage, uint32_t number)
{
    for (size_t i = 0; i < report->wait_count; i++) {
        const lg_wait_info *wait = &report->waits[i];
        if (wait->need == LG_NEED_THREAD && strcmp(wait->task.label, stage) == 0 &&
            (wait->count > 1 || wait->task.number == number)) {
            return true;
        }
    }
    return false;
}

/* A report names the virtual threads that need a carrier. Those in line for a permit are known. */
static void queue_ready_tasks(RunFollower *follower)
{
    GHashTableIter actors;
    void *value = NULL;
    g_hash_table_iter_init(&actors, follower->actors);
    while (g_hash_table_iter_next(&actors, NULL, &value)) {
        struct actor *actor = value;
        const char *stage = follower->scenario->stages[actor->card.stage].name;
        if (actor->spot.zone == ZONE_SUSPENDED && actor->card.activity != ACTIVITY_HOSTING &&
            actor->line == NULL && needs_carrier(follower->report, stage, actor->card.number)) {
            actor_line_up(follower->sampler, actor, ZONE_QUEUE, actor->spot.pool);
        }
    }
}

/* A stall began with the last move. It is reported only as its first wait runs out, and others may
 * be heard to run out before that. */
static uint64_t moment_of_report(const RunFollower *follower)
{
    const lg_deadlock *report = follower->report;
    if (follower->worst != VERDICT_STALL) {
        return frame_sampler_moment(follower->sampler);
    }
    size_t timed = 0;
    for (size_t i = 0; i < report->wait_count; i++) {
        timed += report->waits[i].timed ? report->waits[i].count : 0;
    }
    return timed > follower->timed_waits && timed < follower->last_moment_of->len
               ? g_array_index(follower->last_moment_of, uint64_t, timed)
               : follower->last_move;
}

void run_follower_finish(RunFollower *follower)
{
    if (follower->report != NULL) {
        permit_lines_settle(follower->permits);
        queue_ready_tasks(follower);
        frame_sampler_cut(
            follower->sampler, follower->now_ns,
            (struct caption){.phrase = {"The pool reports a", verdict_name(follower->worst)}});
        frame_sampler_mark(follower->sampler, moment_of_report(follower),
                           freeze_json(follower->report));
        g_clear_pointer(&follower->report, g_free);
    }
}

static void hear_report(RunFollower *follower, const struct run_event *event)
{
    enum verdict verdict = event->kind == RUN_EVENT_STALL ? VERDICT_STALL : VERDICT_DEADLOCK;
    if (verdict > follower->worst) {
        follower->worst = verdict;
        follower->report = g_memdup2(event->report, sizeof *event->report);
    }
}

void run_follower_hear(RunFollower *follower, const struct run_event *event)
{
    if (event->kind != RUN_EVENT_WAIT) {
        run_follower_finish(follower);
    }
    release_due(follower, event->time_ns);
    follower->now_ns = event->time_ns;
    struct actor *actor = g_hash_table_lookup(follower->actors, &event->task);
    if (event->report != NULL) {
        hear_report(follower, event);
    } else if (event->kind == RUN_EVENT_SUBMIT) {
        hear_submit(follower, event);
    } else if (actor == NULL || event->kind == RUN_EVENT_PROBE ||
               (event->is_senders && actor->has_started)) {
        /* A request can start, and end, before the thread that submitted it is heard to resume. */
    } else if (event->kind == RUN_EVENT_START) {
        hear_start(follower, actor, event);
    } else if (event->kind == RUN_EVENT_WAIT) {
        hear_wait(follower, actor, event);
    } else if (event->kind == RUN_EVENT_RESUME) {
        hear_resume(follower, actor, event);
    } else if (event->kind == RUN_EVENT_PERMIT) {
        hear_permit(follower, actor, event);
    } else {
        hear_last(follower, actor, event);
    }
    bool is_arrival = event->kind == RUN_EVENT_SUBMIT && event->parent == 0;
    if (event->report == NULL && !is_arrival) {
        follower->last_move = frame_sampler_moment(follower->sampler);
    }
}
