/* Warnings of deadlocks that have not happened yet. */
#include "fixture.h"

static lg_result fetch(void *arg)
{
    return lg_value(arg);
}

static lg_result handle(void *pool)
{
    return status_value(lg_future_wait(submit(pool, fetch, NULL), LG_FOREVER));
}

static lg_pool *make_named(const char *name, lg_pool_options options)
{
    options.name = name;
    options.sizes.threads = 5;
    return make_pool(options);
}

POOL_TEST(one_request_shows_a_wait_on_the_own_pool_once)
{
    make_named("shared", (lg_pool_options){0});
    for (int i = 0; i < 3; i++) {
        assert_ok(value_of(submit(fx.pool, handle, fx.pool)));
    }
    assert_int_equal(event_count(LG_EVENT_HAZARD), 1);
    assert_int_equal(stats_of(fx.pool).hazards, 1);
    assert_contains(fx.texts[LG_EVENT_HAZARD], "handle (");
    assert_contains(fx.texts[LG_EVENT_HAZARD],
                    "hazards_test.c:11) waits for fetch in its own pool shared; "
                    "5 at once can freeze it");
}

POOL_TEST(pool_for_each_stage_has_none_until_the_waits_form_a_ring)
{
    lg_pool *east = make_named("east", (lg_pool_options){0});
    lg_pool *west = make_named("west", (lg_pool_options){0});
    assert_ok(value_of(submit(east, handle, west)));
    assert_int_equal(event_count(LG_EVENT_HAZARD), 0);
    assert_ok(value_of(submit(west, handle, east)));
    assert_int_equal(event_count(LG_EVENT_HAZARD), 1);
}

POOL_TEST(pools_that_cannot_starve_their_own_tasks_have_none)
{
    const lg_pool_options harmless[] = {
        {.on_wait = LG_ON_WAIT_HELP},
        {.on_wait = LG_ON_WAIT_SUSPEND},
        {.sizes.queue = LG_HAND_OFF},
        {.ignore_hazards = true},
    };
    for (size_t i = 0; i < COUNT_OF(harmless); i++) {
        lg_pool *pool = make_named("harmless", harmless[i]);
        assert_ok(value_of(submit(pool, handle, pool)));
    }
    assert_int_equal(event_count(LG_EVENT_HAZARD), 0);
}

/* Both waits are at one line, so the first must not excuse the second. */
static lg_result handle_now_then_later(void *pool)
{
    wait_for_argument(submit(pool, fetch, NULL));
    return wait_for_argument(schedule(pool, fetch, NULL, (lg_schedule){.delay_ns = 1}));
}

static lg_pool *make_hand_off(int32_t max_threads)
{
    return make_named("cached", (lg_pool_options){
                                    .sizes = {.max_threads = max_threads, .queue = LG_HAND_OFF},
                                });
}

POOL_TEST(hand_off_pool_can_starve_a_delayed_task)
{
    make_hand_off(8);
    assert_ok(value_of(submit(fx.pool, handle_now_then_later, fx.pool)));
    assert_int_equal(event_count(LG_EVENT_HAZARD), 1);
    assert_contains(fx.texts[LG_EVENT_HAZARD], "in its own pool cached; 8 at once can freeze");
}

static lg_result handle_by_continuation(void *pool)
{
    lg_future *promise = make_promise();
    lg_future *after = NULL;
    lg_status status = lg_future_then(promise, pool, &(lg_task){.run = fetch}, &after);
    lg_promise_complete(promise, lg_value(NULL));
    return status == LG_OK ? wait_for_argument(track(after)) : status_value(status);
}

POOL_TEST(hand_off_pool_can_starve_a_continuation_unless_it_grows_without_limit)
{
    lg_pool *unlimited = make_hand_off(LG_UNLIMITED);
    assert_ok(value_of(submit(unlimited, handle_by_continuation, unlimited)));
    assert_int_equal(event_count(LG_EVENT_HAZARD), 0);
    lg_pool *limited = make_hand_off(8);
    assert_ok(value_of(submit(limited, handle_by_continuation, limited)));
    assert_contains(fx.texts[LG_EVENT_HAZARD], "8 at once can freeze");
}

static lg_result use_permit(void *permits)
{
    lg_status status = lg_permits_acquire(permits, LG_FOREVER);
    lg_permits_release(permits);
    return status_value(status);
}

