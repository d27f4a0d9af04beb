/* Runs the detector on each node that may have become stuck, and applies the deadlock policy to
 * what it finds. */
#include "verdict.h"

#include "dependents.h"
#include "detector.h"
#include "executor_hooks.h"
#include "model/permits.h"
#include "reports/describe.h"
#include "reports/events.h"
#include "wait.h"

static lg_deadlock last_broken; /* graph lock, like its time */
static int64_t last_broken_ns;

static struct actor *parked_actor(struct node *node)
{
    struct actor *actor = actor_of_node(node);
    return actor != NULL && atomic_load(&actor->state) == ACTOR_PARKED ? actor : NULL;
}

static bool may_fail(struct node *node)
{
    const struct actor *actor = parked_actor(node);
    return actor != NULL && link_is_listed(&actor->wait.failable);
}

/* A stuck set holds what its waits need, but not the waits that need it. Those that may fail must
 * be examined by themselves. */
static void suspect_failable_waits(void)
{
    list_for_each (at, &the_graph()->failable) {
        graph_suspect_locked(&CONTAINER(at, struct actor, wait.failable)->node);
    }
}

/* The wait that closed the set if it may fail. Otherwise one that holds a thread is best, since a
 * suspended one could not even run to see its failure. */
static struct actor *pick_victim(struct node *stuck)
{
    if (may_fail(stuck)) {
        return actor_of_node(stuck);
    }
    struct actor *victim = NULL;
    for (struct node *node = stuck; node != NULL; node = node->next_visited) {
        if (may_fail(node) && (victim == NULL || victim->wait.suspends)) {
            victim = actor_of_node(node);
        }
    }
    return victim;
}

static void mark_frozen(struct node *stuck)
{
    struct graph *graph = the_graph();
    for (struct node *node = stuck; node != NULL; node = node->next_visited) {
        struct actor *actor = parked_actor(node);
        if (actor != NULL) {
            graph->frozen += actor->wait.episode == 0 ? 1 : 0;
            actor->wait.episode = atomic_load(&graph->episode);
        } else if (node->kind == NODE_POOL) {
            atomic_store(&CONTAINER(node, lg_pool, node)->was_frozen, true);
        }
    }
}

static void count_in_pools(struct node *stuck)
{
    uint64_t visit = stuck->visit;
    for (struct node *node = stuck; node != NULL; node = node->next_visited) {
        lg_pool *pool = node->kind == NODE_ACTOR ? actor_of_node(node)->pool : NULL;
        if (pool != NULL && pool->last_deadlock != visit) {
            pool->last_deadlock = visit;
            pool->deadlocks++;
        }
    }
}

static void apply_remedy(struct node *stuck, lg_deadlock *report)
{
    if (executor_rescue_locked(stuck, &report->remedied)) {
        report->remedy = LG_REMEDY_LENT_THREAD;
        return;
    }
    struct actor *victim = pick_victim(stuck);
    if (victim == NULL) {
        mark_frozen(stuck);
        suspect_failable_waits();
        return;
    }
    report->remedy = LG_REMEDY_FAILED_WAIT;
    describe_frame(victim->frame, &report->remedied);
    wait_end_locked(victim, LG_DEADLOCK);
}

static void report_unlocked(lg_event_kind kind, const lg_deadlock *report)
{
    the_graph()->reporting++;
    graph_unlock_without_examining();
    events_report_deadlock(kind, report);
    graph_lock();
    the_graph()->reporting--;
}

static COLD void handle_deadlock(struct node *stuck)
{
    lg_deadlock report = {0};
    describe_stuck_locked(stuck, &report);
    count_in_pools(stuck);
    apply_remedy(stuck, &report);
    if (report.remedy != LG_REMEDY_NONE) {
        last_broken = report;
        last_broken_ns = platform_now_ns();
    }
    report_unlocked(LG_EVENT_DEADLOCK, &report);
}

static COLD void handle_stall(struct actor *actor)
{
    lg_deadlock report = {.remedy = LG_REMEDY_TIMEOUT};
    describe_stuck_locked(&actor->node, &report);
    describe_frame(actor->frame, &report.remedied);
    wait_end_locked(actor, LG_TIMED_OUT);
    report_unlocked(LG_EVENT_STALL, &report);
}

static void examine_timeout(struct actor *actor)
{
    struct search search = {.ignores_timeouts = true, .stops_at_frozen = true};
    if (actor->wait.policy != LG_ON_DEADLOCK_IGNORE &&
        detector_search_locked(&search, &actor->node) == FOUND_STUCK) {
        handle_stall(actor);
    } else {
        wait_end_locked(actor, LG_TIMED_OUT);
    }
}

static void examine(struct node *node)
{
    struct actor *actor = actor_of_node(node);
    if (actor != NULL && actor->wait.has_expired) {
        examine_timeout(actor);
        return;
    }
    /* One report covers whatever joins a frozen set later, unless that is a wait to be failed. */
    struct search search = {.stops_at_frozen = !may_fail(node)};
    enum finding finding = detector_search_locked(&search, node);
    if (finding == FOUND_STUCK && !executor_grow_locked(search.visited)) {
        handle_deadlock(search.visited);
    } else if (finding == FOUND_FROZEN && (actor == NULL || dependents_exist_locked(actor))) {
        suspect_failable_waits();
    }
}

NOT_INLINED void verdict_examine_suspects_locked(void)
{
    /* An event handler that calls the library leaves new suspects to the loop below it. */
    struct actor *self = actor_current();
    if (self->is_examining) {
        return;
    }
    self->is_examining = true;
    struct list *suspects = &the_graph()->suspects;
    for (struct link *link = list_pop(suspects); link != NULL; link = list_pop(suspects)) {
        examine(CONTAINER(link, struct node, suspect));
    }
    self->is_examining = false;
}

/* Adds the set to the report, if there is one, and marks it so that no later search repeats it. */
static void note_frozen_set(struct node *stuck, uint64_t mark, lg_deadlock *report)
{
    if (report != NULL) {
        describe_stuck_locked(stuck, report);
    }
    for (struct node *node = stuck; node != NULL; node = node->next_visited) {
        node->visit = mark;
        lg_pool *pool = node->kind == NODE_ACTOR ? actor_of_node(node)->pool : NULL;
        if (pool != NULL) {
            pool->frozen_at = mark;
        }
    }
}

uint64_t verdict_find_frozen_locked(lg_deadlock *report)
{
    if (report != NULL) {
        *report = (lg_deadlock){0};
    }
    struct graph *graph = the_graph();
    bool found = false;
    struct search search = {.known_stuck = ++graph->visit};
    for (struct link *at = graph->frozen == 0 ? NULL : list_first(&graph->waits); at != NULL;
         at = list_next(&graph->waits, at)) {
        struct actor *actor = CONTAINER(at, struct actor, wait.parked);
        if (actor->wait.episode != 0 && actor->node.visit != search.known_stuck &&
            detector_search_locked(&search, &actor->node) == FOUND_STUCK) {
            found = true;
            note_frozen_set(search.visited, search.known_stuck, report);
        }
    }
    return found ? search.known_stuck : 0;
}

bool lg_deadlock_find(lg_deadlock *report)
{
    graph_lock();
    bool found = verdict_find_frozen_locked(report) != 0;
    graph_unlock();
    return found;
}

const lg_deadlock *verdict_last_broken_locked(int64_t *time_ns)
{
    *time_ns = last_broken_ns;
    return last_broken.remedy != LG_REMEDY_NONE ? &last_broken : NULL;
}
