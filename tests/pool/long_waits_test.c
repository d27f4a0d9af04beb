/* Long chains of waits, since the search takes its short cuts only on graphs of this size: rings,
 * and then random ones with a few cross links, against a plain fixed point. */
#include "fixture.h"

#include <glib.h>

#define RING 100
static lg_future *ring[RING];

static lg_result wait_for_previous(void *index)
{
    return wait_for_argument(ring[((intptr_t)index + RING - 1) % RING]);
}

/* Each wait joins two chains, and only the last joins a chain to itself. */
static void close_ring_in_steps_of(int step)
{
    make_pool((lg_pool_options){.sizes.threads = 1, .on_wait = LG_ON_WAIT_SUSPEND, REPORTING});
    for (int i = 0; i < RING; i++) {
        assert_ok(
            lg_future_prepare(&(lg_task){.run = wait_for_previous, .arg = number(i)}, &ring[i]));
    }
    for (int i = 0; i < RING; i++) {
        settle();
        assert_no_report();
        assert_ok(lg_pool_start(fx.pool, track(ring[i * step % RING]), NULL));
    }
    assert_frozen_by(LG_CAUSE_WAIT_CYCLE);
    assert_int_equal(fx.report.waits[0].count, RING);
}

POOL_TEST(long_ring_is_found_by_the_wait_that_closes_it)
{
    close_ring_in_steps_of(1);
}

POOL_TEST(long_ring_is_found_when_it_forms_out_of_order)
{
    close_ring_in_steps_of(37);
}

static lg_result wait_for_previous_or_own_child(void *index)
{
    return index == NULL ? wait_for_argument(submit(fx.pool, do_nothing, NULL))
                         : wait_for_previous(index);
}

/* Nobody waits for the last task itself. What depends on it is the pool that it fills. */
POOL_TEST(long_chain_that_fills_its_pool_is_found)
{
    make_pool((lg_pool_options){.sizes.threads = RING, REPORTING});
    hold_threads(fx.pool, RING);
    for (int i = 0; i < RING; i++) {
        ring[i] = submit(fx.pool, wait_for_previous_or_own_child, number(i));
    }
    open_gate_for(RING);
    assert_frozen_by(LG_CAUSE_STARVED_POOL);
}

#define TASKS 400
#define SEEDS 40

static struct plan {
    size_t count; /* of targets */
    int targets[2];
    bool needs_all;
    bool can_end;
} plans[TASKS];

static lg_future *futures[TASKS];

static lg_result follow_plan(void *arg)
{
    const struct plan *plan = arg;
    lg_future *awaited[] = {futures[plan->targets[0]], futures[plan->targets[1]]};
    size_t first = 0;
    return status_value(plan->needs_all
                            ? lg_future_wait_all(awaited, plan->count, LG_FOREVER)
                            : lg_future_wait_any(awaited, plan->count, LG_FOREVER, &first));
}

static void draw_plans(GRand *random)
{
    plans[0] = (struct plan){.needs_all = true};
    for (int i = 1; i < TASKS; i++) {
        int previous = g_rand_int_range(random, 0, 2);
        plans[i] =
            (struct plan){.count = 1, .targets = {i - 1}, .needs_all = g_rand_boolean(random)};
        if (g_rand_int_range(random, 0, 100) == 0) {
            plans[i].count = 2;
            plans[i].targets[previous] = i - 1;
            plans[i].targets[1 - previous] = g_rand_int_range(random, 0, TASKS);
        }
    }
}

/* Returns whether every task can end. */
static bool work_out_who_can_end(void)
{
    int ending = 0;
    for (int before = -1; ending > before;) {
        before = ending;
        ending = 0;
        for (struct plan *plan = plans; plan < plans + TASKS; plan++) {
            size_t met = 0;
            for (size_t i = 0; i < plan->count; i++) {
                met += plans[plan->targets[i]].can_end;
            }
            plan->can_end = met >= (plan->needs_all ? plan->count : 1);
            ending += plan->can_end;
        }
    }
    return ending == TASKS;
}

static void start_in_random_order(lg_pool *pool, GRand *random)
{
    int order[TASKS] = {0};
    for (int i = 0; i < TASKS; i++) {
        assert_ok(lg_future_prepare(&(lg_task){.run = follow_plan, .arg = &plans[i]}, &futures[i]));
        int swapped = g_rand_int_range(random, 0, i + 1);
        order[i] = order[swapped];
        order[swapped] = i;
    }
    for (int i = 0; i < TASKS; i++) {
        assert_ok(lg_pool_start(pool, futures[order[i]], NULL));
    }
}

/* Returns whether the seed's graph has a deadlock. */
static bool play(guint32 seed, lg_on_deadlock policy)
{
    print_message("seed %u\n", seed);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    draw_plans(random);
    bool is_deadlocked = !work_out_who_can_end();
    size_t reports_before = event_count(LG_EVENT_DEADLOCK);
    lg_pool_options options = {.on_wait = LG_ON_WAIT_SUSPEND, .on_deadlock = policy};
    lg_pool *pool = NULL;
    assert_ok(lg_pool_create(&options, &pool));
    start_in_random_order(pool, random);
    assert_ok(lg_pool_settle(pool, PATIENCE));

    assert_int_equal(event_count(LG_EVENT_DEADLOCK) > reports_before, is_deadlocked);
    for (int i = 0; i < TASKS; i++) {
        bool stays_frozen = policy == LG_ON_DEADLOCK_REPORT && !plans[i].can_end;
        assert_int_equal(lg_future_status(futures[i]), stays_frozen ? LG_PENDING : LG_OK);
    }
    lg_pool_shutdown_now(pool, NULL, NULL);
    lg_pool_destroy(pool);
    for (int i = 0; i < TASKS; i++) {
        lg_future_release(futures[i]);
    }
    return is_deadlocked;
}

static void play_all(lg_on_deadlock policy)
{
    guint32 seeds = test_is_sanitized() ? SEEDS / 8 : SEEDS;
    guint32 deadlocked = 0;
    for (guint32 seed = 1; seed <= seeds; seed++) {
        deadlocked += play(seed, policy);
    }
    assert_in_range(deadlocked, 1, seeds - 1);
}

POOL_TEST(report_comes_exactly_when_some_task_cannot_end)
{
    play_all(LG_ON_DEADLOCK_REPORT);
}

POOL_TEST(failed_waits_let_every_task_end)
{
    play_all(LG_ON_DEADLOCK_FAIL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(long_ring_is_found_by_the_wait_that_closes_it),
        pool_test(long_ring_is_found_when_it_forms_out_of_order),
        pool_test(long_chain_that_fills_its_pool_is_found),
        pool_test(report_comes_exactly_when_some_task_cannot_end),
        pool_test(failed_waits_let_every_task_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