static lg_result use_permit_inside_another(void *inner)
{
    lg_status status = lg_permits_acquire(fx.permits, LG_FOREVER);
    use_permit(inner);
    lg_permits_release(fx.permits);
    return status_value(status);
}

POOL_TEST(second_permit_of_one_set)
{
    make_permits("db", 10);
    use_permit_inside_another(fx.permits);
    assert_contains(fx.texts[LG_EVENT_HAZARD], "of db while it holds one; 10 at once can freeze");
}

POOL_TEST(two_locks_in_both_orders)
{
    make_permits("a", 1);
    lg_permits *b = make_permits("b", 1);
    use_permit_inside_another(b);
    assert_int_equal(event_count(LG_EVENT_HAZARD), 0);
    assert_ok(lg_permits_acquire(b, LG_FOREVER));
    use_permit(fx.permits);
    assert_ok(lg_permits_release(b));
    assert_int_equal(event_count(LG_EVENT_HAZARD), 1);
}

static lg_result hold_permit_over_child(void *child_needs_one)
{
    lg_status status = lg_permits_acquire(fx.permits, LG_FOREVER);
    lg_future *child = child_needs_one != NULL ? submit(fx.pool, use_permit, fx.permits)
                                               : submit(fx.pool, fetch, NULL);
    status = status == LG_OK ? lg_future_wait(child, LG_FOREVER) : status;
    lg_permits_release(fx.permits);
    return status_value(status);
}

POOL_TEST(permit_held_over_a_child_matters_only_if_the_child_needs_one)
{
    make_named("carriers", (lg_pool_options){.on_wait = LG_ON_WAIT_SUSPEND});
    make_permits("db", 10);
    assert_ok(value_of(submit(fx.pool, hold_permit_over_child, NULL)));
    assert_int_equal(event_count(LG_EVENT_HAZARD), 0);
    assert_ok(value_of(submit(fx.pool, hold_permit_over_child, number(1))));
    assert_int_equal(event_count(LG_EVENT_HAZARD), 1);
}

static lg_result use_permit_pinned(void *permits)
{
    lg_thread_pin();
    lg_result result = use_permit(permits);
    lg_thread_unpin();
    return result;
}

POOL_TEST(lock_taken_both_pinned_and_not)
{
    make_named("carriers", (lg_pool_options){.on_wait = LG_ON_WAIT_SUSPEND});
    make_permits("lock", 1);
    assert_ok(value_of(submit(fx.pool, use_permit, fx.permits)));
    assert_int_equal(event_count(LG_EVENT_HAZARD), 0);
    assert_ok(value_of(submit(fx.pool, use_permit_pinned, fx.permits)));
    assert_int_equal(event_count(LG_EVENT_HAZARD), 1);
}

static lg_result hand_permit_to_own_pool(void *arg)
{
    lg_status status = lg_permits_acquire(fx.permits, LG_FOREVER);
    submit_task(fx.pool, (lg_task){.run = fetch, .arg = arg, .hand_over = fx.permits});
    return status_value(status);
}

POOL_TEST(permit_handed_to_the_pool_that_waits_for_it)
{
    make_named("db-threads", (lg_pool_options){0});
    make_permits("db", 10);
    assert_ok(value_of(submit(fx.pool, hand_permit_to_own_pool, NULL)));
    assert_contains(fx.texts[LG_EVENT_HAZARD], "hands a permit to task in pool db-threads");
}

static lg_result submit_to_own_pool(void *arg)
{
    return status_value(lg_submit(fx.pool, fetch, arg, NULL));
}

POOL_TEST(blocking_submit_to_the_own_pool_even_when_there_is_room)
{
    make_named("transfers", (lg_pool_options){.sizes.queue = 9, .when_full = LG_WHEN_FULL_BLOCK});
    assert_ok(value_of(submit(fx.pool, submit_to_own_pool, NULL)));
    assert_contains(fx.texts[LG_EVENT_HAZARD], "may block to submit fetch to its own pool");
}

static lg_result race_two(void *second_pool)
{
    lg_future *racers[] = {submit(fx.pool, fetch, NULL), submit(second_pool, fetch, NULL)};
    size_t first = 0;
    return status_value(lg_future_wait_any(racers, 2, LG_FOREVER, &first));
}

POOL_TEST(wait_for_the_first_is_one_only_if_all_are_in_the_own_pool)
{
    make_named("shared", (lg_pool_options){.on_wait = LG_ON_WAIT_HELP});
    assert_ok(value_of(submit(fx.pool, race_two, make_named("other", (lg_pool_options){0}))));
    assert_int_equal(event_count(LG_EVENT_HAZARD), 0);
    assert_ok(value_of(submit(fx.pool, race_two, fx.pool)));
    assert_int_equal(event_count(LG_EVENT_HAZARD), 1);
}

