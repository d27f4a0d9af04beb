/* A playback's frames against the model and the real pools that they claim to show. */
#include "check/check.h"
#include "format/library.h"
#include "pages.h"
#include "report/playback.h"
#include "run/run.h"
#include "support/test.h"

#include <string.h>

static Scenario *parse(const char *text)
{
    Scenario *scenario = scenario_parse(text, strlen(text), "test", NULL, NULL);
    assert_non_null(scenario);
    return scenario;
}

static void assert_queue_shows(const json_t *playback, const json_t *line, const Model *model,
                               struct task_list list)
{
    assert_int_equal(int_at(line, "length"), list.length);
    TaskId id = list.first;
    for (size_t i = 0; i < json_array_size(json_at(line, "cards")); i++) {
        int card = (int)int_at(line, "cards.%zu", i);
        assert_int_equal(int_at(playback, "cards.%d.id", card), model->tasks[id].serial);
        id = model->tasks[id].next;
    }
}

static void assert_frame_shows(const json_t *playback, const json_t *frame, const Model *model)
{
    for (int i = 0; i < model->scenario->pool_count; i++) {
        const json_t *pool = json_at(frame, "pools.%d", i);
        assert_int_equal(int_at(pool, "threads"), model->pools[i].threads);
        assert_int_equal(int_at(pool, "busy"), model->pools[i].busy);
        assert_queue_shows(playback, json_at(pool, "queue"), model, model->pools[i].queue);
        assert_queue_shows(playback, json_at(pool, "door"), model, model->pools[i].offered);
        int taken = 0;
        for (size_t seat = 0; seat < json_array_size(json_at(pool, "seats")); seat++) {
            taken += json_array_size(json_at(pool, "seats.%zu", seat)) > 0;
        }
        assert_true(taken == model->pools[i].busy || model->pools[i].threads > 16);
    }
    for (int i = 0; i < model->scenario->permit_count; i++) {
        const struct permit_state *permit = &model->permits[i];
        assert_int_equal(int_at(frame, "permits.%d.lost", i), permit->lost);
        assert_int_equal(int_at(frame, "permits.%d.waiting", i), permit->waiters.length);
        assert_int_equal(int_at(frame, "permits.%d.held", i),
                         model->scenario->permits[i].size - permit->free - permit->lost);
    }
    assert_int_equal(int_at(frame, "ended") + int_at(frame, "failed"),
                     model->made - (uint64_t)model->unfinished);
}

static GArray *walk_at_random(const Scenario *scenario, Freedoms freedoms, GRand *random,
                              guint most)
{
    GArray *schedule = g_array_new(FALSE, FALSE, sizeof(struct move));
    g_autoptr(GArray) moves = g_array_new(FALSE, FALSE, sizeof(struct move));
    g_autoptr(Model) model = model_create_with(scenario, freedoms);
    for (model_list_moves(model, moves); moves->len > 0 && schedule->len < most;
         model_list_moves(model, moves)) {
        struct move move = g_array_index(moves, struct move, g_rand_int(random) % moves->len);
        g_array_append_val(schedule, move);
        model_apply(model, move);
    }
    return schedule;
}

static json_t *playback_of(const Scenario *scenario, const GArray *schedule, Freedoms freedoms)
{
    g_autoptr(Playback) playback = playback_create(scenario, PLAYBACK_SCHEDULE);
    playback_hear_schedule(playback, schedule, freedoms);
    return playback_finish(playback, "unknown");
}

static void assert_playback_shows(const json_t *playback, const Scenario *scenario,
                                  const GArray *schedule, Freedoms freedoms)
{
    g_autoptr(Model) model = model_create_with(scenario, freedoms);
    guint applied = 0;
    for (size_t i = 0; i < json_array_size(json_at(playback, "frames")); i++) {
        const json_t *frame = json_at(playback, "frames.%zu", i);
        assert_true(i == 0 || int_at(frame, "moment") > applied);
        for (guint moment = (guint)int_at(frame, "moment"); applied < moment; applied++) {
            model_apply(model, g_array_index(schedule, struct move, applied));
        }
        assert_frame_shows(playback, frame, model);
    }
    assert_int_equal(applied, schedule->len);
    assert_int_equal(json_at(playback, "frames.-1.freeze") != NULL,
                     model_verdict(model) != VERDICT_SAFE);
}

