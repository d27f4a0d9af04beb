/* Self-tuning: the rule alone, and on a real pool. */
#include "fixture.h"
#include "sizing/tuning_rule.h"

static const lg_tuning bounds = {"web", 2, 100};

static int32_t decide(int32_t threads, size_t ready, double runnable, double process_cpus)
{
    struct tuning_memory memory = {0};
    const struct tuning_input input = {0, threads, threads, ready, runnable, process_cpus, 8};
    return tuning_rule(&bounds, &input, &memory);
}

static void grows_while_tasks_queue_and_threads_are_blocked(void **state)
{
    (void)state;
    assert_int_equal(decide(10, 0, 0, 0), 10);
    assert_int_equal(decide(10, 3, 0, 0), 13);
    assert_int_equal(decide(10, 1000, 0.1, 0.1), 40);
    assert_int_equal(decide(40, 1000, 0.4, 0.4), 100);
}

static void holds_when_the_processors_are_the_limit(void **state)
{
    (void)state;
    assert_int_equal(decide(4, 1000, 4, 4), 8);
    assert_int_equal(decide(8, 1000, 8, 8), 8);
    assert_int_equal(decide(20, 1000, 4, 4), 40);
    /* Other processes have them, and this pool's threads wait in the kernel's run queue. */
    assert_int_equal(decide(8, 1000, 8, 1), 8);
    /* Another pool of this process has them. */
    assert_int_equal(decide(8, 1000, 0.1, 7.9), 8);
}

static void shrinks_to_the_recent_peak(void **state)
{
    (void)state;
    struct tuning_memory memory = {0};
    struct tuning_input input = {.core_threads = 50, .active = 8, .cpus = 8};
    assert_int_equal(tuning_rule(&bounds, &input, &memory), 50);
    input = (struct tuning_input){TUNING_SHRINK_NS, 50, .cpus = 8};
    assert_int_equal(tuning_rule(&bounds, &input, &memory), 10);
    input = (struct tuning_input){2 * TUNING_SHRINK_NS, 10, .cpus = 8};
    assert_int_equal(tuning_rule(&bounds, &input, &memory), 2);
}

static void real_pool_follows_its_load_and_others_are_left_alone(void **state)
{
    struct fixture *f = *state;
    lg_pool *pool = add_pool(f, "web", (lg_pool_sizes){.threads = 1, .queue = 50});
    lg_pool *other = add_pool(f, "other", (lg_pool_sizes){.threads = 1});
    const lg_tuning tunings[] = {{"web", 2, 12}, {"wbe", 1, 2}};
    start_monitor(f, (lg_monitor_options){.tunings = tunings, .tuning_count = 2});
    assert_int_equal(stats_of(pool).sizes.threads, 2);

    hold(f, pool, 20);
    hold(f, other, 5);
    for (int step = 0; step < 3; step++) {
        pass(f, LG_SECONDS(1));
        settle(pool);
    }
    assert_int_equal(stats_of(pool).active, 12);
    assert_int_equal(stats_of(other).active, 1);
    assert_string_equal(f->log->str, "there is no pool called 'wbe' to tune so far\n");

    open_gate(f);
    pass(f, TUNING_SHRINK_NS);
    pass(f, TUNING_SHRINK_NS);
    assert_eventually(stats_of(pool).threads == 2);
    assert_int_equal(stats_of(pool).sizes.queue, 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(grows_while_tasks_queue_and_threads_are_blocked),
        cmocka_unit_test(holds_when_the_processors_are_the_limit),
        cmocka_unit_test(shrinks_to_the_recent_peak),
        fixture_test(real_pool_follows_its_load_and_others_are_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
