/* The fleet's commands with a full disk, a closed pipe, no threads, and a Redis that is away. */
#include "fixture.h"
#include "support/signalling.h"

#include <signal.h>
#include <sys/socket.h>

/* In `script`, `fleet` is the command, aimed at the test's Redis. It runs in Redis's folder. */
static Outcome *run_script(struct fixture *f, const char *script)
{
    return lifeguard_script("fleet() { \"$0\" fleet \"$@\" --redis 127.0.0.1:%d; }; cd '%s'; %s",
                            f->redis.port, f->redis.folder, script);
}

static void make_results(struct fixture *f, int count)
{
    submit_urls(f, "a", "/status/200", count);
    work_off(f, 1, "");
}

static void trim_deletes_nothing_that_it_could_not_write(void **state)
{
    struct fixture *f = *state;
    make_results(f, 1);
    const char *scripts[] = {"fleet results --json --trim >/dev/full",
                             "fleet results --json --trim >&-"};
    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++) {
        g_autoptr(Outcome) outcome = run_script(f, scripts[i]);
        assert_contains(outcome->err, "cannot write the results");
        assert_int_equal(outcome->status, 2);
        assert_int_equal(count_results(f), 1);
    }
}

static void a_disk_that_fills_is_left_with_no_torn_line(void **state)
{
    struct fixture *f = *state;
    make_results(f, 20);
    g_autoptr(Outcome) outcome = run_script(
        f, "echo earlier >out; ulimit -f 2; fleet results --json --trim >>out; echo $?; cat out");
    assert_contains(outcome->err, "cannot write the results: File too large");
    assert_string_equal(outcome->out, "2\nearlier\n");
    assert_int_equal(count_results(f), 20);
}

static void an_idle_follower_ends_when_its_reader_has(void **state)
{
    struct fixture *f = *state;
    fleet_set(f, "--per-host 1");
    g_autoptr(Outcome) outcome = run_script(f, "fleet results --follow | head -n 1");
    assert_contains(outcome->err, "cannot write the results: Broken pipe");
}

static void submit_says_what_went_in_even_if_its_output_fails(void **state)
{
    g_autoptr(Outcome) outcome = run_script(*state, "fleet submit a.invalid >/dev/full");
    assert_contains(outcome->err, "Submitted 1 URL.");
    assert_int_equal(outcome->status, 2);
}

static void a_list_is_not_taken_for_a_host(void **state)
{
    struct fixture *f = *state;
    g_autoptr(Outcome) outcome = run_script(f, "echo a.invalid >urls.txt; fleet submit urls.txt");
    assert_contains(outcome->err, "urls.txt is a file; put --input before a list");
    assert_int_equal(outcome->status, 2);
    assert_int_equal(redis_do(&f->redis, "DBSIZE"), 0);
}

static void a_wait_for_redis_is_announced_and_ends_on_ctrl_c(void **state)
{
    struct fixture *f = *state;
    submit_urls(f, "a", "/never", 1);
    GSubprocess *waiter = fleet_start(f, "results", "--wait");
    read_until(g_subprocess_get_stdout_pipe(waiter), "RESULT");
    redis_server_kill(&f->redis);
    read_until(g_subprocess_get_stderr_pipe(waiter), "; trying for up to 30 s\n");
    g_subprocess_send_signal(waiter, SIGINT);
    g_autoptr(Outcome) outcome = lifeguard_finish(waiter, NULL);
    assert_contains(outcome->err, "stopped: cannot reach Redis");
    assert_int_equal(outcome->status, 3);
}

static void ctrl_c_while_a_server_says_nothing_is_answered(void **state)
{
    int port = 0;
    int listener = bind_loopback(&port);
    assert_int_equal(listen(listener, 1), 0);
    g_autofree char *silent = g_strdup_printf("--redis 127.0.0.1:%d", port);
    GSubprocess *status = fleet_start(*state, "status", silent);
    int connection = accept(listener, NULL, NULL);
    g_subprocess_send_signal(status, SIGINT);
    g_autoptr(Outcome) outcome = lifeguard_finish(status, NULL);
    close(connection);
    close(listener);
    assert_contains(outcome->err, "stopped: cannot reach Redis");
    assert_int_equal(outcome->status, 3);
}

static void a_worker_without_the_means_takes_no_job(void **state)
{
    struct fixture *f = *state;
    submit_urls(f, "a", "/status/200", 1);
    g_autofree char *taken = g_strdup_printf("--serve 127.0.0.1:%d", f->site_port);
    g_autoptr(Outcome) no_port = fleet_run(f, "work", taken);
    assert_contains(no_port->err, "Address already in use");
    assert_int_equal(no_port->status, 2);
    g_autoptr(Outcome) no_descriptors = run_script(f, "ulimit -n 14; fleet work");
    assert_contains(no_descriptors->err, "too few file descriptors");
    assert_int_equal(no_descriptors->status, 2);
    assert_int_equal(status_count(f, "waiting"), 1);
}