static void frames_match_the_model_on_random_designs(void **state)
{
    (void)state;
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(SOURCE_DIR "/tests/data/generated.jsonl", &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(g_strstrip(text), "\n", -1);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (guint i = 0; i < g_strv_length(lines); i += test_is_sanitized() ? 4 : 1) {
        g_autoptr(Scenario) scenario = parse(lines[i]);
        for (Freedoms freedoms = FREEDOMS_NONE; freedoms <= FREEDOMS_ALL;
             freedoms += FREEDOMS_ALL) {
            g_autoptr(GArray) schedule = walk_at_random(scenario, freedoms, random, 60);
            json_auto_t *playback = playback_of(scenario, schedule, freedoms);
            assert_int_equal(json_array_size(json_at(playback, "frames")), schedule->len + 1);
            assert_playback_shows(playback, scenario, schedule, freedoms);
        }
    }
}

static void a_long_schedule_is_folded_but_its_freeze_is_not(void **state)
{
    (void)state;
    g_autoptr(Scenario) scenario = parse(
        "pools: {p: {threads: 5000}}\n"
        "stages: {a: {pool: p, steps: [submit: b, wait: b]}, b: {pool: p, steps: [sleep: 1s]}}\n"
        "load: [{stage: a, requests: 5000}]");
    g_autoptr(CheckResult) result = check_scenario(scenario, NULL);
    json_auto_t *playback = playback_of(scenario, result->schedule, FREEDOMS_NONE);

    assert_playback_shows(playback, scenario, result->schedule, FREEDOMS_NONE);
    assert_in_range(json_array_size(json_at(playback, "frames")), 500, 2000);
    assert_int_equal(int_at(playback, "frames.-200.moment"), result->schedule->len - 199);
    assert_int_equal(int_at(playback, "frames.-1.pools.0.blocked"), 5000);
    assert_int_equal(json_array_size(json_at(playback, "frames.-1.pools.0.seats")), 16);
}

static void samples_match_the_model_though_the_moves_between_are_not_drawn(void **state)
{
    (void)state;
    g_autoptr(Scenario) scenario =
        parse("pools: {v: {threads: 2, on_wait: suspend}, h: {threads: 2, on_wait: help},\n"
              "        full: {threads: 1, max_threads: 3, queue: 1, when_full: block}}\n"
              "permits: {db: 3}\n"
              "stages:\n"
              "  a: {pool: v, steps: [call: b, acquire: db, submit: c, submit: e, wait: c]}\n"
              "  b: {steps: [{sleep: 1ms, count: 4}, {submit: e, after: 1ms}]}\n"
              "  c: {pool: h, steps: [submit: d, wait: d]}\n"
              "  d: {pool: h, steps: [sleep: 1ms]}\n"
              "  e: {pool: full, steps: [sleep: 1ms]}\n"
              "load: [{stage: a, requests: 9999, at_once: 12}]");
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GArray) schedule = walk_at_random(scenario, FREEDOMS_NONE, random, 40000);
    json_auto_t *playback = playback_of(scenario, schedule, FREEDOMS_NONE);
    assert_int_equal(schedule->len, 40000);
    assert_in_range(json_array_size(json_at(playback, "frames")), 500, 2000);
    assert_playback_shows(playback, scenario, schedule, FREEDOMS_NONE);
}

static json_t *playback_of_run(const Scenario *scenario, const GArray *schedule)
{
    g_autoptr(Playback) playback = playback_create(scenario, PLAYBACK_RUN);
    struct run_options options = run_options_default();
    options.schedule = schedule;
    options.listener = playback_listen(playback, options.listener);
    g_autoptr(Run) run = run_create(scenario, &options, NULL);
    assert_non_null(run);
    while (!run_advance(run, LG_MS(100))) {
    }
    g_autoptr(RunResult) result = run_conclude(run, NULL);
    assert_non_null(result);
    return playback_finish(playback, run_verdict_name(result->verdict));
}

static void assert_same_figures(const json_t *a, const json_t *b)
{
    for (size_t i = 0; i < json_array_size(json_at(a, "pools")); i++) {
        static const char *const keys[] = {"busy", "blocked", "queue.length", "door.length"};
        for (size_t k = 0; k < G_N_ELEMENTS(keys); k++) {
            assert_int_equal(int_at(a, "pools.%zu.%s", i, keys[k]),
                             int_at(b, "pools.%zu.%s", i, keys[k]));
        }
    }
    assert_true(json_equal(json_at(a, "permits"), json_at(b, "permits")));
    assert_int_equal(int_at(a, "own.length"), int_at(b, "own.length"));
    assert_int_equal(int_at(a, "suspended.length"), int_at(b, "suspended.length"));
    assert_string_equal(text_at(a, "freeze.cause"), text_at(b, "freeze.cause"));
}

