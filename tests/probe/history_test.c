/* A history that is bounded, rotated or cannot be written keeps its figures. */
#include "fixture.h"
#include "stored.h"
#include "support/command.h"
#include "support/signalling.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#define PROBE "probe --json --timeout 1h --connect-timeout 1h "

static json_t *one_more_round(struct fixture *f, const char *path)
{
    g_autoptr(Outcome) outcome = lifeguard(PROBE "--history %s %s/flaky", path, f->origin);
    assert_lacks(outcome->err, "lifeguard:");
    return json_lines(outcome->out);
}

static off_t size_of(const char *path)
{
    GStatBuf status;
    return g_stat(path, &status) == 0 ? status.st_size : 0;
}

/* Ends the rounds, and checks that a new start counts every probe that the last report did. */
static void assert_figures_carry_on(struct fixture *f, GSubprocess *process, const char *path)
{
    g_subprocess_send_signal(process, SIGTERM);
    g_autoptr(Outcome) outcome = lifeguard_finish(process, NULL);
    assert_int_equal(outcome->status, 0);
    json_auto_t *before = json_lines(outcome->out);
    json_auto_t *after = one_more_round(f, path);
    assert_int_equal(number_at(after, 0, "probes"),
                     number_at(before, json_array_size(before) - 1, "probes") + 1);
}

static void limit_drops_records_and_keeps_figures(void **state)
{
    struct fixture *f = *state;
    g_autofree char *path = fixture_file(f, "history", NULL);
    g_autofree char *previous = fixture_file(f, "history.previous", NULL);
    set_failures(f, 10);
    g_autoptr(Outcome) outcome = lifeguard(
        PROBE "--every 1ms --rounds 39 --history %s --history-limit 2kB %s/flaky", path, f->origin);
    assert_in_range(size_of(path), 1, 2000);
    assert_in_range(size_of(previous), 2000, 2500);

    json_auto_t *before = json_lines(outcome->out);
    json_auto_t *after = one_more_round(f, path);
    assert_int_equal(number_at(after, 0, "probes"), 40);
    assert_int_equal(number_at(after, 0, "availability_percent"), 75);
    assert_true(number_at(after, 0, "p99_ms") >= number_at(before, 38, "p99_ms"));
}

static void limit_renews_the_file_behind_a_symbolic_link(void **state)
{
    struct fixture *f = *state;
    g_autofree char *link = fixture_file(f, "link", NULL);
    g_autofree char *target = fixture_file(f, "target", NULL);
    g_autofree char *previous = fixture_file(f, "target.previous", NULL);
    assert_int_equal(symlink(target, link), 0);
    g_autoptr(Outcome) outcome = lifeguard(
        PROBE "--every 1ms --rounds 12 --history %s --history-limit 2kB %s/flaky", link, f->origin);
    assert_string_not_equal(outcome->out, "");
    assert_true(g_file_test(link, G_FILE_TEST_IS_SYMLINK));
    assert_in_range(size_of(previous), 2000, 2500);
    json_auto_t *after = one_more_round(f, target);
    assert_int_equal(number_at(after, 0, "probes"), 13);
}

static void file_can_be_moved_away_or_emptied_meanwhile(void **state)
{
    struct fixture *f = *state;
    g_autofree char *path = fixture_file(f, "history", NULL);
    g_autofree char *moved = fixture_file(f, "history.1", NULL);
    for (int empties = 0; empties < 2; empties++) {
        g_autoptr(GSubprocess) process =
            lifeguard_start(PROBE "--every 50ms --history %s %s/flaky", path, f->origin);
        g_free(read_line(g_subprocess_get_stdout_pipe(process)));
        assert_int_equal(empties ? truncate(path, 0) : g_rename(path, moved), 0);
        uint64_t requests = site_requests(f);
        wait_until(site_requests(f) >= requests + 2);
        assert_figures_carry_on(f, process, path);
    }
}

static void rounds_outlast_a_full_disk(void **state)
{
    struct fixture *f = *state;
    g_autofree char *path = fixture_file(f, "history", NULL);
    g_autoptr(GSubprocess) process =
        lifeguard_start(PROBE "--every 50ms --history %s %s/flaky", path, f->origin);
    pid_t pid = (pid_t)g_ascii_strtoll(g_subprocess_get_identifier(process), NULL, 10);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    assert_int_equal(prlimit(pid, RLIMIT_FSIZE, &(struct rlimit){100, usual.rlim_max}, NULL), 0);
    read_until(g_subprocess_get_stderr_pipe(process), "the rounds go on");

    assert_int_equal(prlimit(pid, RLIMIT_FSIZE, &usual, NULL), 0);
    read_until(g_subprocess_get_stderr_pipe(process), "written again");
    uint64_t requests = site_requests(f);
    wait_until(site_requests(f) > requests);
    assert_figures_carry_on(f, process, path);
}

static void history_of_the_first_release_opens_whole(void **state)
{
    struct fixture *f = *state;
    g_autofree char *stored = read_stored("history.jsonl", f->port);
    g_autofree char *path = fixture_file(f, "history", stored);
    for (int probes = 4; probes <= 5; probes++) {
        g_autoptr(Outcome) outcome =
            lifeguard(PROBE "--history %s http://shop.localhost:%d/?api_key=old-key "
                            "http://shop.localhost:%d/status/503 http://shop.localhost:%d/to?/ "
                            "http://gone.invalid/",
                      path, f->port, f->port, f->port);
        assert_lacks(outcome->err, "lifeguard:");
        json_auto_t *lines = json_lines(outcome->out);
        for (size_t i = 0; i < 4; i++) {
            assert_int_equal(number_at(lines, i, "probes"), probes);
            assert_int_equal(number_at(lines, i, "failures_in_a_row"), i % 2 == 0 ? 0 : probes);
        }
    }
    g_autofree char *kept = NULL;
    assert_true(g_file_get_contents(path, &kept, NULL, NULL));
    assert_true(g_str_has_prefix(kept, stored));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(limit_drops_records_and_keeps_figures),
        fixture_test(limit_renews_the_file_behind_a_symbolic_link),
        fixture_test(file_can_be_moved_away_or_emptied_meanwhile),
        fixture_test(rounds_outlast_a_full_disk),
        fixture_test(history_of_the_first_release_opens_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