static lg_result hand_over_nothing(void *arg)
{
    (void)arg;
    return lg_value(submit_task(fx.pool, (lg_task){.run = fetch, .hand_over = fx.permits}));
}

POOL_TEST(hand_over_without_a_permit_is_none)
{
    make_named("shared", (lg_pool_options){0});
    make_permits("connections", 1);
    value_of(submit(fx.pool, use_permit, fx.permits));
    value_of(submit(fx.pool, hand_over_nothing, NULL));
    assert_int_equal(event_count(LG_EVENT_HAZARD), 0);
}

POOL_TEST(thousands_of_locks_hide_no_hazard)
{
    static lg_permits *many[4096];
    make_named("crowd", (lg_pool_options){0});
    for (size_t i = 0; i < COUNT_OF(many); i++) {
        assert_ok(lg_permits_create(&(lg_permits_options){.size = 1}, &many[i]));
        assert_ok(lg_submit(fx.pool, use_permit, many[i], NULL));
    }
    settle();
    value_of(submit(fx.pool, handle, fx.pool));
    for (size_t i = 0; i < COUNT_OF(many); i++) {
        lg_permits_destroy(many[i]);
    }
    assert_int_equal(event_count(LG_EVENT_HAZARD), 1);
}

POOL_TEST(permit_held_over_a_helped_child_that_needs_one)
{
    make_pool((lg_pool_options){.sizes.threads = 1, .on_wait = LG_ON_WAIT_HELP});
    make_permits("db", 10);
    assert_ok(value_of(submit(fx.pool, hold_permit_over_child, number(1))));
    assert_int_equal(event_count(LG_EVENT_HAZARD), 1);
}

POOL_TEST(one_place_warns_once_however_many_pools_it_meets)
{
    for (int i = 0; i < 3; i++) {
        lg_pool *pool = make_named("job", (lg_pool_options){0});
        assert_ok(value_of(submit(pool, handle, pool)));
        assert_int_equal(stats_of(pool).hazards, 1);
    }
    assert_int_equal(event_count(LG_EVENT_HAZARD), 1);
}

static lg_result wait_for_what_follows_a_child(void *arg)
{
    lg_future *child = submit(fx.pool, fetch, arg);
    lg_future *all = NULL;
    lg_future *next = NULL;
    lg_task task = {.run = fetch, .site = LG_SITE("next")};
    bool is_made = lg_future_all(&child, 1, &all) == LG_OK &&
                   lg_future_then(track(all), fx.pool, &task, &next) == LG_OK;
    return is_made ? wait_for_argument(track(next)) : lg_error(1);
}

POOL_TEST(helper_that_waits_for_a_continuation_needs_the_tasks_before_it)
{
    make_named("helpers", (lg_pool_options){.on_wait = LG_ON_WAIT_HELP});
    assert_ok(value_of(submit(fx.pool, wait_for_what_follows_a_child, NULL)));
    assert_int_equal(event_count(LG_EVENT_HAZARD), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(one_request_shows_a_wait_on_the_own_pool_once),
        pool_test(pool_for_each_stage_has_none_until_the_waits_form_a_ring),
        pool_test(pools_that_cannot_starve_their_own_tasks_have_none),
        pool_test(hand_off_pool_can_starve_a_delayed_task),
        pool_test(hand_off_pool_can_starve_a_continuation_unless_it_grows_without_limit),
        pool_test(second_permit_of_one_set),
        pool_test(two_locks_in_both_orders),
        pool_test(permit_held_over_a_child_matters_only_if_the_child_needs_one),
        pool_test(lock_taken_both_pinned_and_not),
        pool_test(permit_handed_to_the_pool_that_waits_for_it),
        pool_test(blocking_submit_to_the_own_pool_even_when_there_is_room),
        pool_test(wait_for_the_first_is_one_only_if_all_are_in_the_own_pool),
        pool_test(hand_over_without_a_permit_is_none),
        pool_test(thousands_of_locks_hide_no_hazard),
        pool_test(permit_held_over_a_helped_child_that_needs_one),
        pool_test(one_place_warns_once_however_many_pools_it_meets),
        pool_test(helper_that_waits_for_a_continuation_needs_the_tasks_before_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
