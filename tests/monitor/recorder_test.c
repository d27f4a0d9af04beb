/* The trace recorder. */
#include "fixture.h"
#include "lifeguard/recorder.h"

#include "base/json_text.h"

#include <errno.h>
#include <stdatomic.h>

/* Counts the events of a phase whose name starts so. */
static size_t count(const json_t *trace, const char *phase, const char *name)
{
    size_t found = 0;
    size_t i = 0;
    const json_t *event = NULL;
    json_array_foreach (json_object_get(trace, "traceEvents"), i, event) {
        found += g_str_equal(json_get_text(event, "ph"), phase) &&
                 g_str_has_prefix(json_get_text(event, "name"), name);
    }
    return found;
}

/* Time never goes back, slices nest and end, and each arrow that lands has set off. */
static void assert_well_formed(const json_t *trace)
{
    long depths[256] = {0};
    g_autoptr(GHashTable) flows = g_hash_table_new(NULL, NULL);
    double time = 0;
    size_t i = 0;
    const json_t *event = NULL;
    json_array_foreach (json_object_get(trace, "traceEvents"), i, event) {
        char phase = json_get_text(event, "ph")[0];
        void *id = GINT_TO_POINTER(json_get_count(event, "id"));
        assert_in_range(json_get_count(event, "tid"), 1, G_N_ELEMENTS(depths) - 1);
        long *depth = &depths[json_get_count(event, "tid")];
        *depth += (phase == 'B' || phase == 'b') - (phase == 'E' || phase == 'e');
        assert_true(*depth >= 0);
        assert_true(json_number_value(json_object_get(event, "ts")) >= time);
        time = json_number_value(json_object_get(event, "ts"));
        assert_true(phase != 's' || g_hash_table_add(flows, id));
        assert_true(phase != 'f' || (g_hash_table_remove(flows, id) && *depth > 0));
    }
    for (size_t tid = 0; tid < G_N_ELEMENTS(depths); tid++) {
        assert_int_equal(depths[tid], 0);
    }
}

static json_t *write_trace(const struct fixture *f, lg_recorder *recorder)
{
    g_autofree char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    assert_int_equal(lg_recorder_write(recorder, lg_clock_now(f->clock), stream), LG_OK);
    fclose(stream);
    json_t *trace = json_loads(text, 0, NULL);
    assert_non_null(trace);
    assert_well_formed(trace);
    return trace;
}

static lg_pool *add_recorded_pool(struct fixture *f, lg_pool_options options, size_t max_steps,
                                  lg_recorder **recorder)
{
    assert_int_equal(lg_recorder_create(max_steps, recorder), LG_OK);
    options.observer = lg_recorder_observer(*recorder);
    options.on_deadlock = LG_ON_DEADLOCK_REPORT;
    return add_pool_with(f, options);
}

static void finish(struct fixture *f, lg_pool *pool, lg_recorder *recorder)
{
    lg_pool_shutdown_now(pool, NULL, NULL);
    g_ptr_array_remove(f->pools, pool);
    lg_recorder_destroy(recorder);
}

static void frozen_pool_shows_its_waits_up_to_now(void **state)
{
    struct fixture *f = *state;
    lg_recorder *recorder = NULL;
    lg_pool *pool = add_recorded_pool(
        f, (lg_pool_options){.name = "a\"b\xff", .sizes = {.threads = 2}}, 0, &recorder);
    freeze(f, pool);
    lg_clock_advance(f->clock, LG_SECONDS(3));
    json_auto_t *trace = write_trace(f, recorder);

    assert_int_equal(count(trace, "X", "submit handle #"), 2);
    assert_int_equal(count(trace, "X", "submit fetch"), 2);
    assert_int_equal(count(trace, "B", "handle #"), 2);
    assert_int_equal(count(trace, "B", "fetch"), 0);
    assert_int_equal(count(trace, "s", ""), 4);
    assert_int_equal(count(trace, "f", ""), 2);
    const json_t *events = json_object_get(trace, "traceEvents");
    const json_t *last = json_array_get(events, json_array_size(events) - 1);
    assert_int_equal(json_number_value(json_object_get(last, "ts")), 3000000);

    lg_pool_shutdown_now(pool, NULL, NULL);
    assert_int_equal(lg_pool_shutdown(pool, LG_FOREVER), LG_OK);
    json_auto_t *after = write_trace(f, recorder);
    assert_int_equal(count(after, "B", "waits for fetch"), 2);
    assert_int_equal(count(after, "i", "fetch never ran"), 2);
    finish(f, pool, recorder);
}

