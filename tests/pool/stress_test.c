/* Random mixes of every call. Each accepted task must end exactly once, and a design that cannot
 * deadlock must never be reported. LIFEGUARD_STRESS_SEEDS asks for more rounds. */
#include "fixture.h"

#include <glib.h>
#include <stdlib.h>

#define DRIVERS 3
#define STEPS 150
#define MOST_TASKS 8192

struct record {
    atomic_int runs;
    atomic_int clean_ups;
    atomic_bool is_accepted;
    bool repeats;
    bool has_clean_up;
    int depth;
    unsigned seed;
};

static struct {
    lg_pool_options options[2];
    lg_pool *pools[2];
    lg_permits *permits;
    bool waits_only_downward; /* tasks of the first pool wait for the second, and never back */
    struct record records[MOST_TASKS];
    atomic_int record_count;
} world;

static unsigned draw(unsigned *seed, unsigned below)
{
    return (unsigned)rand_r(seed) % below;
}

static lg_result act(void *arg);

static void count_clean_up(void *arg)
{
    ((struct record *)arg)->clean_ups++;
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
    return lg_pool_submit(pool, task, future);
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
    task.hand_over = !world.waits_only_downward && draw(seed, 4) == 0 ? world.permits : NULL;
    lg_future *future = NULL;
    record->is_accepted =
        enter(pool, &task, before, draw(seed, 4) == 0 ? NULL : &future, seed) == LG_OK;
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

static lg_result act(void *arg)
{
    struct record *record = arg;
    unsigned seed = record->seed;
    bool is_first_run = record->runs++ == 0;
    bool is_leaf = record->depth >= (world.waits_only_downward ? 1 : 2) || !is_first_run;
    bool pins = !world.waits_only_downward && draw(&seed, 5) == 0;
    if (pins) {
        lg_thread_pin();
    }
    if ((is_leaf || !world.waits_only_downward) && !record->repeats && draw(&seed, 3) == 0 &&
        lg_permits_acquire(world.permits, LG_FOREVER) == LG_OK && draw(&seed, 2) == 0) {
        lg_sleep(draw(&seed, 50000));
    }
    if (!is_leaf && draw(&seed, 2) == 0) {
        use_children(world.pools[world.waits_only_downward ? 1 : draw(&seed, 2)], record->depth + 1,
                     &seed);
    }
    if (draw(&seed, 8) > 0) {
        lg_permits_release(world.permits);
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
        if (deed < 850) {
            use_children(world.pools[world.waits_only_downward ? 0 : which], 0, &seed);
        } else if (deed < 920) {
            lg_pool_sizes sizes = draw_sizes(&world.options[which], &seed);
            lg_status status = lg_pool_resize(world.pools[which], &sizes);
            (void)status;
        } else if (deed < 950) {
            lg_permits_resize(world.permits, 1 + draw(&seed, 3));
        } else if (deed < 998 && lg_snapshot_create(&snapshot) == LG_OK) {
            lg_snapshot_destroy(snapshot);
        } else if (deed == 998) {
            lg_pool_shutdown(world.pools[which], draw(&seed, 100000));
        } else {
            lg_pool_shutdown_now(world.pools[which], NULL, NULL);
        }
    }
    return NULL;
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
        options->sizes = draw_sizes(options, seed);
        assert_ok(lg_pool_create(options, &world.pools[i]));
    }
    assert_ok(lg_permits_create(&(lg_permits_options){.size = 2}, &world.permits));
}

static void assert_each_task_ended_once(uint64_t never_ran)
{
    uint64_t unrun = 0;
    for (int i = 0; i < MIN(world.record_count, MOST_TASKS); i++) {
        const struct record *record = &world.records[i];
        assert_int_equal(record->clean_ups, record->is_accepted && record->has_clean_up);
        assert_true(record->repeats || record->runs <= record->is_accepted);
        unrun += record->is_accepted && record->runs == 0;
    }
    /* A task that never ran must have been counted as cancelled or dropped. */
    assert_true(unrun <= never_ran);
}

static void play_round(unsigned seed)
{
    print_message("seed %u\n", seed);
    create_world(&seed);
    pthread_t drivers[DRIVERS];
    for (int i = 0; i < DRIVERS; i++) {
        assert_int_equal(pthread_create(&drivers[i], NULL, drive, number(rand_r(&seed))), 0);
    }
    for (int i = 0; i < DRIVERS; i++) {
        pthread_join(drivers[i], NULL);
    }
    uint64_t never_ran = 0;
    for (int i = 0; i < 2; i++) {
        /* A deadlock that the detector missed would show here, or as a driver that hangs. */
        assert_ok(lg_pool_shutdown(world.pools[i], PATIENCE));
        lg_pool_stats stats = stats_of(world.pools[i]);
        assert_int_equal(stats.ready + stats.delayed + stats.suspended + stats.blocked, 0);
        never_ran += stats.cancelled + stats.rejected;
    }
    lg_pool_destroy(world.pools[0]);
    lg_pool_destroy(world.pools[1]);
    lg_permits_destroy(world.permits);
    assert_each_task_ended_once(never_ran);
}

static void play_rounds(bool waits_only_downward)
{
    const char *wanted = g_getenv("LIFEGUARD_STRESS_SEEDS");
    unsigned count = wanted == NULL ? 20 : (unsigned)strtoul(wanted, NULL, 10);
    world.waits_only_downward = waits_only_downward;
    for (unsigned seed = 1; seed <= count; seed++) {
        play_round(seed);
    }
}

POOL_TEST(every_accepted_task_ends_once_and_every_deadlock_is_broken)
{
    play_rounds(false);
    assert_true(event_count(LG_EVENT_DEADLOCK) > 0);
}

POOL_TEST(design_without_a_cycle_is_never_reported)
{
    play_rounds(true);
    assert_int_equal(event_count(LG_EVENT_DEADLOCK), 0);
    assert_int_equal(event_count(LG_EVENT_STALL), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(every_accepted_task_ends_once_and_every_deadlock_is_broken),
        pool_test(design_without_a_cycle_is_never_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
