/* `lifeguard simulate` and `lifeguard compare`, as their users see them. */
#include "support/command.h"
#include "support/test.h"

#include "base/terminal.h"

#include <signal.h>

/* The value at a path such as "requests.completed". */
static json_t *at(json_t *value, const char *path)
{
    g_auto(GStrv) keys = g_strsplit(path, ".", -1);
    for (size_t i = 0; keys[i] != NULL; i++) {
        value = json_is_array(value) ? json_array_get(value, g_ascii_strtoull(keys[i], NULL, 10))
                                     : json_object_get(value, keys[i]);
    }
    assert_non_null(value);
    return value;
}

static void json_has_the_promised_fields(void **state)
{
    (void)state;
    g_autoptr(Outcome) outcome = lifeguard("simulate per-stage-pools --json");
    json_auto_t *result = outcome_json(outcome);
    assert_int_equal(outcome->status, 0);
    assert_string_equal(json_string_value(at(result, "verdict")), "finished");
    assert_int_equal(json_integer_value(at(result, "requests.completed")), 5);
    assert_in_range(json_number_value(at(result, "latency_ms.mean")), 510, 2510);
    assert_true(json_number_value(at(result, "latency_ms.p50")) <
                json_number_value(at(result, "latency_ms.p99")));
    assert_int_equal(json_integer_value(at(result, "pools.fetchers.peak_busy")), 5);
}

static void the_status_follows_what_is_expected(void **state)
{
    (void)state;
    g_autoptr(Outcome) expected = lifeguard("simulate shared-pool --json");
    json_auto_t *result = outcome_json(expected);
    assert_int_equal(expected->status, 0);
    assert_true(json_is_null(at(result, "latency_ms.p99")));
    assert_true(json_number_value(at(result, "froze_at_ms")) == 10);
    g_autoptr(Outcome) worse = lifeguard("simulate shared-pool --requests 6");
    assert_int_equal(worse->status, 1);
    assert_contains(worse->out, "DEADLOCK: starved pool");
    g_autoptr(Outcome) untunable = lifeguard("simulate per-stage-pools --tune 'p99<1ms'");
    assert_int_equal(untunable->status, 1);
}

static void a_seed_repeats_a_run(void **state)
{
    (void)state;
    const char *command = "simulate inline-fetch --rate 2/s --for 10m --csv --seed";
    g_autoptr(Outcome) first = lifeguard("%s 7", command);
    g_autoptr(Outcome) again = lifeguard("%s 7", command);
    g_autoptr(Outcome) other = lifeguard("%s 8", command);
    assert_contains(first->out, "peak_backlog\n0.000,");
    assert_contains(first->out, "\n590000.000,");
    assert_string_equal(first->out, again->out);
    assert_string_not_equal(first->out, other->out);
}

static void every_report_fits_the_terminal(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"simulate shared-pool --rate 1/s --for 1h", "Backlog of unfinished tasks"},
        {"simulate shared-pool --rate 1/s --for 1h --runs 20", "Runs that have frozen"},
        {"simulate inline-fetch --runs 3", "That is no proof"},
        {"simulate replicas-one-database --requests 5000", "busiest"},
        {"simulate cpu-quota --requests 500 --tune 'p99<800ms'", "--set pools.workers.threads="},
        {"compare --requests 500", "timed-wait did not freeze, but stalled, and failed"},
        {"simulate timed-wait", "STALL: starved pool"},
        {"simulate inline-fetch --rate 9/s --for 10m", "when the last request arrived"},
        {"simulate per-stage-pools --rate 9/s --for 1m --tune 'p99<3s'", " \\\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Outcome) outcome = lifeguard("%s", cases[i][0]);
        assert_contains(outcome->out, cases[i][1]);
        assert_string_equal(outcome->err, "");
        g_auto(GStrv) lines = g_strsplit(outcome->out, "\n", -1);
        for (size_t line = 0; lines[line] != NULL; line++) {
            assert_in_range(terminal_width(lines[line]), 0, TERMINAL_COLUMNS);
        }
    }
}

