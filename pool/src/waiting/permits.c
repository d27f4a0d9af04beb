/* A fair semaphore whose permits have owners. */
#include "permits.h"

#include "hazards.h"
#include "order.h"
#include "reports/events.h"
#include "reports/text.h"
#include "wait.h"

#include <stdlib.h>

lg_status lg_permits_create(const lg_permits_options *options, lg_permits **permits)
{
    if (options->size == 0 || options->on_deadlock > LG_ON_DEADLOCK_IGNORE) {
        return LG_INVALID;
    }
    lg_permits *made = platform_allocate_lines(sizeof *made);
    if (made == NULL) {
        return LG_NO_MEMORY;
    }
    made->size = options->size;
    made->id = graph_new_id();
    made->policy = options->on_deadlock;
    made->node.kind = NODE_PERMITS;
    name_or_number(made->name, options->name, "permits", made->id);
    list_init(&made->holders);
    list_init(&made->waiters);

    graph_lock();
    list_append(&the_graph()->permits, &made->registered);
    graph_unlock();
    *permits = made;
    return LG_OK;
}

/* With the graph lock and the permits' own. */
static void dismiss_forfeiter_locked(struct hold *hold)
{
    lg_permits *permits = hold->permits;
    link_remove(&hold->link);
    hold->permits = NULL;
    if (--permits->forfeiters == 0) {
        permits->size_to_restore = 0;
    }
}

static void dismiss_forfeiters_locked(lg_permits *permits)
{
    for (struct link *next = list_first(&permits->holders); permits->forfeiters > 0;) {
        struct hold *hold = CONTAINER(next, struct hold, link);
        next = list_next(&permits->holders, next);
        if (hold->is_forfeited) {
            dismiss_forfeiter_locked(hold);
        }
    }
}

void lg_permits_destroy(lg_permits *permits)
{
    if (permits == NULL) {
        return;
    }
    graph_lock();
    lock_acquire(&permits->lock);
    if (permits->in_use > 0 || permits->waiting > 0) {
        platform_abort("lg_permits_destroy was called while a permit is held or waited for");
    }
    dismiss_forfeiters_locked(permits);
    link_remove(&permits->registered);
    graph_clear_suspect_locked(&permits->node);
    order_forget_locked(permits->id);
    graph_unlock();
    free(permits);
}

static void push_hold(struct actor *actor, struct hold *hold)
{
    hold->next = actor->frame->holds;
    actor->frame->holds = hold;
}

/* The pointer to the task's latest hold on these permits, or to the NULL that ends its holds. */
static struct hold **find_hold(struct actor *actor, const lg_permits *permits)
{
    struct hold **at = &actor->frame->holds;
    while (*at != NULL && (*at)->permits != permits) {
        at = &(*at)->next;
    }
    return at;
}

bool permits_are_held(struct actor *actor, const lg_permits *permits)
{
    return *find_hold(actor, permits) != NULL;
}

/* Removes the latest hold on these permits from the actor's task, or returns NULL. */
static struct hold *pop_hold(struct actor *actor, const lg_permits *permits)
{
    struct hold **at = find_hold(actor, permits);
    struct hold *hold = *at;
    if (hold != NULL) {
        *at = hold->next;
    }
    return hold;
}

static bool grant_locked(struct hold *hold)
{
    lg_permits *permits = hold->permits;
    if (permits->in_use >= permits->size) {
        return false;
    }
    permits->in_use++;
    if (permits->in_use > permits->peak_in_use) {
        permits->peak_in_use = permits->in_use;
    }
    list_append(&permits->holders, &hold->link);
    push_hold(hold->actor, hold);
    return true;
}

/* A caller that `will_wait` holds the graph lock, and is counted as a waiter if it gets none. */
static bool take_if_free(struct hold *hold, bool will_wait)
{
    lg_permits *permits = hold->permits;
    lock_acquire(&permits->lock);
    bool is_granted = permits->waiting == 0 && grant_locked(hold);
    if (!is_granted && will_wait) {
        permits->waiting++;
    }
    lock_release(&permits->lock);
    return is_granted;
}

