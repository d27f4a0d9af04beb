/* What the pool's tests share. */
#include "fixture.h"

#include <stdio.h>
#include <stdlib.h>

struct fixture fx;

static void record_event(const lg_event *event, void *context)
{
    (void)context;
    pthread_mutex_lock(&fx.lock);
    fx.events[event->kind]++;
    snprintf(fx.texts[event->kind], sizeof fx.texts[0], "%s", event->text);
    if (event->deadlock != NULL) {
        fx.report = *event->deadlock;
    }
    pthread_mutex_unlock(&fx.lock);
}

int fixture_set_up(void **state)
{
    (void)state;
    fx = (struct fixture){.lock = PTHREAD_MUTEX_INITIALIZER};
    sem_init(&fx.arrivals, 0, 0);
    sem_init(&fx.gate, 0, 0);
    fx.previous_handler = lg_events_set_handler((lg_event_handler){record_event, NULL});
    return lg_clock_create(&fx.clock) == LG_OK ? 0 : -1;
}

int fixture_tear_down(void **state)
{
    (void)state;
    open_gate_for(MOST_TRACKED);
    for (size_t i = 0; i < fx.pool_count; i++) {
        lg_pool_shutdown_now(fx.pools[i], NULL, NULL);
    }
    for (size_t i = 0; i < fx.pool_count; i++) {
        assert_ok(lg_pool_shutdown(fx.pools[i], PATIENCE));
    }
    for (size_t i = 0; i < fx.pool_count; i++) {
        lg_pool_destroy(fx.pools[i]);
    }
    for (size_t i = 0; i < fx.permits_count; i++) {
        lg_permits_destroy(fx.all_permits[i]);
    }
    for (size_t i = 0; i < fx.future_count; i++) {
        lg_future_release(fx.futures[i]);
    }
    lg_clock_destroy(fx.clock);
    lg_events_set_handler(fx.previous_handler);
    return 0;
}

lg_pool *make_pool(lg_pool_options options)
{
    assert_true(fx.pool_count < COUNT_OF(fx.pools));
    assert_ok(lg_pool_create(&options, &fx.pools[fx.pool_count]));
    if (fx.pool_count == 0) {
        fx.pool = fx.pools[0];
    }
    return fx.pools[fx.pool_count++];
}

lg_permits *make_permits(const char *name, size_t size)
{
    lg_permits_options options = {.name = name, .size = size};
    assert_ok(lg_permits_create(&options, &fx.all_permits[fx.permits_count]));
    if (fx.permits_count == 0) {
        fx.permits = fx.all_permits[0];
    }
    return fx.all_permits[fx.permits_count++];
}

lg_future *track(lg_future *future)
{
    pthread_mutex_lock(&fx.lock);
    if (fx.future_count == MOST_TRACKED) {
        abort();
    }
    fx.futures[fx.future_count++] = future;
    pthread_mutex_unlock(&fx.lock);
    return future;
}

lg_future *submit_task(lg_pool *pool, lg_task task)
{
    lg_future *future = NULL;
    return lg_pool_submit(pool, &task, &future) == LG_OK ? track(future) : NULL;
}

lg_future *schedule(lg_pool *pool, lg_task_fn run, void *arg, lg_schedule when)
{
    lg_future *future = NULL;
    lg_task task = {.run = run, .arg = arg, .site = LG_SITE("scheduled")};
    return lg_pool_schedule(pool, &task, &when, &future) == LG_OK ? track(future) : NULL;
}

lg_future *make_promise(void)
{
    lg_future *promise = NULL;
    return lg_promise_create(NULL, &promise) == LG_OK ? track(promise) : NULL;
}

void log_value(int64_t value)
{
    pthread_mutex_lock(&fx.lock);
    if (fx.log_length < MOST_TRACKED) {
        fx.log[fx.log_length++] = value;
    }
    pthread_mutex_unlock(&fx.lock);
}

void assert_log_is(const int64_t *expected, size_t count)
{
    assert_int_equal(fx.log_length, count);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(fx.log[i], expected[i]);
    }
}

void *number(intptr_t value)
{
    return (void *)value;
}

lg_result status_value(lg_status status)
{
    return lg_value(number(status));
}

lg_result do_nothing(void *arg)
{
    return lg_value(arg);
}

lg_result log_argument(void *arg)
{
    log_value((intptr_t)arg);
    return lg_value(arg);
}

lg_result fail_with_argument(void *arg)
{
    return lg_error((int)(intptr_t)arg);
}

lg_result log_then_stop_at_gate(void *arg)
{
    log_value((intptr_t)arg);
    stop_at_gate();
    return lg_value(arg);
}

lg_result wait_for_argument(void *future)
{
    return status_value(lg_future_wait(future, LG_FOREVER));
}

void log_clean_up(void *arg)
{
    log_value(-(intptr_t)arg);
}

void stop_at_gate(void)
{
    sem_post(&fx.arrivals);
    sem_wait(&fx.gate);
}

void await_arrivals(int count)
{
    for (int i = 0; i < count; i++) {
        sem_wait(&fx.arrivals);
    }
}

void open_gate_for(int count)
{
    for (int i = 0; i < count; i++) {
        sem_post(&fx.gate);
    }
}

static lg_result hold_thread(void *arg)
{
    stop_at_gate();
    return lg_value(arg);
}

void hold_threads(lg_pool *pool, int count)
{
    for (int i = 0; i < count; i++) {
        assert_non_null(submit(pool, hold_thread, NULL));
    }
    await_arrivals(count);
}

/* One pool can stir another, so this goes on until a round sees no change. */
void settle(void)
{
    uint64_t before = UINT64_MAX;
    for (;;) {
        uint64_t marks = 0;
        for (size_t i = 0; i < fx.pool_count; i++) {
            marks += lg_pool_settle(fx.pools[i], 0) == LG_OK ? 0 : 1;
            assert_ok(lg_pool_settle(fx.pools[i], PATIENCE));
            lg_pool_stats stats = stats_of(fx.pools[i]);
            marks += 16 * (stats.completed + (uint64_t)stats.waiting + stats.suspended);
        }
        if (marks == before && marks % 16 == 0) {
            return;
        }
        before = marks;
    }
}

lg_pool_stats stats_of(lg_pool *pool)
{
    lg_pool_stats stats;
    lg_pool_get_stats(pool, &stats);
    return stats;
}

lg_permits_stats permits_stats_of(lg_permits *permits)
{
    lg_permits_stats stats;
    lg_permits_get_stats(permits, &stats);
    return stats;
}

size_t event_count(lg_event_kind kind)
{
    pthread_mutex_lock(&fx.lock);
    size_t count = fx.events[kind];
    pthread_mutex_unlock(&fx.lock);
    return count;
}

intptr_t value_of(lg_future *future)
{
    assert_non_null(future);
    assert_ok(lg_future_wait(future, PATIENCE));
    return (intptr_t)lg_future_result(future).value;
}

void assert_frozen_by(lg_cause cause)
{
    settle();
    lg_deadlock report;
    assert_true(lg_deadlock_find(&report));
    assert_string_equal(lg_cause_text(lg_deadlock_cause(&report)), lg_cause_text(cause));
    /* A thread counts as parked just before it has delivered its report. */
    while (event_count(LG_EVENT_DEADLOCK) == 0) {
        sched_yield();
    }
    assert_int_equal(event_count(LG_EVENT_DEADLOCK), 1);
}

void assert_no_report(void)
{
    assert_false(lg_deadlock_find(NULL));
    assert_int_equal(event_count(LG_EVENT_DEADLOCK), 0);
}