static void compare_shows_what_each_fix_costs(void **state)
{
    (void)state;
    g_autoptr(Outcome) outcome = lifeguard("compare --json");
    json_auto_t *result = outcome_json(outcome);
    assert_string_equal(json_string_value(at(result, "designs.0.verdict")), "deadlock");
    assert_int_equal(json_integer_value(at(result, "designs.0.margin")), 4);
    assert_int_equal(json_integer_value(at(result, "designs.1.margin")), 9);
    assert_string_equal(json_string_value(at(result, "designs.2.outcome")), "stall");
    assert_in_range(json_integer_value(at(result, "designs.2.requests.failed")), 9000, 10000);
    assert_true(json_is_null(at(result, "designs.3.margin")));
    assert_int_equal(json_integer_value(at(result, "designs.3.requests.completed")), 10000);
    assert_int_equal(json_integer_value(at(result, "designs.5.threads")), 2);

    /* The verdict covers the load that --for sends, not the five requests in the file. */
    g_autoptr(Outcome) endless = lifeguard("compare bigger-pool --rate 1/h --for 1d --csv");
    assert_contains(endless->out, "\nbigger-pool,deadlock,9,finished,");
}

static void names_stay_text_in_a_spreadsheet(void **state)
{
    (void)state;
    g_autoptr(GSubprocess) process = lifeguard_start("simulate - --tune 'p99<1s' --csv");
    g_autoptr(Outcome) outcome =
        lifeguard_finish(process, "pools: {'@a,b': {threads: 3}}\n"
                                  "stages: {s: {pool: '@a,b', steps: [sleep: 1ms]}}\n"
                                  "load: [{stage: s, requests: 2}]");
    assert_string_equal(outcome->out, "name,kind,was,size\n\"'@a,b\",threads,3,1\n");
}

static void bad_usage_is_explained(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"simulate", "name one scenario"},
        {"simulate shared-pool --for 30", "--for: '30' is not a duration"},
        {"simulate shared-pool --for 1d", "--rate 100000/d"},
        {"simulate shared-pool --for 1d --runs 2", "--rate 100000/d"},
        {"simulate shared-pool --rate fast", "'fast' is not a rate"},
        {"simulate shared-pool --runs 0", "--runs takes a whole number"},
        {"simulate shared-pool --json --csv", "choose one"},
        {"simulate shared-pool --keep shared", "--keep is for --tune"},
        {"simulate shared-pool --tune 'p99<1s' --keep sharde", "did you mean 'shared'?"},
        {"compare shared-pool inline-fech", "did you mean 'inline-fetch'?"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Outcome) outcome = lifeguard("%s", cases[i][0]);
        assert_int_equal(outcome->status, 2);
        assert_contains(outcome->err, cases[i][1]);
        assert_string_equal(outcome->out, "");
    }
}

static bool catches_interrupts(GSubprocess *process)
{
    g_autofree char *path =
        g_strdup_printf("/proc/%s/status", g_subprocess_get_identifier(process));
    g_autofree char *status = NULL;
    assert_true(g_file_get_contents(path, &status, NULL, NULL));
    guint64 caught = g_ascii_strtoull(strstr(status, "SigCgt:") + strlen("SigCgt:"), NULL, 16);
    return (caught >> (SIGINT - 1) & 1) != 0;
}

static void ctrl_c_ends_long_work_with_no_result(void **state)
{
    (void)state;
    static const char *const commands[] = {"simulate", "simulate --runs 4",
                                           "simulate --tune 'p99<9s'", "compare"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autoptr(GSubprocess) process =
            lifeguard_start("%s inline-fetch --rate 2/s --for 3000d", commands[i]);
        while (!catches_interrupts(process)) {
            g_usleep(G_TIME_SPAN_MILLISECOND);
        }
        g_subprocess_send_signal(process, SIGINT);
        g_autoptr(Outcome) outcome = lifeguard_finish(process, NULL);
        assert_int_equal(outcome->status, 3);
        assert_string_equal(outcome->err, "lifeguard: interrupted\n");
        assert_string_equal(outcome->out, "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_has_the_promised_fields),
        cmocka_unit_test(the_status_follows_what_is_expected),
        cmocka_unit_test(a_seed_repeats_a_run),
        cmocka_unit_test(every_report_fits_the_terminal),
        cmocka_unit_test(compare_shows_what_each_fix_costs),
        cmocka_unit_test(names_stay_text_in_a_spreadsheet),
        cmocka_unit_test(bad_usage_is_explained),
        cmocka_unit_test(ctrl_c_ends_long_work_with_no_result),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
