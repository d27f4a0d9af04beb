/* Alarms: what raises each, and that each sounds once for an episode. */
#include "fixture.h"

#include <semaphore.h>

static lg_result nothing(void *arg)
{
    return lg_value(arg);
}

static void healthy_and_idle_pools_are_silent(void **state)
{
    struct fixture *f = *state;
    lg_pool *pool = add_pool(f, "web", (lg_pool_sizes){.threads = 1, .queue = 10});
    start_monitor(f, (lg_monitor_options){0});
    pass(f, LG_SECONDS(3600));
    for (int round = 0; round < 30; round++) {
        hold(f, pool, 3);
        pass(f, LG_SECONDS(4));
        open_gate(f);
    }
    assert_string_equal(f->log->str, "");
}

static void queue_that_flaps_at_its_limit_is_one_episode(void **state)
{
    struct fixture *f = *state;
    lg_pool *pool = add_pool(f, "web", (lg_pool_sizes){.threads = 1, .queue = 10});
    start_monitor(f, (lg_monitor_options){0});
    hold(f, pool, 1 + 7);
    pass(f, 0);
    assert_string_equal(f->alarms->str, "");
    open_gate(f);

    for (int round = 0; round < 5; round++) {
        hold(f, pool, 1 + 8);
        pass(f, LG_SECONDS(1));
        open_gate(f);
        pass(f, LG_SECONDS(1));
    }
    assert_string_equal(f->log->str,
                        "alarm queue_full: pool 'web' has 8 of its queue's 10 places taken\n");
    pass(f, LG_SECONDS(4));
    hold(f, pool, 1 + 8);
    pass(f, 0);
    assert_string_equal(f->alarms->str, "+queue_full -queue_full +queue_full ");
}

static void rejections_sound_once_until_they_stop(void **state)
{
    struct fixture *f = *state;
    lg_pool *pool = add_pool(f, "web", (lg_pool_sizes){.threads = 1, .queue = LG_HAND_OFF});
    start_monitor(f, (lg_monitor_options){0});
    hold(f, pool, 1);
    for (int round = 0; round < 10; round++) {
        assert_int_equal(lg_submit(pool, nothing, NULL, NULL), LG_REJECTED);
        pass(f, LG_SECONDS(1));
    }
    pass(f, LG_SECONDS(5));
    assert_string_equal(f->alarms->str, "+rejections -rejections ");
    assert_contains(f->log->str, "pool 'web' has been too full for 1 task so far\n");
}

static void long_wait_and_long_task_name_the_task(void **state)
{
    struct fixture *f = *state;
    lg_pool *pool = add_pool(f, "web", (lg_pool_sizes){.threads = 3});
    hold(f, pool, 3);
    start_monitor(f, (lg_monitor_options){0});
    pass(f, LG_SECONDS(29));
    assert_string_equal(f->alarms->str, "");
    pass(f, LG_SECONDS(1));
    assert_string_equal(f->alarms->str, "+long_wait ");
    pass(f, LG_SECONDS(30));
    pass(f, LG_SECONDS(30));
    assert_string_equal(f->alarms->str, "+long_wait +long_task ");
    assert_contains(f->log->str, "by held (");
    assert_contains(f->log->str, "fixture.c:");
    assert_contains(f->log->str, "it waits for");
}

struct hidden_wait {
    sem_t started;
    sem_t release;
};

static lg_result block_out_of_sight(void *arg)
{
    struct hidden_wait *wait = arg;
    sem_post(&wait->started);
    sem_wait(&wait->release);
    return lg_value(NULL);
}