static void virtual_thread_leaves_its_carrier_and_comes_back(void **state)
{
    struct fixture *f = *state;
    lg_recorder *recorder = NULL;
    const lg_pool_options options = {
        .name = "virtual", .sizes = {.threads = 2}, .on_wait = LG_ON_WAIT_SUSPEND};
    lg_pool *pool = add_recorded_pool(f, options, 0, &recorder);
    hold(f, pool, 10);
    open_gate(f);
    json_auto_t *trace = write_trace(f, recorder);
    assert_int_equal(count(trace, "b", "suspended"), 10);
    assert_int_equal(count(trace, "B", "held"), 20);
    finish(f, pool, recorder);
}

static lg_result nap(void *arg)
{
    (void)arg;
    static atomic_int naps;
    return lg_error(lg_sleep(LG_SECONDS(100 - naps++)));
}

static lg_result call_nap(void *arg)
{
    const lg_task task = {.run = nap, .arg = arg, .site = LG_SITE("nap")};
    return lg_error(lg_task_call(&task, NULL));
}

/* A called task has no id, and these wake in the opposite order to that in which they slept. */
static void like_waits_inside_calls_leave_no_slice_open(void **state)
{
    struct fixture *f = *state;
    lg_recorder *recorder = NULL;
    const lg_pool_options options = {.sizes.threads = 1, .on_wait = LG_ON_WAIT_SUSPEND};
    lg_pool *pool = add_recorded_pool(f, options, 0, &recorder);
    for (int i = 0; i < 4; i++) {
        assert_int_equal(lg_submit(pool, call_nap, NULL, NULL), LG_OK);
    }
    settle(pool);
    lg_clock_advance(f->clock, LG_SECONDS(100));
    assert_int_equal(lg_pool_shutdown(pool, LG_FOREVER), LG_OK);
    json_auto_t *trace = write_trace(f, recorder);
    finish(f, pool, recorder);

    g_autofree char *text = json_dumps(trace, 0);
    assert_int_equal(count(trace, "B", "call_nap"), 8);
    assert_lacks(text, "had not ended");
}

static void full_recorder_keeps_the_latest_steps(void **state)
{
    struct fixture *f = *state;
    for (size_t max_steps = 1; max_steps < 16; max_steps++) {
        lg_recorder *recorder = NULL;
        lg_pool *pool = add_recorded_pool(
            f, (lg_pool_options){.name = "web", .sizes = {.threads = 3}}, max_steps, &recorder);
        hold(f, pool, 3);
        open_gate(f);
        assert_int_equal(lg_pool_shutdown(pool, LG_FOREVER), LG_OK);
        json_auto_t *trace = write_trace(f, recorder);
        assert_int_equal(lg_recorder_dropped(recorder), 15 - max_steps);
        assert_int_equal(json_get_count(json_object_get(trace, "otherData"), "dropped_steps"),
                         15 - max_steps);
        finish(f, pool, recorder);
    }
}

static void full_disk_and_impossible_size_are_statuses(void **state)
{
    struct fixture *f = *state;
    lg_recorder *recorder = NULL;
    assert_int_equal(lg_recorder_create(SIZE_MAX, &recorder), LG_NO_MEMORY);
    assert_int_equal(lg_recorder_create(1, &recorder), LG_OK);
    json_auto_t *empty = write_trace(f, recorder);
    assert_int_equal(count(empty, "B", ""), 0);
    FILE *full = fopen("/dev/full", "we");
    assert_int_equal(lg_recorder_write(recorder, 0, full), LG_FAILED);
    assert_int_equal(errno, ENOSPC);
    fclose(full);
    lg_recorder_destroy(recorder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(frozen_pool_shows_its_waits_up_to_now),
        fixture_test(virtual_thread_leaves_its_carrier_and_comes_back),
        fixture_test(like_waits_inside_calls_leave_no_slice_open),
        fixture_test(full_recorder_keeps_the_latest_steps),
        fixture_test(full_disk_and_impossible_size_are_statuses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
