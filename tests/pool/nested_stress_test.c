/* Random trees of groups and futures, under snapshots, resizes, cancels and stops. None can
 * deadlock. LIFEGUARD_STRESS_SEEDS asks for more rounds. */
#include "fixture.h"

#include <glib.h>
#include <stdlib.h>

#define DEPTH 6
#define WIDTH 3
#define ROOTS 4

static lg_pool *pool;
static bool may_wait_for_futures;
static bool may_fail;
static atomic_int faults;
static atomic_int running;
static atomic_int runs_in_all;

/* It lies in its parent's frame and has no atomics, so a sanitizer sees a join that is early. */
struct twig {
    unsigned seed;
    int depth;
    int runs;
    lg_group *group; /* if not NULL, it passes its work to a sibling in this group */
    struct twig *sibling;
};

static unsigned draw(unsigned *seed, unsigned below)
{
    return (unsigned)rand_r(seed) % below;
}

static lg_result grow(void *arg);

static lg_status grow_in_group(struct twig *twigs, unsigned *seed)
{
    lg_group group;
    lg_group_begin(&group, pool);
    bool is_passed_on = draw(seed, 3) == 0;
    twigs[0].group = is_passed_on ? &group : NULL;
    twigs[0].sibling = &twigs[WIDTH - 1];
    for (int i = 0; i < WIDTH - is_passed_on; i++) {
        lg_group_spawn(&group, grow, &twigs[i]);
    }
    if (may_fail && draw(seed, 100) == 0) {
        lg_group_cancel(&group);
    }
    return lg_group_join(&group, NULL);
}

static lg_status grow_with_futures(struct twig *twigs, unsigned *seed)
{
    lg_future *futures[WIDTH];
    size_t count = 0;
    while (count < WIDTH && lg_submit(pool, grow, &twigs[count], &futures[count]) == LG_OK) {
        count++;
    }
    if (count > 0 && may_fail && draw(seed, 30) == 0) {
        lg_future_cancel(futures[draw(seed, count)]);
    }
    lg_status status = lg_future_wait_all(futures, count, LG_FOREVER);
    for (size_t i = 0; i < count; i++) {
        lg_future_cancel_and_wait(futures[i]);
        lg_future_release(futures[i]);
    }
    return count == WIDTH ? status : LG_SHUT_DOWN;
}

static void grow_children(int depth, unsigned *seed)
{
    struct twig twigs[WIDTH];
    for (int i = 0; i < WIDTH; i++) {
        twigs[i] = (struct twig){.seed = (unsigned)rand_r(seed), .depth = depth};
    }
    bool has_futures = may_wait_for_futures && draw(seed, 2) == 0;
    lg_status status = has_futures ? grow_with_futures(twigs, seed) : grow_in_group(twigs, seed);
    for (int i = 0; i < WIDTH; i++) {
        faults += status == LG_OK ? twigs[i].runs != 1 : twigs[i].runs > 1 || !may_fail;
    }
}

static lg_result grow(void *arg)
{
    struct twig *self = arg;
    running++;
    runs_in_all++;
    if (self->group != NULL) {
        lg_group_spawn(self->group, grow, self->sibling);
    }
    if (draw(&self->seed, 200) == 0) {
        lg_sleep(draw(&self->seed, 50000));
    }
    if (self->depth < DEPTH) {
        grow_children(self->depth + 1, &self->seed);
    }
    self->runs++;
    running--;
    return lg_error(may_fail && draw(&self->seed, 150) == 0);
}

static void disturb(lg_future *root, unsigned *seed)
{
    unsigned deed = draw(seed, 100);
    if (deed < 30) {
        stats_of(pool);
    } else if (deed < 40) {
        lg_status status = lg_pool_resize(pool, &(lg_pool_sizes){.threads = 1 + (int32_t)deed % 4});
        assert_true(status == LG_OK || status == LG_SHUT_DOWN);
    } else if (deed < 45 && may_fail) {
        lg_future_cancel(root);
    } else if (deed == 45 && may_fail) {
        lg_pool_shutdown_now(pool, NULL, NULL);
    } else if (deed == 46) {
        lg_pool_shutdown(pool, 0);
    }
}

static void play_round(unsigned seed)
{
    print_message("seed %u\n", seed);
    lg_pool_options options = {.on_wait = seed % 3, .stack_bytes = 1 << 20, .ignore_hazards = true};
    may_wait_for_futures = options.on_wait != LG_ON_WAIT_BLOCK;
    may_fail = seed % 2 == 0;
    runs_in_all = 0;
    options.sizes.threads = 1 + (int32_t)draw(&seed, 4);
    assert_ok(lg_pool_create(&options, &pool));
    struct twig roots[ROOTS];
    lg_future *futures[ROOTS];
    for (int i = 0; i < ROOTS; i++) {
        roots[i] = (struct twig){.seed = (unsigned)rand_r(&seed)};
        assert_ok(lg_submit(pool, grow, &roots[i], &futures[i]));
    }
    int64_t deadline_ns = lg_clock_now(NULL) + PATIENCE;
    while (lg_future_wait_all(futures, ROOTS, 100000) == LG_TIMED_OUT) {
        assert_true(lg_clock_now(NULL) < deadline_ns);
        disturb(futures[draw(&seed, ROOTS)], &seed);
    }
    assert_int_equal(running, 0);
    assert_ok(lg_pool_shutdown(pool, PATIENCE));
    assert_int_equal(stats_of(pool).ready, 0);
    lg_pool_destroy(pool);
    for (int i = 0; i < ROOTS; i++) {
        lg_future_release(futures[i]);
    }
    assert_int_equal(faults, 0);
    assert_true(may_fail || runs_in_all == ROOTS * 1093); /* 1 + 3 + ... + 3^DEPTH */
}

POOL_TEST(every_nested_task_runs_once_before_its_join_ends_and_nothing_is_reported)
{
    const char *wanted = g_getenv("LIFEGUARD_STRESS_SEEDS");
    unsigned count = wanted == NULL ? 12 : (unsigned)strtoul(wanted, NULL, 10);
    for (unsigned seed = 1; seed <= count; seed++) {
        play_round(seed);
    }
    assert_no_report();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(every_nested_task_runs_once_before_its_join_ends_and_nothing_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
