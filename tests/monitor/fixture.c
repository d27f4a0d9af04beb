/* Real pools and a real monitor, on a manual clock. */
#include "fixture.h"
#include "support/scratch.h"

static void ignore_event(const lg_event *event, void *context)
{
    (void)event;
    (void)context;
}

int fixture_set_up(void **state)
{
    lg_events_set_handler((lg_event_handler){.handle = ignore_event});
    struct fixture *f = g_new0(struct fixture, 1);
    assert_int_equal(lg_clock_create(&f->clock), LG_OK);
    assert_int_equal(lg_promise_create(LG_SITE("gate"), &f->gate), LG_OK);
    f->pools = g_ptr_array_new_with_free_func((GDestroyNotify)lg_pool_destroy);
    f->log = g_string_new(NULL);
    f->alarms = g_string_new(NULL);
    f->folder = scratch_folder();
    *state = f;
    return 0;
}

int fixture_tear_down(void **state)
{
    struct fixture *f = *state;
    lg_monitor_destroy(f->monitor);
    for (size_t i = 0; i < f->pools->len; i++) {
        lg_pool_shutdown_now(f->pools->pdata[i], NULL, NULL);
    }
    g_ptr_array_unref(f->pools);
    lg_future_release(f->gate);
    lg_clock_destroy(f->clock);
    g_string_free(f->log, TRUE);
    g_string_free(f->alarms, TRUE);
    g_free(f);
    return 0;
}

lg_pool *add_pool_with(struct fixture *f, lg_pool_options options)
{
    options.clock = f->clock;
    lg_pool *pool = NULL;
    assert_int_equal(lg_pool_create(&options, &pool), LG_OK);
    g_ptr_array_add(f->pools, pool);
    return pool;
}

lg_pool *add_pool(struct fixture *f, const char *name, lg_pool_sizes sizes)
{
    return add_pool_with(
        f, (lg_pool_options){.name = name, .sizes = sizes, .on_deadlock = LG_ON_DEADLOCK_REPORT});
}

static void keep_line(const char *line, void *context)
{
    struct fixture *f = context;
    g_string_append_printf(f->log, "%s\n", line);
}

static void keep_alarm(const lg_alarm *alarm, void *context)
{
    struct fixture *f = context;
    g_string_append_printf(f->alarms, "%c%s ", alarm->raised ? '+' : '-',
                           lg_alarm_name(alarm->kind));
}

void start_monitor(struct fixture *f, lg_monitor_options options)
{
    options.address = options.address != NULL ? options.address : "0";
    options.clock = f->clock;
    options.log = keep_line;
    options.on_alarm = keep_alarm;
    options.context = f;
    lg_monitor_error error;
    if (lg_monitor_create(&options, &f->monitor, &error) != LG_OK) {
        fail_msg("%s", error.text);
    }
    f->url = lg_monitor_url(f->monitor);
}

void settle(lg_pool *pool)
{
    assert_int_equal(lg_pool_settle(pool, LG_SECONDS(60)), LG_OK);
}

static lg_result held(void *gate)
{
    return lg_error(lg_future_wait(gate, LG_FOREVER));
}

static void release_gate(void *gate)
{
    lg_future_release(gate);
}

void hold(struct fixture *f, lg_pool *pool, int count)
{
    for (int i = 0; i < count; i++) {
        const lg_task task = {held, lg_future_retain(f->gate), LG_SITE("held"),
                              .cleanup = release_gate};
        assert_int_equal(lg_pool_submit(pool, &task, NULL), LG_OK);
        settle(pool);
    }
}

void open_gate(struct fixture *f)
{
    assert_int_equal(lg_promise_complete(f->gate, lg_value(NULL)), LG_OK);
    for (size_t i = 0; i < f->pools->len; i++) {
        settle(f->pools->pdata[i]);
    }
    lg_future_release(f->gate);
    assert_int_equal(lg_promise_create(LG_SITE("gate"), &f->gate), LG_OK);
}

static lg_result fetch(void *arg)
{
    return lg_value(arg);
}

static lg_result handle(void *gate)
{
    lg_pool *pool = NULL;
    lg_thread_number(&pool);
    lg_future *child = NULL;
    lg_status status = lg_future_wait(gate, LG_FOREVER);
    if (status == LG_OK) {
        status = lg_submit(pool, fetch, NULL, &child);
    }
    if (status == LG_OK) {
        status = lg_future_wait(child, LG_FOREVER);
    }
    lg_future_release(child);
    return lg_error(status);
}

void starve(struct fixture *f, lg_pool *pool)
{
    for (int32_t i = 1; i <= stats_of(pool).sizes.threads; i++) {
        const lg_task task = {handle, lg_future_retain(f->gate), LG_SITE("handle"),
                              .cleanup = release_gate, .number = (uint32_t)i};
        assert_int_equal(lg_pool_submit(pool, &task, NULL), LG_OK);
    }
    settle(pool);
    open_gate(f);
}

void freeze(struct fixture *f, lg_pool *pool)
{
    starve(f, pool);
    assert_eventually(lg_deadlock_find(NULL));
}

void pass(struct fixture *f, int64_t duration_ns)
{
    lg_clock_advance(f->clock, duration_ns);
    lg_monitor_poll(f->monitor);
}

lg_pool_stats stats_of(lg_pool *pool)
{
    lg_pool_stats stats;
    lg_pool_get_stats(pool, &stats);
    return stats;
}
