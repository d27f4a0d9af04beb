/* A long history is read from its checkpoint, and gives the figures that reading it all would. */
#include "fixture.h"
#include "probe/session.h"
#include "support/command.h"

#include <glib/gstdio.h>
#include <string.h>

/* Padded records, so that this many make a checkpoint due. */
#define LONG 1200

static void add_records(struct fixture *f, const char *page, int count)
{
    g_autofree char *path = fixture_file(f, "history", NULL);
    FILE *file = fopen(path, "ae");
    for (int i = 1; i <= count; i++) {
        fprintf(file, "{\"history\":1,\"url\":\"%s/%s\",\"result\":\"%s\",\"total_ms\":%d%*s}\n",
                f->origin, page, i % 10 == 0 || i == count ? "FAILED" : "OK", i, 900, "");
    }
    assert_int_equal(fclose(file), 0);
}

/* The page closes without a reply, so a run adds one failure and no latency. */
static Outcome *run(struct fixture *f, const char *page)
{
    return lifeguard("probe --timeout 1h --connect-timeout 1h --json --history %s/history %s/%s",
                     f->folder, f->origin, page);
}

static double figure(struct fixture *f, const char *page, const char *name)
{
    g_autoptr(Outcome) outcome = run(f, page);
    assert_lacks(outcome->err, "lifeguard:");
    json_auto_t *lines = json_lines(outcome->out);
    return number_at(lines, 0, name);
}

/* Overwrites one byte in the middle, in place. */
static void damage(struct fixture *f, const char *name)
{
    g_autofree char *path = fixture_file(f, name, NULL);
    FILE *file = fopen(path, "r+e");
    fseek(file, 0, SEEK_END);
    fseek(file, ftell(file) / 2, SEEK_SET);
    fputc('\1', file);
    assert_int_equal(fclose(file), 0);
}

static void figures_carry_on_and_old_records_are_not_read_again(void **state)
{
    struct fixture *f = *state;
    add_records(f, "send", LONG);
    double p50_ms = figure(f, "send", "p50_ms");
    damage(f, "history");
    assert_true(figure(f, "send", "p50_ms") == p50_ms);
    assert_int_equal(figure(f, "send", "failures_in_a_row"), 4);
    assert_int_equal(figure(f, "send", "probes"), LONG + 4);

    g_autofree char *path = fixture_file(f, "history", NULL);
    FILE *file = fopen(path, "ae");
    fputs("junk\n{\"hist", file);
    fclose(file);
    g_autoptr(Outcome) outcome = run(f, "send");
    assert_contains(outcome->err, "history:1205: skipped a damaged line (1 in all)");
}

static void a_url_that_joins_the_list_has_its_past(void **state)
{
    struct fixture *f = *state;
    add_records(f, "send?old", LONG);
    assert_int_equal(figure(f, "send", "probes"), 1);
    damage(f, "history");
    add_records(f, "send?old", 5);
    assert_int_equal(figure(f, "send?old", "probes"), LONG + 6);
    assert_int_equal(figure(f, "send?new", "probes"), 1);
}

static void so_has_one_for_which_the_checkpoint_had_no_room(void **state)
{
    struct fixture *f = *state;
    g_autoptr(GString) crowd = g_string_new(NULL);
    for (int i = 0; i < PROBE_MAX_WATCHED; i++) {
        g_string_append_printf(
            crowd, "{\"history\":1,\"url\":\"%d\",\"result\":\"FAILED\",\"total_ms\":1}\n", i);
    }
    g_free(fixture_file(f, "history", crowd->str));
    add_records(f, "send?late", LONG);
    assert_int_equal(figure(f, "send", "probes"), 1);
    add_records(f, "send?late", 5);
    assert_int_equal(figure(f, "send", "probes"), 2);
    assert_int_equal(figure(f, "send?late", "probes"), LONG + 6);
}

static void a_checkpoint_that_does_not_fit_is_ignored(void **state)
{
    struct fixture *f = *state;
    add_records(f, "send", LONG);
    double p50_ms = figure(f, "send", "p50_ms");
    damage(f, "history.checkpoint");
    damage(f, "history");
    g_autoptr(Outcome) reread = run(f, "send");
    assert_contains(reread->err, "skipped a damaged line");

    g_autofree char *path = fixture_file(f, "history", NULL);
    assert_int_equal(truncate(path, 0), 0);
    assert_int_equal(figure(f, "send", "probes"), 1);
    add_records(f, "send", 2 * LONG);
    assert_true(figure(f, "send", "p50_ms") > p50_ms);
    assert_int_equal(figure(f, "send", "probes"), 2 * LONG + 3);
}

static void another_file_with_its_name_is_left_alone(void **state)
{
    struct fixture *f = *state;
    add_records(f, "send", LONG);
    g_autofree char *path = fixture_file(f, "history.checkpoint", "my notes");
    g_autoptr(Outcome) outcome = run(f, "send");
    assert_contains(outcome->err, "is in the way");
    assert_int_equal(outcome->status, 1);
    g_autofree char *kept = NULL;
    assert_true(g_file_get_contents(path, &kept, NULL, NULL));
    assert_string_equal(kept, "my notes");
}

static void it_is_as_private_as_the_history(void **state)
{
    struct fixture *f = *state;
    add_records(f, "send", LONG);
    g_autofree char *history = fixture_file(f, "history", NULL);
    g_autofree char *checkpoint = fixture_file(f, "history.checkpoint", NULL);
    assert_int_equal(g_chmod(history, 0600), 0);
    outcome_free(run(f, "send"));
    GStatBuf status;
    assert_int_equal(g_stat(checkpoint, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(figures_carry_on_and_old_records_are_not_read_again),
        fixture_test(a_url_that_joins_the_list_has_its_past),
        fixture_test(so_has_one_for_which_the_checkpoint_had_no_room),
        fixture_test(a_checkpoint_that_does_not_fit_is_ignored),
        fixture_test(another_file_with_its_name_is_left_alone),
        fixture_test(it_is_as_private_as_the_history),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
