/* Random mixes of every call. Each accepted task must end exactly once, and a design that cannot
 * deadlock must never be reported. LIFEGUARD_STRESS_SEEDS asks for more rounds. */
#include "fixture.h"

#include <glib.h>
#include <stdlib.h>

#define DRIVERS 3
#define STEPS 150
#define MOST_TASKS 8192
#define POSTED 16
#define PERMIT_SETS 2
#define THAWS_TRIED 20

enum design {
    DESIGN_TANGLED,
    DESIGN_DOWNWARD, /* tasks of the first pool wait for the second, and never back */
    DESIGN_FREEZING, /* tangled, and its deadlocks stay until the test's own thread finds them */
};

struct record {
    atomic_int runs;
    atomic_int clean_ups;
    atomic_bool is_accepted;
    bool repeats;
    bool is_prepared;
    bool has_clean_up;
    int depth;
    unsigned seed;
};

static struct {
    lg_pool_options options[2];
    lg_pool *pools[2];
    lg_permits *permits[PERMIT_SETS];
    enum design design;
    _Atomic(lg_future *) posted[POSTED]; /* for any thread to cancel */
    atomic_int traced;                   /* tasks between SUBMIT and END */
    atomic_uint times_full;
    atomic_int driving;
    struct record records[MOST_TASKS];
    atomic_int record_count;
} world;

static unsigned draw(unsigned *seed, unsigned below)
{
    return (unsigned)rand_r(seed) % below;
}

static bool is_tangled(void)
{
    return world.design != DESIGN_DOWNWARD;
}

static void post(lg_future *future, unsigned *seed)
{
    lg_future_release(atomic_exchange(&world.posted[draw(seed, POSTED)], lg_future_retain(future)));
}

static void cancel_posted(unsigned index)
{
    lg_future *future = atomic_exchange(&world.posted[index % POSTED], NULL);
    if (future != NULL) {
        lg_future_cancel(future);
        lg_future_release(future);
    }
}

static void *cancel_all_posted(void *arg)
{
    for (unsigned i = 0; i < POSTED; i++) {
        cancel_posted(i);
    }
    return arg;
}

static lg_result act(void *arg);

static void count_clean_up(void *arg)
{
    ((struct record *)arg)->clean_ups++;
}

static lg_status prepare_and_start(lg_pool *pool, const lg_task *task, lg_future **future,
                                   unsigned *seed)
{
    lg_future *prepared = NULL;
    lg_status status = lg_future_prepare(task, &prepared);
    if (status != LG_OK) {
        return status;
    }
    ((struct record *)task->arg)->is_prepared = true;
    post(prepared, seed);
    lg_schedule when = {.delay_ns = draw(seed, 100000)};
    status = lg_pool_start(pool, prepared, draw(seed, 4) == 0 ? &when : NULL);
    if (status == LG_OK && future != NULL) {
        *future = prepared;
    } else {
        lg_future_release(prepared);
    }
    return status;
}

static lg_status enter(lg_pool *pool, const lg_task *task, lg_future *before, lg_future **future,
                       unsigned *seed)
{
    struct record *record = task->arg;
    unsigned way = draw(seed, 8);
    if (way == 0 && before != NULL) {
        return lg_future_then(before, pool, task, future);
    }
    if (way == 1 || way == 2) {
        record->repeats = way == 2 && record->depth == 0 && future == NULL && draw(seed, 4) == 0;
        lg_schedule when = {.delay_ns = draw(seed, 300000), .period_ns = LG_MS(1)};
        when.repeat = record->repeats ? LG_REPEAT_FIXED_DELAY : LG_REPEAT_NEVER;
        return lg_pool_schedule(pool, task, &when, future);
    }
    return way == 3 ? prepare_and_start(pool, task, future, seed)
                    : lg_pool_submit(pool, task, future);
}

static lg_future *spawn(lg_pool *pool, int depth, lg_future *before, unsigned *seed)
{
    int index = atomic_fetch_add(&world.record_count, 1);
    if (index >= MOST_TASKS) {
        return NULL;
    }
    struct record *record = &world.records[index];
    *record = (struct record){
        .depth = depth, .seed = (unsigned)rand_r(seed), .has_clean_up = draw(seed, 3) > 0};
    lg_task task = {.run = act, .arg = record, .site = LG_SITE("act")};
    task.cleanup = record->has_clean_up ? count_clean_up : NULL;
    task.hand_over =
        is_tangled() && draw(seed, 4) == 0 ? world.permits[draw(seed, PERMIT_SETS)] : NULL;
    lg_future *future = NULL;
    record->is_accepted =
        enter(pool, &task, before, draw(seed, 4) == 0 ? NULL : &future, seed) == LG_OK;
    if (future != NULL) {
        post(future, seed);
    }
    return future;
}

static void wait_somehow(lg_future **futures, size_t count, unsigned *seed)
{
    size_t index = 0;
    int64_t limit_ns = draw(seed, 3) == 0 ? draw(seed, 200000) : LG_FOREVER;
    lg_status status = draw(seed, 4) == 0 ? lg_future_wait_any(futures, count, limit_ns, &index)
                                          : lg_future_wait_all(futures, count, limit_ns);
    (void)status;
}