static void blocking_out_of_sight_is_only_a_suspicion(void **state)
{
    struct fixture *f = *state;
    static struct hidden_wait wait;
    sem_init(&wait.started, 0, 0);
    sem_init(&wait.release, 0, 0);
    lg_pool *pool = add_pool(f, "web", (lg_pool_sizes){.threads = 1});
    start_monitor(f, (lg_monitor_options){.limits.queued_ns = LG_FOREVER});
    pass(f, LG_SECONDS(100));
    assert_int_equal(lg_submit(pool, block_out_of_sight, &wait, NULL), LG_OK);
    sem_wait(&wait.started);
    assert_int_equal(lg_submit(pool, nothing, NULL, NULL), LG_OK);

    pass(f, LG_SECONDS(9));
    g_autofree char *early = g_strdup(f->alarms->str);
    pass(f, LG_SECONDS(1));
    int live = client_status(f->url, "/livez");
    sem_post(&wait.release);
    settle(pool);
    pass(f, LG_SECONDS(5));

    assert_string_equal(early, "");
    assert_int_equal(live, 200);
    assert_string_equal(f->alarms->str, "+no_progress -no_progress ");
    assert_contains(f->log->str, "may be stuck");
    assert_contains(f->log->str, "may be blocked on a mutex");
}

static void deadlock_is_not_also_a_suspicion(void **state)
{
    struct fixture *f = *state;
    lg_pool *pool = add_pool(f, "web", (lg_pool_sizes){.threads = 2});
    start_monitor(f, (lg_monitor_options){0});
    freeze(f, pool);
    pass(f, 0);
    pass(f, LG_SECONDS(20));
    assert_string_equal(f->alarms->str, "+deadlock +long_queue ");
    assert_true(client_page_has(f->url, "/metrics",
                                "lifeguard_alarm{name=\"web\",alarm=\"deadlock\"} 1\n"));

    lg_pool_shutdown_now(pool, NULL, NULL);
    g_ptr_array_remove(f->pools, pool);
    pass(f, 0);
    assert_string_equal(f->alarms->str, "+deadlock +long_queue -deadlock -long_queue ");
}

static void name_cannot_forge_a_log_line(void **state)
{
    struct fixture *f = *state;
    lg_pool *pool = add_pool(f, "a\nb\033[2J", (lg_pool_sizes){.threads = 1, .queue = 1});
    hold(f, pool, 2);
    start_monitor(f, (lg_monitor_options){0});
    assert_contains(f->log->str, "pool 'a b");
    assert_lacks(f->log->str, "\033");
}

static void block_in_callback(const lg_alarm *alarm, void *wait)
{
    if (alarm->raised) {
        block_out_of_sight(wait);
    }
}

static void discard_line(const char *line, void *context)
{
    (void)line;
    (void)context;
}

static void own_thread_checks_and_a_stuck_callback_spares_the_server(void **state)
{
    struct fixture *f = *state;
    static struct hidden_wait wait;
    sem_init(&wait.started, 0, 0);
    sem_init(&wait.release, 0, 0);
    const lg_monitor_options options = {.address = "0",
                                        .interval_ns = LG_MS(1),
                                        .on_alarm = block_in_callback,
                                        .log = discard_line,
                                        .context = &wait};
    assert_int_equal(lg_monitor_create(&options, &f->monitor, NULL), LG_OK);
    hold(f, add_pool(f, "web", (lg_pool_sizes){.threads = 1, .queue = 1}), 2);

    sem_wait(&wait.started);
    bool answered = client_page_has(lg_monitor_url(f->monitor), "/metrics", "queue_full");
    sem_post(&wait.release);
    assert_true(answered);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(healthy_and_idle_pools_are_silent),
        fixture_test(queue_that_flaps_at_its_limit_is_one_episode),
        fixture_test(rejections_sound_once_until_they_stop),
        fixture_test(long_wait_and_long_task_name_the_task),
        fixture_test(blocking_out_of_sight_is_only_a_suspicion),
        fixture_test(deadlock_is_not_also_a_suspicion),
        fixture_test(name_cannot_forge_a_log_line),
        fixture_test(own_thread_checks_and_a_stuck_callback_spares_the_server),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