static void real_threads_and_the_model_freeze_into_one_picture(void **state)
{
    (void)state;
    g_auto(GStrv) names = library_names();
    int compared = 0;
    for (size_t i = 0; names[i] != NULL; i++) {
        g_autoptr(Scenario) scenario = parse(library_text(names[i], NULL));
        if (scenario->expect != VERDICT_DEADLOCK) {
            continue;
        }
        print_message("%s\n", names[i]);
        g_autoptr(CheckResult) result =
            check_scenario(scenario, &(struct check_options){.own_pool_only = true});
        json_auto_t *modelled = playback_of(scenario, result->schedule, FREEDOMS_NONE);
        json_auto_t *real = playback_of_run(scenario, result->schedule);
        assert_non_null(json_at(real, "frames.-1.freeze"));
        assert_same_figures(json_at(real, "frames.-1"), json_at(modelled, "frames.-1"));
        compared++;
    }
    assert_true(compared >= 10);
}

static void a_run_that_finishes_leaves_nothing_on_the_board(void **state)
{
    (void)state;
    g_autoptr(Scenario) scenario = parse(
        "pools: {v: {threads: 2, on_wait: suspend}, h: {threads: 2, on_wait: help},\n"
        "        full: {threads: 1, queue: 1, when_full: block}}\n"
        "permits: {db: 2}\n"
        "stages:\n"
        "  a: {pool: v, steps: [call: b, acquire: db, {submit: c, hand_over: db}, submit: e]}\n"
        "  b: {steps: [sleep: 100us, {submit: e, after: 100us}]}\n"
        "  c: {pool: h, steps: [submit: d, wait: d]}\n"
        "  d: {pool: h, steps: [sleep: 100us]}\n"
        "  e: {pool: full, steps: [sleep: 100us]}\n"
        "load: [{stage: a, requests: 20}, {stage: e, requests: 10}]");
    json_auto_t *playback = playback_of_run(scenario, NULL);
    g_autoptr(Model) empty = model_create(scenario);
    empty->made = 20 * 6 + 10;
    assert_string_equal(text_at(playback, "outcome"), "finished");
    assert_frame_shows(playback, json_at(playback, "frames.-1"), empty);
    assert_int_equal(int_at(playback, "frames.-1.suspended.length"), 0);
    assert_int_equal(int_at(playback, "frames.-1.delayed.length"), 0);
}

static void a_suspended_task_is_shown_to_get_its_permit_at_once(void **state)
{
    (void)state;
    g_autoptr(Scenario) scenario = parse(
        "pools: {v: {threads: 3, on_wait: suspend}}\n"
        "permits: {db: 2}\n"
        "stages: {a: {pool: v, steps: [acquire: db, sleep: 1ms, release: db, compute: 100us]}}\n"
        "load: [{stage: a, requests: 25}]");
    json_auto_t *playback = playback_of_run(scenario, NULL);
    json_int_t most_waiting = 0;
    for (size_t i = 0; i < json_array_size(json_at(playback, "frames")); i++) {
        const json_t *permit = json_at(playback, "frames.%zu.permits.0", i);
        assert_in_range(int_at(permit, "held"), int_at(permit, "waiting") > 0 ? 2 : 0, 2);
        most_waiting = MAX(most_waiting, int_at(permit, "waiting"));
    }
    assert_true(most_waiting > 0);
    assert_int_equal(int_at(playback, "frames.-1.permits.0.held"), 0);
}

/* Tells the playback that `task`, a request for the first stage, does something on that thread. */
static void tell(Playback *playback, const Scenario *scenario, uint32_t task,
                 struct run_event event)
{
    struct run_listener listener = playback_listen(playback, (struct run_listener){0});
    event.task = event.request = event.thread = task;
    event.stage = &scenario->stages[0];
    event.pool = scenario->pools[0].name;
    listener.hear(&event, listener.context);
}

static void start_and_wait(Playback *playback, const Scenario *scenario, uint32_t task,
                           const lg_wait_info *wait)
{
    tell(playback, scenario, task, (struct run_event){.kind = RUN_EVENT_SUBMIT});
    tell(playback, scenario, task, (struct run_event){.kind = RUN_EVENT_START});
    tell(playback, scenario, task, (struct run_event){.kind = RUN_EVENT_WAIT, .wait = wait});
}