static void trim_into_a_pipe_deletes_only_what_was_named(void **state)
{
    struct fixture *f = *state;
    make_results(f, 20);
    g_autoptr(Outcome) refused = run_script(f, "fleet results --trim | head -3");
    assert_contains(refused->err, "--trim would delete");
    assert_int_equal(count_results(f), 20);

    json_auto_t *results = fetch_results(f, "");
    const char *id = json_string_value(json_object_get(json_array_get(results, 11), "id"));
    g_autofree char *options = g_strconcat("--trim --through ", id, NULL);
    json_decref(fetch_results(f, options));
    assert_int_equal(count_results(f), 8);
    outcome_free(run_script(f, "fleet results --trim >out"));
    assert_int_equal(count_results(f), 0);
}

static void a_wait_does_not_take_lost_jobs_for_finished_ones(void **state)
{
    struct fixture *f = *state;
    const char *losses[] = {
        "redis.call('XTRIM', KEYS[1], 'MAXLEN', 0)",
        "redis.call('DEL', KEYS[1], KEYS[2]) redis.call('HSET', KEYS[2], 'format', 1)",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(losses); i++) {
        submit_urls(f, "a", "/never", 5);
        GSubprocess *waiter = fleet_start(f, "results", "--wait");
        read_until(g_subprocess_get_stdout_pipe(waiter), "RESULT");
        redis_do(&f->redis, "EVAL %s 2 " KEY("jobs") " " KEY("meta"), losses[i]);
        g_autoptr(Outcome) outcome = lifeguard_finish(waiter, NULL);
        assert_contains(outcome->err, "Redis has lost jobs");
        assert_int_equal(outcome->status, 3);
    }
    g_autoptr(Outcome) late = fleet_run(f, "results", "--wait");
    assert_int_equal(late->status, 3);
}

static void a_wait_outlasts_a_list_that_is_still_being_submitted(void **state)
{
    struct fixture *f = *state;
    GSubprocess *submit = fleet_start(f, "submit", "-");
    GOutputStream *list = g_subprocess_get_stdin_pipe(submit);
    assert_true(g_output_stream_printf(list, NULL, NULL, NULL, "first.invalid\n"));
    await(redis_do(&f->redis, "XLEN " KEY("jobs")) == 1);
    work_off(f, 1, "");
    GSubprocess *waiter = fleet_start(f, "results", "--wait");
    read_until(g_subprocess_get_stdout_pipe(waiter), "first.invalid");

    g_autoptr(Outcome) submitted = lifeguard_finish(submit, "second.invalid\n");
    assert_int_equal(submitted->status, 0);
    assert_int_equal(status_count(f, "submitting"), 0);
    work_off(f, 1, "");
    g_autoptr(Outcome) outcome = lifeguard_finish(waiter, NULL);
    assert_contains(outcome->out, "2 URLs");
}

static void a_lack_of_replicas_is_waited_out(void **state)
{
    struct fixture *f = *state;
    redis_do(&f->redis, "CONFIG SET min-replicas-to-write 1");
    GSubprocess *submitter = fleet_start(f, "submit", "a.invalid");
    read_until(g_subprocess_get_stderr_pipe(submitter), "trying for up to");
    redis_do(&f->redis, "CONFIG SET min-replicas-to-write 0");
    g_autoptr(Outcome) outcome = lifeguard_finish(submitter, NULL);
    assert_contains(outcome->out, "Submitted 1 URL.");
}

int main(void)
{
    if (!test_has_program("redis-server")) {
        return TEST_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        fleet_test(trim_deletes_nothing_that_it_could_not_write),
        fleet_test(a_disk_that_fills_is_left_with_no_torn_line),
        fleet_test(an_idle_follower_ends_when_its_reader_has),
        fleet_test(submit_says_what_went_in_even_if_its_output_fails),
        fleet_test(a_list_is_not_taken_for_a_host),
        fleet_test(a_wait_for_redis_is_announced_and_ends_on_ctrl_c),
        fleet_test(ctrl_c_while_a_server_says_nothing_is_answered),
        fleet_test(a_worker_without_the_means_takes_no_job),
        fleet_test(trim_into_a_pipe_deletes_only_what_was_named),
        fleet_test(a_wait_does_not_take_lost_jobs_for_finished_ones),
        fleet_test(a_wait_outlasts_a_list_that_is_still_being_submitted),
        fleet_test(a_lack_of_replicas_is_waited_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