/* Spawns a few tasks, then cancels or waits for them. */
static void use_children(lg_pool *pool, int depth, unsigned *seed)
{
    lg_future *children[3];
    size_t count = 0;
    for (unsigned left = 1 + draw(seed, 3); left > 0; left--) {
        children[count] = spawn(pool, depth, count > 0 ? children[0] : NULL, seed);
        count += children[count] != NULL;
    }
    if (count > 0 && draw(seed, 4) == 0) {
        lg_future_cancel(children[draw(seed, count)]);
    }
    if (count > 0 && draw(seed, 3) > 0) {
        wait_somehow(children, count, seed);
    }
    while (count > 0) {
        lg_future_release(children[--count]);
    }
}

/* In one order, unless the design is tangled. */
static void take_permits(unsigned *seed)
{
    unsigned first = is_tangled() ? draw(seed, PERMIT_SETS) : 0;
    for (unsigned i = 0; i < PERMIT_SETS; i++) {
        lg_permits *permits = world.permits[(first + i) % PERMIT_SETS];
        int64_t limit_ns = draw(seed, 4) == 0 ? draw(seed, 100000) : LG_FOREVER;
        if (draw(seed, 3) == 0 && lg_permits_acquire(permits, limit_ns) == LG_OK &&
            draw(seed, 2) == 0) {
            lg_sleep(draw(seed, 50000));
        }
    }
}

static lg_result act(void *arg)
{
    struct record *record = arg;
    unsigned seed = record->seed;
    bool is_first_run = record->runs++ == 0;
    bool is_leaf = record->depth >= (is_tangled() ? 2 : 1) || !is_first_run;
    bool pins = is_tangled() && draw(&seed, 5) == 0;
    if (pins) {
        lg_thread_pin();
    }
    if ((is_leaf || is_tangled()) && !record->repeats) {
        take_permits(&seed);
    }
    if (!is_leaf && draw(&seed, 2) == 0) {
        use_children(world.pools[is_tangled() ? draw(&seed, 2) : 1], record->depth + 1, &seed);
    }
    for (int i = 0; i < PERMIT_SETS && draw(&seed, 8) > 0; i++) {
        lg_permits_release(world.permits[i]);
    }
    if (pins) {
        lg_thread_unpin();
    }
    return lg_error(draw(&seed, 10) == 0);
}

static lg_pool_sizes draw_sizes(const lg_pool_options *options, unsigned *seed)
{
    static const int32_t queues[] = {LG_UNLIMITED, 1, 4, LG_HAND_OFF};
    lg_pool_sizes sizes = {.threads = 1 + (int32_t)draw(seed, 3), .keep_alive_ns = 100000};
    if (options->on_wait != LG_ON_WAIT_SUSPEND) {
        sizes.max_threads = sizes.threads + (int32_t)draw(seed, 3);
        sizes.queue = queues[draw(seed, options->when_full == LG_WHEN_FULL_DISCARD_OLDEST ? 3 : 4)];
    }
    return sizes;
}

static void *drive(void *arg)
{
    unsigned seed = (unsigned)(uintptr_t)arg;
    for (int step = 0; step < STEPS; step++) {
        unsigned which = draw(&seed, 2);
        unsigned deed = draw(&seed, 1000);
        lg_snapshot *snapshot = NULL;
        if (deed < 100) {
            cancel_posted(deed);
        } else if (deed < 850) {
            use_children(world.pools[is_tangled() ? which : 0], 0, &seed);
        } else if (deed < 920) {
            lg_pool_sizes sizes = draw_sizes(&world.options[which], &seed);
            lg_status status = lg_pool_resize(world.pools[which], &sizes);
            (void)status;
        } else if (deed < 950) {
            lg_permits_resize(world.permits[which], 1 + draw(&seed, 3));
        } else if (deed < 998 && lg_snapshot_create(&snapshot) == LG_OK) {
            lg_snapshot_destroy(snapshot);
        } else if (deed == 998) {
            lg_pool_shutdown(world.pools[which], draw(&seed, 100000));
        } else {
            lg_pool_shutdown_now(world.pools[which], NULL, NULL);
        }
    }
    world.driving--;
    return NULL;
}

static lg_when_full take_turns_when_full(const lg_task *task, void *context)
{
    (void)task;
    (void)context;
    return world.times_full++ % 5;
}

static void count_traced(const lg_trace_event *event, void *context)
{
    (void)context;
    world.traced += (event->kind == LG_TRACE_SUBMIT) - (event->kind == LG_TRACE_END);
}