static void a_stall_that_is_heard_late_is_marked_where_it_stood(void **state)
{
    (void)state;
    g_autoptr(Scenario) scenario = parse(library_text("timed-wait", NULL));
    g_autoptr(Playback) playback = playback_create(scenario, PLAYBACK_RUN);
    g_autofree lg_deadlock *report = g_new0(lg_deadlock, 1);
    report->remedy = LG_REMEDY_TIMEOUT;
    for (uint32_t task = 1; task <= 5; task++) {
        const lg_wait_info wait = {.thread = task,
                                   .timed = true,
                                   .need = LG_NEED_STARTED_TASK,
                                   .target.label = "fetch",
                                   .count = 1};
        start_and_wait(playback, scenario, task, &wait);
        lg_deadlock_add(report, &wait);
    }
    tell(playback, scenario, 2, (struct run_event){.kind = RUN_EVENT_RESUME});
    tell(playback, scenario, 3, (struct run_event){.kind = RUN_EVENT_RESUME});
    tell(playback, scenario, 0, (struct run_event){.kind = RUN_EVENT_STALL, .report = report});

    json_auto_t *json = playback_finish(playback, "stall");
    assert_string_equal(text_at(json, "frames.15.freeze.verdict"), "stall");
    assert_int_equal(int_at(json, "frames.15.pools.0.blocked"), 5);
}

static void a_permit_shown_with_the_wrong_waiter_moves_to_the_right_one(void **state)
{
    (void)state;
    g_autoptr(Scenario) scenario = parse("pools: {v: {threads: 2, on_wait: suspend}}\n"
                                         "permits: {db: 1}\n"
                                         "stages: {a: {pool: v, steps: [acquire: db]}}\n"
                                         "load: [{stage: a, requests: 2}]");
    g_autoptr(Playback) playback = playback_create(scenario, PLAYBACK_RUN);
    const lg_wait_info wait = {.need = LG_NEED_PERMIT, .resource = "db"};
    start_and_wait(playback, scenario, 1, &wait);
    start_and_wait(playback, scenario, 2, &wait);
    tell(playback, scenario, 2, (struct run_event){.kind = RUN_EVENT_RESUME});
    tell(playback, scenario, 2, (struct run_event){.kind = RUN_EVENT_PERMIT, .change = 1});

    json_auto_t *json = playback_finish(playback, "finished");
    assert_int_equal(int_at(json, "frames.-2.pools.0.queue.length"), 1);
    assert_int_equal(int_at(json, "frames.-1.pools.0.queue.length"), 0);
    assert_int_equal(int_at(json, "frames.-1.permits.0.held"), 1);
    assert_int_equal(int_at(json, "frames.-1.permits.0.waiting"), 1);
}

static void a_request_keeps_its_thread_when_its_sender_resumes_late(void **state)
{
    (void)state;
    g_autoptr(Scenario) scenario = parse("pools: {p: {threads: 1, queue: 1, when_full: block}}\n"
                                         "stages: {a: {pool: p, steps: [sleep: 1ms]}}\n"
                                         "load: [{stage: a, requests: 1}]");
    g_autoptr(Playback) playback = playback_create(scenario, PLAYBACK_RUN);
    tell(playback, scenario, 1, (struct run_event){.kind = RUN_EVENT_SUBMIT});
    tell(playback, scenario, 1, (struct run_event){.kind = RUN_EVENT_START});
    struct run_listener listener = playback_listen(playback, (struct run_listener){0});
    const struct run_event resume = {.kind = RUN_EVENT_RESUME,
                                     .task = 1,
                                     .stage = &scenario->stages[0],
                                     .pool = RUN_OWN_THREADS,
                                     .thread = 1,
                                     .is_senders = true};
    listener.hear(&resume, listener.context);

    json_auto_t *json = playback_finish(playback, "interrupted");
    assert_int_equal(int_at(json, "frames.-1.pools.0.busy"), 1);
    assert_int_equal(int_at(json, "frames.-1.own.length"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_match_the_model_on_random_designs),
        cmocka_unit_test(a_long_schedule_is_folded_but_its_freeze_is_not),
        cmocka_unit_test(samples_match_the_model_though_the_moves_between_are_not_drawn),
        cmocka_unit_test(real_threads_and_the_model_freeze_into_one_picture),
        cmocka_unit_test(a_run_that_finishes_leaves_nothing_on_the_board),
        cmocka_unit_test(a_suspended_task_is_shown_to_get_its_permit_at_once),
        cmocka_unit_test(a_permit_shown_with_the_wrong_waiter_moves_to_the_right_one),
        cmocka_unit_test(a_stall_that_is_heard_late_is_marked_where_it_stood),
        cmocka_unit_test(a_request_keeps_its_thread_when_its_sender_resumes_late),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