static lg_status wait_for_permit(struct hold *hold, int64_t timeout_ns)
{
    struct actor *actor = hold->actor;
    lg_status status = wait_begin(actor, WAIT_PERMIT, wait_deadline(actor, timeout_ns), hold->site,
                                  hold->permits->policy);
    if (status != LG_OK) {
        return status;
    }
    if (take_if_free(hold, true)) {
        graph_unlock();
        return LG_OK;
    }
    actor->wait.hold = hold;
    list_append(&hold->permits->waiters, &actor->wait.line);
    return wait_park_locked(actor);
}

static void collect_at_exit(void *actor)
{
    permits_collect(actor);
}

lg_status lg_permits_acquire_at(lg_permits *permits, int64_t timeout_ns, const lg_site *site)
{
    struct actor *actor = actor_current();
    if (timeout_ns == LG_FOREVER) {
        hazards_note_acquire(actor, permits, site);
    }
    /* A hold points at its thread's actor, so it must not outlive the thread. */
    static struct thread_exit thread_exit = {.call = collect_at_exit};
    bool is_ready = actor->pool != NULL || platform_at_thread_exit(&thread_exit, actor);
    struct hold *hold = is_ready ? platform_allocate(sizeof *hold) : NULL;
    if (hold == NULL) {
        return LG_NO_MEMORY;
    }
    *hold = (struct hold){.permits = permits, .site = site, .actor = actor};
    if (take_if_free(hold, false)) {
        return LG_OK;
    }
    lg_status status = timeout_ns > 0 ? wait_for_permit(hold, timeout_ns) : LG_TIMED_OUT;
    if (status != LG_OK) {
        free(hold);
    }
    return status;
}

/* A holder has changed or gone, so look for a deadlock through the waiters. */
static void suspect_waiters_locked(lg_permits *permits)
{
    if (permits->waiting == 0) {
        return;
    }
    if (!list_is_empty(&permits->holders)) {
        const struct wait *first = CONTAINER(list_first(&permits->waiters), struct wait, line);
        if (first->policy != LG_ON_DEADLOCK_IGNORE) {
            graph_suspect_locked(&permits->node);
        }
        return;
    }
    /* With every permit lost there is no holder whose failure could free the rest. */
    list_for_each (at, &permits->waiters) {
        wait_suspect_locked(CONTAINER(at, struct actor, wait.line));
    }
}

/* With the graph lock. Returns whether any waiter got a permit. */
static bool serve_waiters_locked(lg_permits *permits)
{
    bool has_served = false;
    while (permits->waiting > 0) {
        struct actor *actor = CONTAINER(list_first(&permits->waiters), struct actor, wait.line);
        lock_acquire(&permits->lock);
        bool is_granted = grant_locked(actor->wait.hold);
        lock_release(&permits->lock);
        if (!is_granted) {
            break;
        }
        wait_end_locked(actor, LG_OK);
        has_served = true;
    }
    return has_served;
}

/* Returns false, and does nothing, if there are waiters and the graph is not locked. */
static bool end_hold(struct hold *hold, bool is_lost, bool graph_is_locked)
{
    lg_permits *permits = hold->permits;
    lock_acquire(&permits->lock);
    bool can_end = graph_is_locked || permits->waiting == 0;
    if (can_end) {
        link_remove(&hold->link);
        permits->in_use--;
        permits->lost += is_lost ? 1 : 0;
        permits->size -= is_lost && permits->size > 0 ? 1 : 0;
    }
    lock_release(&permits->lock);
    return can_end;
}

static void give_back_locked(struct hold *hold, bool is_lost)
{
    end_hold(hold, is_lost, true);
    if (!serve_waiters_locked(hold->permits)) {
        suspect_waiters_locked(hold->permits);
    }
}

static lg_status give_back(struct hold *hold, bool is_lost)
{
    if (hold == NULL) {
        return LG_NOT_HELD;
    }
    if (!end_hold(hold, is_lost, false)) {
        graph_lock();
        give_back_locked(hold, is_lost);
        graph_unlock();
    }
    free(hold);
    return LG_OK;
}

lg_status lg_permits_release(lg_permits *permits)
{
    return give_back(pop_hold(actor_current(), permits), false);
}

/* Frees the records of the task's forfeits that have been dismissed. */
static void prune_forfeits_locked(struct frame *frame)
{
    for (struct hold **at = &frame->forfeits; *at != NULL;) {
        struct hold *hold = *at;
        if (hold->permits == NULL) {
            *at = hold->next;
            free(hold);
        } else {
            at = &hold->next;
        }
    }
}