static void create_world(unsigned *seed)
{
    world.record_count = 0;
    for (int i = 0; i < 2; i++) {
        lg_pool_options *options = &world.options[i];
        *options = (lg_pool_options){
            .when_full = draw(seed, 5),
            .on_wait = draw(seed, 3),
            .on_deadlock = draw(seed, 2) == 0 ? LG_ON_DEADLOCK_FAIL : LG_ON_DEADLOCK_RESCUE,
            .core_threads_retire = draw(seed, 2),
        };
        options->on_full = draw(seed, 4) == 0 ? take_turns_when_full : NULL;
        options->observer.observe = draw(seed, 3) == 0 ? count_traced : NULL;
        if (world.design == DESIGN_FREEZING) {
            options->on_deadlock = LG_ON_DEADLOCK_REPORT;
            options->dropped_tasks_hang = draw(seed, 2);
        }
        options->sizes = draw_sizes(options, seed);
        assert_ok(lg_pool_create(options, &world.pools[i]));
    }
    for (int i = 0; i < PERMIT_SETS; i++) {
        assert_ok(lg_permits_create(&(lg_permits_options){.size = 2}, &world.permits[i]));
    }
}

static void assert_each_task_ended_once(uint64_t never_ran)
{
    uint64_t unrun = 0;
    for (int i = 0; i < MIN(world.record_count, MOST_TASKS); i++) {
        const struct record *record = &world.records[i];
        bool was_taken = record->is_accepted || record->is_prepared;
        assert_int_equal(record->clean_ups, was_taken && record->has_clean_up);
        assert_true(record->repeats || record->runs <= record->is_accepted);
        unrun += record->is_accepted && record->runs == 0;
    }
    /* A task that never ran must have been counted as cancelled or dropped. */
    assert_true(unrun <= never_ran);
}

/* Cancels tasks while something is frozen, and stops the pools if that does not help. */
static void thaw(void)
{
    static lg_deadlock report;
    for (unsigned attempt = 0; lg_deadlock_find(&report); attempt++) {
        assert_int_equal(world.design, DESIGN_FREEZING);
        cancel_posted(attempt);
        if (attempt >= THAWS_TRIED) {
            lg_pool_shutdown_now(world.pools[0], NULL, NULL);
            lg_pool_shutdown_now(world.pools[1], NULL, NULL);
        }
    }
}

/* A deadlock that the detector missed shows here. `pool` may be NULL. */
static void await_drivers_and_end_of(lg_pool *pool)
{
    int64_t deadline_ns = lg_clock_now(NULL) + PATIENCE;
    while (world.driving > 0 || (pool != NULL && lg_pool_shutdown(pool, LG_MS(1)) != LG_OK)) {
        assert_true(lg_clock_now(NULL) < deadline_ns);
        thaw();
        lg_sleep(LG_MS(1));
    }
}

static void play_round(unsigned seed)
{
    print_message("seed %u\n", seed);
    create_world(&seed);
    pthread_t drivers[DRIVERS];
    world.driving = DRIVERS;
    for (int i = 0; i < DRIVERS; i++) {
        assert_int_equal(pthread_create(&drivers[i], NULL, drive, number(rand_r(&seed))), 0);
    }
    await_drivers_and_end_of(NULL);
    for (int i = 0; i < DRIVERS; i++) {
        pthread_join(drivers[i], NULL);
    }
    /* Futures outlive their pools, so a cancel may race with the end of one. */
    pthread_t canceller;
    assert_int_equal(pthread_create(&canceller, NULL, cancel_all_posted, NULL), 0);
    uint64_t never_ran = 0;
    for (int i = 0; i < 2; i++) {
        await_drivers_and_end_of(world.pools[i]);
        lg_pool_stats stats = stats_of(world.pools[i]);
        assert_int_equal(stats.ready + stats.delayed + stats.suspended + stats.blocked, 0);
        never_ran += stats.cancelled + stats.rejected;
    }
    lg_pool_destroy(world.pools[0]);
    lg_pool_destroy(world.pools[1]);
    pthread_join(canceller, NULL);
    cancel_all_posted(NULL);
    for (int i = 0; i < PERMIT_SETS; i++) {
        lg_permits_destroy(world.permits[i]);
    }
    assert_each_task_ended_once(never_ran);
    assert_int_equal(world.traced, 0);
}

static void play_rounds(enum design design)
{
    const char *wanted = g_getenv("LIFEGUARD_STRESS_SEEDS");
    unsigned count = wanted == NULL ? 20 : (unsigned)strtoul(wanted, NULL, 10);
    world.design = design;
    for (unsigned seed = 1; seed <= count; seed++) {
        play_round(seed);
    }
}

POOL_TEST(every_accepted_task_ends_once_and_every_deadlock_is_broken)
{
    play_rounds(DESIGN_TANGLED);
    assert_true(event_count(LG_EVENT_DEADLOCK) > 0);
}

POOL_TEST(design_without_a_cycle_is_never_reported)
{
    play_rounds(DESIGN_DOWNWARD);
    assert_int_equal(event_count(LG_EVENT_DEADLOCK), 0);
    assert_int_equal(event_count(LG_EVENT_STALL), 0);
}

POOL_TEST(every_deadlock_that_stays_frozen_can_be_found)
{
    play_rounds(DESIGN_FREEZING);
    assert_true(event_count(LG_EVENT_DEADLOCK) > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(every_accepted_task_ends_once_and_every_deadlock_is_broken),
        pool_test(design_without_a_cycle_is_never_reported),
        pool_test(every_deadlock_that_stays_frozen_can_be_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
