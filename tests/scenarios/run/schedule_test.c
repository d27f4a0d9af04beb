/* Holds the real pool and the model against each other, move by move, and tests schedule files. */
#include "check/random_design.h"
#include "model/model.h"
#include "play.h"
#include "schedule_text.h"
#include "support/test.h"

#include <stdio.h>

/* The few cases with hundreds of requests add time and no new moves. */
#define MOST_REQUESTS 30

/* Makes random moves until there is none. */
static GArray *wander(Model *model, guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GArray) allowed = g_array_new(FALSE, FALSE, sizeof(struct move));
    GArray *schedule = g_array_new(FALSE, FALSE, sizeof(struct move));
    for (int i = 0; i < model->scenario->load_count; i++) {
        model->loads[i].limit = MIN(model->loads[i].limit, MOST_REQUESTS);
    }
    for (model_list_moves(model, allowed); allowed->len > 0; model_list_moves(model, allowed)) {
        gint32 choice = g_rand_int_range(random, 0, (gint32)allowed->len);
        struct move move = g_array_index(allowed, struct move, choice);
        model_apply(model, move);
        g_array_append_val(schedule, move);
    }
    return schedule;
}

/* Adds up, by permit, what the stream of events says is held or lost. */
static void count_permits(const struct run_event *event, void *context)
{
    int *taken = context;
    if (event->kind == RUN_EVENT_PERMIT && !event->lost) {
        taken[event->permit] += event->change;
    }
}

/* A virtual thread that never gets a carrier again cannot tell of a permit that it was given. */
static int count_unresumed(const Model *model)
{
    int count = 0;
    for (TaskId id = 0; id < model->task_slots; id++) {
        count += model->tasks[id].status == TASK_QUEUED && model->tasks[id].suspended;
    }
    return count;
}

static bool ends_alike(const Model *model, const RunResult *result, const int *taken)
{
    const Scenario *scenario = model->scenario;
    bool alike = result->frozen == (model_verdict(model) == VERDICT_DEADLOCK);
    for (int i = 0; i < scenario->pool_count; i++) {
        alike &= result->pools[i].active == model->pools[i].busy &&
                 result->pools[i].ready == (size_t)model->pools[i].queue.length &&
                 result->pools[i].blocked == (size_t)model->pools[i].offered.length;
    }
    for (int i = 0; i < scenario->permit_count; i++) {
        int untold = scenario->permits[i].size - model->permits[i].free - taken[i];
        alike &= untold >= 0 && untold <= count_unresumed(model) &&
                 result->permits[i].in_use + result->permits[i].lost ==
                     (size_t)(scenario->permits[i].size - model->permits[i].free) &&
                 result->permits[i].lost == (size_t)model->permits[i].lost &&
                 result->permits[i].waiters == (size_t)model->permits[i].waiters.length;
    }
    for (int i = 0; i < scenario->stage_count; i++) {
        alike &= result->stages[i].tasks.sent == model->stages[i].made;
    }
    return alike;
}

static void assert_pool_follows_model(const Scenario *scenario, guint32 seed)
{
    g_autoptr(Model) model = model_create(scenario);
    g_autoptr(GArray) schedule = wander(model, seed);
    int taken[SCENARIO_MAX_PERMITS] = {0};
    struct run_options options = run_options_default();
    options.listener = (struct run_listener){count_permits, taken};
    options.seed = seed;
    options.schedule = schedule;
    g_autoptr(RunResult) result = play(scenario, &options);
    if (!ends_alike(model, result, taken)) {
        g_autoptr(GString) text = schedule_format(scenario, schedule);
        fputs(text->str, stderr);
        fail_msg("%s ends otherwise than in the model with seed %u", scenario->name, seed);
    }
}

static void the_real_pool_follows_any_schedule_of_the_model(void **state)
{
    (void)state;
    g_autoptr(GPtrArray) cases = all_cases();
    for (guint seed = 0; seed < repeats(1) * cases->len; seed++) {
        assert_pool_follows_model(cases->pdata[seed % cases->len], seed);
    }
}

static void it_does_so_in_random_designs_too(void **state)
{
    (void)state;
    for (int seed = 0; seed < repeats(300); seed++) {
        g_autofree char *text = random_design(seed, 3);
        g_autoptr(Scenario) scenario = scenario_from(text);
        assert_pool_follows_model(scenario, seed);
    }
}

static void a_saved_schedule_reads_back_the_same(void **state)
{
    (void)state;
    g_autoptr(GPtrArray) cases = all_cases();
    for (guint i = 0; i < cases->len; i++) {
        g_autoptr(Model) model = model_create(cases->pdata[i]);
        g_autoptr(GArray) saved = wander(model, i);
        g_autoptr(GString) text = schedule_format(cases->pdata[i], saved);
        g_autoptr(GArray) read = schedule_parse(cases->pdata[i], text->str, "saved", NULL);
        assert_non_null(read);
        assert_int_equal(read->len, saved->len);
        assert_memory_equal(read->data, saved->data, saved->len * sizeof(struct move));
    }
}

static void a_schedule_that_stops_early_lets_its_tasks_finish(void **state)
{
    (void)state;
    g_autoptr(Scenario) scenario = built_in("shared-pool", NULL);
    const char *typed = "\xEF\xBB\xBF# by hand\r\n Arrive\t0 \r\n\r\narrive 0\r\ndue 1\r\nstep 1";
    g_autoptr(GArray) schedule = schedule_parse(scenario, typed, "typed", NULL);
    assert_non_null(schedule);
    struct run_options options = run_options_default();
    options.speed = 1000;
    options.schedule = schedule;
    g_autoptr(RunResult) result = play(scenario, &options);
    assert_int_equal(result->totals.requests.completed, 2);
    assert_int_equal(result->unsent, 3);
}

static void a_wrong_schedule_is_refused_at_its_line(void **state)
{
    (void)state;
    static const char *const refusals[][2] = {
        {"arrive 0\nstpe 1", "s:2: 'stpe' is not a move; did you mean 'step'?"},
        {"arrive", "s:1: 'arrive' needs one number"},
        {"arrive -1", "needs one number"},
        {"arrive 1", "s:1: the scenario does not allow 'arrive 1'"},
        {"arrive 0\nstep 1", "s:2: the scenario does not allow 'step 1'"},
        {"due 9", "does not allow 'due 9'"},
        {"version 2\narrive 0", "s:1: this lifeguard reads only version 1"},
        {"# nothing\n", "no moves"},
    };
    g_autoptr(Scenario) scenario = built_in("shared-pool", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(schedule_parse(scenario, refusals[i][0], "s", &error));
        assert_contains(error->message, refusals[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_real_pool_follows_any_schedule_of_the_model),
        cmocka_unit_test(it_does_so_in_random_designs_too),
        cmocka_unit_test(a_saved_schedule_reads_back_the_same),
        cmocka_unit_test(a_schedule_that_stops_early_lets_its_tasks_finish),
        cmocka_unit_test(a_wrong_schedule_is_refused_at_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
