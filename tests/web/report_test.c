/* --report on each command that has it. */
#include "pages.h"
#include "support/scratch.h"
#include "support/test.h"

static char *page_in(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "page.html", NULL);
    char *page = NULL;
    g_file_get_contents(path, &page, NULL, NULL);
    return page;
}

static json_t *playbacks_of(const char *folder, const char *arguments)
{
    g_autoptr(Outcome) outcome = lifeguard("%s --report '%s/page.html'", arguments, folder);
    assert_in_range(outcome->status, 0, 1);
    g_autofree char *page = page_in(folder);
    assert_non_null(page);
    assert_lacks(page, "src=");
    assert_lacks(page, "\nimport ");
    return page_data(page);
}

static const json_t *frozen_frame(const json_t *playback)
{
    for (size_t i = 0; i < json_array_size(json_at(playback, "frames")); i++) {
        if (json_at(playback, "frames.%zu.freeze", i) != NULL) {
            return json_at(playback, "frames.%zu", i);
        }
    }
    return NULL;
}

static void each_command_marks_the_freeze(void **state)
{
    static const char *const commands[] = {
        "check shared-pool",
        "run shared-pool --worst-case",
        "simulate shared-pool",
        "simulate shared-pool --runs 3",
        "simulate shared-pool --rate 2/s --for 10m",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        json_auto_t *playbacks = playbacks_of(*state, commands[i]);
        const json_t *frame = frozen_frame(json_at(playbacks, "0"));
        assert_string_equal(text_at(playbacks, "0.outcome"), "deadlock");
        assert_int_equal(int_at(frame, "pools.0.blocked"), 5);
        g_autofree char *summary =
            g_strdup_printf("run the %d tasks", (int)int_at(frame, "pools.0.queue.length"));
        assert_contains(text_at(frame, "freeze.summary"), summary);
    }
}

static void a_safe_design_is_shown_under_a_burst(void **state)
{
    json_auto_t *playbacks = playbacks_of(*state, "check per-stage-pools timed-wait");
    assert_null(frozen_frame(json_at(playbacks, "0")));
    assert_contains(text_at(playbacks, "0.results.check.margin"), "Safe at any load");
    assert_int_equal(int_at(playbacks, "0.frames.-1.ended"), 15);
    assert_string_equal(text_at(playbacks, "1.frames.-1.freeze.verdict"), "stall");
}

static void compare_has_a_playback_for_each_design(void **state)
{
    json_auto_t *playbacks = playbacks_of(*state, "compare shared-pool inline-fetch");
    assert_int_equal(json_array_size(playbacks), 2);
    assert_string_equal(text_at(playbacks, "0.outcome"), "deadlock");
    assert_string_equal(text_at(playbacks, "1.outcome"), "finished");
}

static void a_run_for_a_time_shows_no_number_of_requests(void **state)
{
    json_auto_t *playbacks = playbacks_of(*state, "compare --rate 1/s --for 5s");
    assert_int_equal(json_array_size(json_at(playbacks, "0.settings")), 1);
    assert_contains(text_at(playbacks, "0.settings.0"), "load.0.rate=");
}

static void the_results_are_the_same_with_a_report(void **state)
{
    const char *arguments = "simulate per-stage-pools --rate 3/s --for 5m --json";
    g_autoptr(Outcome) plain = lifeguard("%s", arguments);
    g_autoptr(Outcome) reported =
        lifeguard("%s --report '%s/page.html'", arguments, (char *)*state);
    assert_string_equal(reported->out, plain->out);

    json_auto_t *results = outcome_json(plain);
    g_autofree char *page = page_in(*state);
    json_auto_t *playbacks = page_data(page);
    assert_int_equal(int_at(playbacks, "0.frames.-1.ended"),
                     3 * int_at(results, "requests.completed"));
}

static void compare_names_one_load_only_if_all_had_it(void **state)
{
    (void)state;
    g_autoptr(GSubprocess) process = lifeguard_start("compare - per-stage-pools");
    g_autoptr(Outcome) unlike = lifeguard_finish(
        process,
        "pools: {p: {threads: 1}}\n"
        "stages: {a: {pool: p, steps: [submit: b, wait: b]}, b: {pool: p, steps: [sleep: 1ms]}}\n"
        "load: [{stage: a, requests: 1000000, rate: 9/s}]\n");
    g_autoptr(Outcome) alike = lifeguard("compare shared-pool per-stage-pools");
    assert_contains(unlike->out, "different loads");
    assert_contains(alike->out, "Load: 5 requests");
}

static void a_bad_target_is_refused_before_the_work(void **state)
{
    static const char *const commands[] = {"check", "run", "simulate", "compare"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autoptr(Outcome) outcome = lifeguard("%s shared-pool --report '%s/missing/page.html'",
                                               commands[i], (char *)*state);
        assert_int_equal(outcome->status, 2);
        assert_string_equal(outcome->out, "");
        assert_contains(outcome->err, "missing/page.html");
    }
}

static void a_full_disk_is_an_error(void **state)
{
    (void)state;
    g_autoptr(Outcome) outcome = lifeguard("check shared-pool --report /dev/full");
    assert_int_equal(outcome->status, 2);
    assert_contains(outcome->err, "No space left");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_command_marks_the_freeze),
        cmocka_unit_test(a_safe_design_is_shown_under_a_burst),
        cmocka_unit_test(compare_has_a_playback_for_each_design),
        cmocka_unit_test(a_run_for_a_time_shows_no_number_of_requests),
        cmocka_unit_test(the_results_are_the_same_with_a_report),
        cmocka_unit_test(compare_names_one_load_only_if_all_had_it),
        cmocka_unit_test(a_bad_target_is_refused_before_the_work),
        cmocka_unit_test(a_full_disk_is_an_error),
    };
    return cmocka_run_group_tests(tests, scratch_set_up, NULL);
}