lg_status lg_permits_forfeit(lg_permits *permits)
{
    struct actor *actor = actor_current();
    struct frame *frame = actor->frame;
    struct hold *hold = pop_hold(actor, permits);
    /* A thread outside any task may never end, so nothing can be expected of it. */
    if (hold == NULL || frame->site == NULL) {
        return give_back(hold, true);
    }
    graph_lock();
    prune_forfeits_locked(frame);
    end_hold(hold, true, true);
    lock_acquire(&permits->lock);
    if (permits->forfeiters++ == 0) {
        permits->size_to_restore = permits->size + 1;
    }
    hold->is_forfeited = true;
    list_append(&permits->holders, &hold->link);
    lock_release(&permits->lock);
    hold->next = frame->forfeits;
    frame->forfeits = hold;
    graph_unlock();
    return LG_OK;
}

/* The task is ending, so it will replace nothing. */
static void collect_forfeits(struct frame *frame)
{
    graph_lock();
    for (struct hold *hold = frame->forfeits; hold != NULL; hold = hold->next) {
        lg_permits *permits = hold->permits;
        if (permits != NULL) {
            lock_acquire(&permits->lock);
            dismiss_forfeiter_locked(hold);
            lock_release(&permits->lock);
            suspect_waiters_locked(permits);
        }
    }
    prune_forfeits_locked(frame);
    graph_unlock();
}

lg_status lg_permits_resize(lg_permits *permits, size_t size)
{
    if (size == 0) {
        return LG_INVALID;
    }
    graph_lock();
    lock_acquire(&permits->lock);
    permits->size = size;
    bool is_restored = permits->forfeiters > 0 && size >= permits->size_to_restore;
    if (is_restored) {
        dismiss_forfeiters_locked(permits);
    }
    lock_release(&permits->lock);
    if (!serve_waiters_locked(permits) && is_restored) {
        suspect_waiters_locked(permits);
    }
    graph_unlock();
    return LG_OK;
}

COLD void permits_collect(struct actor *actor)
{
    if (actor->frame->forfeits != NULL) {
        collect_forfeits(actor->frame);
    }
    while (actor->frame->holds != NULL) {
        struct hold *hold = actor->frame->holds;
        actor->frame->holds = hold->next;
        /* This comes before the release, after which the owner may destroy the permits. */
        events_report_permit_left(actor->frame, hold);
        give_back(hold, false);
    }
}

void permits_lose_others_locked(lg_permits *permits, const struct actor *survivor)
{
    dismiss_forfeiters_locked(permits);
    for (struct link *next = list_first(&permits->holders); next != NULL;) {
        struct hold *hold = CONTAINER(next, struct hold, link);
        next = list_next(&permits->holders, next);
        if (hold->actor != survivor) {
            end_hold(hold, true, true);
        }
    }
}

void permits_hand_over(struct actor *actor, lg_future *future)
{
    struct hold *hold = pop_hold(actor, future_extra(future)->hand_over);
    graph_lock();
    hold->actor = NULL;
    hold->task = future;
    future_extra(future)->hold = hold;
    graph_unlock();
}

static struct hold *handed_hold_locked(const lg_future *future)
{
    return future_has(future, FUTURE_HANDS_OVER) ? future_extra(future)->hold : NULL;
}

void permits_suspect_handed_locked(const lg_future *future)
{
    const struct hold *hold = handed_hold_locked(future);
    if (hold != NULL) {
        suspect_waiters_locked(hold->permits);
    }
}

NOT_INLINED void permits_adopt(struct actor *actor, lg_future *future)
{
    graph_lock();
    struct hold *hold = future_extra(future)->hold;
    if (hold != NULL) {
        future_extra(future)->hold = NULL;
        hold->actor = actor;
        hold->task = NULL;
        push_hold(actor, hold);
    }
    graph_unlock();
}

void permits_abandon_locked(lg_future *future, bool is_lost)
{
    struct hold *hold = handed_hold_locked(future);
    if (hold != NULL) {
        future_extra(future)->hold = NULL;
        give_back_locked(hold, is_lost);
        free(hold);
    }
}
