/* Virtual threads. */
#include "carrier.h"

#include "sampler.h"
#include "system/context.h"
#include "waiting/executor_hooks.h"
#include "worker.h"

#define SPARES_KEPT 32
#define FIBERS_PER_TRIM 16

/* It lies at the top of its own stack, in the one page that a shallow task touches. */
struct fiber {
    struct actor actor;
    struct fiber *next_spare; /* fiber lock */
    /* It can be woken, and taken from the queue, before its carrier has switched away from it. */
    atomic_bool is_on_carrier;
    struct context context;
};

static struct fiber *fiber_of(struct actor *actor)
{
    return CONTAINER(actor, struct fiber, actor);
}

static void add_spare(lg_pool *pool, struct fiber *fiber)
{
    struct fibers *fibers = &pool->fibers;
    lock_acquire(&fibers->lock);
    fiber->next_spare = fibers->spares;
    fibers->spares = fiber;
    fibers->spare_count++;
    lock_release(&fibers->lock);
}

static struct fiber *pop_spare_locked(struct fibers *fibers)
{
    struct fiber *fiber = fibers->spares;
    if (fiber != NULL) {
        fibers->spares = fiber->next_spare;
        fibers->spare_count--;
    }
    return fiber;
}

/* The first thing after each switch: only now is the stack that was left free for others. */
static void finish_switch(struct worker *worker)
{
    struct fiber *left = worker->left_fiber;
    if (left == NULL) {
        return;
    }
    bool is_spare = worker->left_is_spare;
    worker->left_fiber = NULL;
    atomic_store(&left->is_on_carrier, false);
    if (is_spare && worker->spare_fiber == NULL) {
        worker->spare_fiber = left;
    } else if (is_spare) {
        add_spare(worker->pool, left);
    }
}

static struct context *mount(struct worker *worker, struct fiber *fiber)
{
    for (unsigned attempt = 0; atomic_exchange(&fiber->is_on_carrier, true); attempt++) {
        back_off(attempt);
    }
    fiber->actor.worker = worker;
    actor_set_current(&fiber->actor);
    return &fiber->context;
}

static struct context *mount_spare(struct worker *worker)
{
    struct fiber *spare = worker->spare_fiber;
    worker->spare_fiber = NULL;
    return mount(worker, spare);
}

static void switch_away(struct actor *actor, struct context *to, bool becomes_spare)
{
    actor->worker->left_fiber = fiber_of(actor);
    actor->worker->left_is_spare = becomes_spare;
    context_switch(&fiber_of(actor)->context, to);
    finish_switch(actor->worker);
}

static void fiber_main(void)
{
    context_entered();
    struct actor *actor = actor_current();
    finish_switch(actor->worker);
    for (;;) {
        worker_loop(actor);
        switch_away(actor, actor->worker->home, true);
    }
}

static struct fiber *make_fiber(lg_pool *pool, char *stack)
{
    size_t usable_bytes = pool->fibers.stacks.stack_bytes - sizeof(struct fiber);
    usable_bytes -= usable_bytes % CACHE_LINE_BYTES;
    struct fiber *fiber = (struct fiber *)(void *)(stack + usable_bytes);
    actor_init(&fiber->actor, pool);
    fiber->actor.is_virtual = true;
    fiber->actor.guard_start = (uintptr_t)stack - pool->fibers.stacks.guard_bytes;
    fiber->actor.stack_end = (uintptr_t)fiber;
    context_create(&fiber->context, stack, usable_bytes, &pool->signal_mask, fiber_main);
    return fiber;
}

lg_status carrier_reserve_fiber(struct worker *worker)
{
    if (worker->spare_fiber != NULL) {
        return LG_OK;
    }
    struct fibers *fibers = &worker->pool->fibers;
    lock_acquire(&fibers->lock);
    struct fiber *spare = pop_spare_locked(fibers);
    void *stack = spare == NULL ? stacks_take(&fibers->stacks) : NULL;
    lock_release(&fibers->lock);
    worker->spare_fiber = stack == NULL ? spare : make_fiber(worker->pool, stack);
    return worker->spare_fiber == NULL ? LG_NO_STACKS : LG_OK;
}

void carrier_give_up_fiber(struct worker *worker)
{
    if (worker->spare_fiber != NULL) {
        add_spare(worker->pool, worker->spare_fiber);
        worker->spare_fiber = NULL;
    }
}

void carrier_run(struct worker *worker)
{
    struct context home;
    context_adopt_thread(&home);
    worker->home = &home;
    context_switch(&home, mount_spare(worker));
    finish_switch(worker);
    carrier_give_up_fiber(worker);
    worker->home = NULL;
}

void executor_suspend(struct actor *actor)
{
    atomic_store_explicit(&actor->worker->started_ns, NOT_TIMED, memory_order_relaxed);
    sampler_check_tick(actor->worker);
    switch_away(actor, mount_spare(actor->worker), false);
    atomic_store(&actor->state, ACTOR_ACTIVE);
}

NOT_INLINED void carrier_resume(struct actor *loop, struct actor *ready)
{
    switch_away(loop, mount(loop->worker, fiber_of(ready)), true);
}

bool carrier_has_spares(lg_pool *pool)
{
    lock_acquire(&pool->fibers.lock);
    bool has_spares = pool->fibers.spare_count > SPARES_KEPT;
    lock_release(&pool->fibers.lock);
    return has_spares;
}

void carrier_trim(lg_pool *pool)
{
    struct fibers *fibers = &pool->fibers;
    lock_acquire(&fibers->lock);
    for (int i = 0; i < FIBERS_PER_TRIM && fibers->spare_count > SPARES_KEPT; i++) {
        struct context *context = &pop_spare_locked(fibers)->context;
        context_destroy(context);
        stacks_give_back(&fibers->stacks, context->stack);
    }
    lock_release(&fibers->lock);
}

void carrier_destroy_fibers(lg_pool *pool)
{
    while (pool->fibers.spares != NULL) {
        context_destroy(&pop_spare_locked(&pool->fibers)->context);
    }
    stacks_destroy(&pool->fibers.stacks);
}
