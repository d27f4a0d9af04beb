/* lifeguard top, in tmux and off a terminal. */
#include "fixture.h"

#include <pthread.h>
#include <string.h>

/* Runs a tmux command, split as a shell would split it, on the test's own server. */
G_GNUC_PRINTF(2, 3) static char *tmux(const struct fixture *f, const char *format, ...)
{
    va_list list;
    va_start(list, format);
    g_autofree char *command = g_strdup_vprintf(format, list);
    va_end(list);
    g_autofree char *line =
        g_strdup_printf("tmux -u -f /dev/null -S '%s/tmux' %s", f->folder, command);
    g_auto(GStrv) arguments = NULL;
    assert_true(g_shell_parse_argv(line, NULL, &arguments, NULL));
    g_autoptr(Outcome) outcome = run_program(NULL, (const char *const *)arguments);
    return g_steal_pointer(&outcome->out);
}

static int tear_down(void **state)
{
    g_free(tmux(*state, "kill-server"));
    return fixture_tear_down(state);
}

static void open_terminal(const struct fixture *f, const char *environment, const char *command,
                          const char *argument)
{
    g_free(tmux(f,
                "new-session -d -x 80 -y 24 sh -c "
                "'env LC_ALL=C.UTF-8 %s \"$0\" %s %s; echo \"status $?\"; read -r line' '%s'",
                environment, command, argument, LIFEGUARD_COMMAND));
}

/* Returns the screen once a line of it matches. */
static char *await_screen(const struct fixture *f, const char *pattern)
{
    for (int64_t since_us = g_get_monotonic_time();;) {
        g_autofree char *screen = tmux(f, "capture-pane -p");
        if (g_regex_match_simple(pattern, screen, G_REGEX_MULTILINE, 0)) {
            return g_steal_pointer(&screen);
        }
        g_autofree char *what = g_strdup_printf("%s on\n%s", pattern, screen);
        keep_waiting(since_us, what);
    }
}

static void assert_shows(const struct fixture *f, const char *pattern)
{
    g_free(await_screen(f, pattern));
}

static void view_shows_workers_permits_and_then_the_deadlock(void **state)
{
    struct fixture *f = *state;
    lg_pool *pool = add_pool(f, "shared", (lg_pool_sizes){.threads = 2});
    lg_permits *permits = NULL;
    assert_int_equal(lg_permits_create(&(lg_permits_options){"db", 3, 0}, &permits), LG_OK);
    start_monitor(f, (lg_monitor_options){0});
    hold(f, pool, 2 + 4);
    open_terminal(f, "", "top --interval 20ms", f->url);
    assert_shows(f, "^shared +2 +0 +2 +0 +0 +\\S+ +4 .*█");
    assert_shows(f, "^shared-2 +waiting .* held ");
    assert_shows(f, "^db +3 +0 +0 +0");
    lg_permits_destroy(permits);

    open_gate(f);
    assert_shows(f, "^shared-1 +idle");
    assert_shows(f, "▁$");
    freeze(f, pool);
    assert_shows(f, "^ DEADLOCK: starved pool");
    assert_shows(f, "handle #2 holds shared-\\d and waits for fetch, which is queued in shared");
    assert_shows(f, "They wait at \\S*fixture.c:\\d+");

    g_free(tmux(f, "send-keys q"));
    g_autofree char *after = await_screen(f, "^status 0");
    assert_lacks(after, "DEADLOCK");
}

static lg_result pass_mutex(void *mutex)
{
    pthread_mutex_lock(mutex);
    pthread_mutex_unlock(mutex);
    return lg_value(NULL);
}

static void view_shows_blocking_that_the_library_cannot_see(void **state)
{
    struct fixture *f = *state;
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    lg_pool *pool = add_pool(f, "web", (lg_pool_sizes){.threads = 1});
    start_monitor(f, (lg_monitor_options){0});
    pthread_mutex_lock(&mutex);
    assert_int_equal(lg_submit(pool, pass_mutex, &mutex, NULL), LG_OK);
    open_terminal(f, "", "top --interval 20ms", f->url);
    assert_shows(f, "^web-1 +running .* pass_mutex +from ");
    pass(f, LG_SECONDS(2));
    assert_shows(f, "^web-1 +running .* in a system call \\(tid \\d+\\)");
    pthread_mutex_unlock(&mutex);
    g_free(tmux(f, "send-keys q"));
}

static void view_follows_the_size_and_scrolls(void **state)
{
    struct fixture *f = *state;
    hold(f, add_pool(f, "注文", (lg_pool_sizes){.threads = 40}), 40);
    add_pool(f, "abcd", (lg_pool_sizes){.threads = 40});
    add_pool(f, "\033]2;x\a", (lg_pool_sizes){.threads = 1});
    start_monitor(f, (lg_monitor_options){0});
    open_terminal(f, "", "top", f->url);
    /* Two wide characters take the columns of four narrow ones. */
    assert_shows(f, "^注文( +)40 .*\\nabcd\\g{1}40 .*\\n\uFFFD]2;x\uFFFD ");
    assert_shows(f, "lines 1-22 of 47");
    g_free(tmux(f, "send-keys End"));
    assert_shows(f, "^注文-40 ");

    g_free(tmux(f, "send-keys Home"));
    g_free(tmux(f, "resize-window -x 3 -y 30"));
    assert_shows(f, "^注\\nabc$");
    g_free(tmux(f, "resize-window -x 1 -y 1"));
    g_free(tmux(f, "resize-window -x 120 -y 50"));
    assert_shows(f, "\\A.{118}MB$");
    assert_shows(f, "^注文-40 ");
    g_free(tmux(f, "send-keys C-c"));
}

static void view_outlasts_a_lost_connection(void **state)
{
    struct fixture *f = *state;
    add_pool(f, "before", (lg_pool_sizes){.threads = 1});
    start_monitor(f, (lg_monitor_options){0});
    g_autofree char *address = g_strdup(strrchr(f->url, ':'));
    open_terminal(f, "LC_ALL=C", "top --interval 20ms", address);
    assert_shows(f, "^before .*_$");

    g_clear_pointer(&f->monitor, lg_monitor_destroy);
    assert_shows(f, "(?s)CONNECTION LOST.*^before ");
    add_pool(f, "after", (lg_pool_sizes){.threads = 1});
    start_monitor(f, (lg_monitor_options){.address = address});
    assert_shows(f, "(?s)\\A(?!.*CONNECTION LOST).*^after ");
}

static void run_shows_the_view_and_then_its_own_output(void **state)
{
    struct fixture *f = *state;
    open_terminal(f, "", "run --top --requests 50", "shared-pool");
    g_autofree char *view = await_screen(f, "(?s)^ DEADLOCK: starved pool.*^shared-5 +waiting");
    assert_true(g_str_has_prefix(view, "lifeguard run "));
    g_free(tmux(f, "send-keys q"));
    assert_shows(f, "^status \\d");
    g_autofree char *output = tmux(f, "capture-pane -p -S -");
    assert_contains(output, "waits for fetch");
}

static void unknown_terminal_gets_plain_blocks(void **state)
{
    struct fixture *f = *state;
    start_monitor(f, (lg_monitor_options){0});
    open_terminal(f, "TERM=no-such-terminal", "top", f->url);
    assert_shows(f, "(?s)printing plain blocks.*--- status at ");
}

static void pipe_gets_plain_blocks_and_the_report_once(void **state)
{
    struct fixture *f = *state;
    lg_pool *pool = add_pool(f, "shared", (lg_pool_sizes){.threads = 1});
    start_monitor(f, (lg_monitor_options){0});
    g_autoptr(Outcome) fine = lifeguard("top %s/metrics --count 1", f->url);
    assert_int_equal(fine->status, 0);
    assert_contains(fine->out, "shared  0 active, 0 completed, 0 queued");

    freeze(f, pool);
    g_autoptr(Outcome) frozen = lifeguard("top %s/ --count 3 --interval 10ms", f->url);
    assert_int_equal(frozen->status, 1);
    assert_lacks(frozen->out, "\033");
    g_auto(GStrv) blocks = g_strsplit(frozen->out, "--- status", -1);
    assert_int_equal(g_strv_length(blocks), 1 + 3);
    assert_contains(blocks[1], "handle #1");
    assert_lacks(blocks[2], "handle #1");
}

static void closed_pipe_ends_it(void **state)
{
    struct fixture *f = *state;
    start_monitor(f, (lg_monitor_options){0});
    g_autoptr(Outcome) outcome =
        lifeguard_script("\"$0\" top %s --interval 10ms | head -1", f->url);
    assert_contains(outcome->err, "cannot write the results");
}

static void too_few_descriptors_are_named(void **state)
{
    struct fixture *f = *state;
    start_monitor(f, (lg_monitor_options){0});
    bool has_lacked_a_socket = false;
    for (int limit = 4; limit <= 8; limit++) {
        /* The leak check would need descriptors of its own. */
        g_autoptr(Outcome) outcome = lifeguard_script(
            "ulimit -n %d; ASAN_OPTIONS=detect_leaks=0 exec \"$0\" top %s --count 1", limit,
            f->url);
        if (outcome->status != 0) {
            assert_int_equal(outcome->status, 2);
            assert_contains(outcome->err, "Too many open files");
        }
        has_lacked_a_socket |= strstr(outcome->err, "cannot open a socket") != NULL;
    }
    assert_true(has_lacked_a_socket);
}

static void wrong_address_is_bad_input(void **state)
{
    struct fixture *f = *state;
    start_monitor(f, (lg_monitor_options){0});
    g_autofree char *port = g_strdup(strrchr(f->url, ':'));
    g_autoptr(Outcome) other = lifeguard("top http://me:secret@127.0.0.1%s/other", port);
    assert_int_equal(other->status, 2);
    assert_contains(other->err, "status 404 and no pools");
    assert_lacks(other->err, "secret");

    g_clear_pointer(&f->monitor, lg_monitor_destroy);
    const char *cases[][2] = {
        {port, "cannot read http://127.0.0.1:"},
        {"ftp://127.0.0.1", "not a monitor's address"},
        {"''", "not a monitor's address"},
        {"", "give one URL"},
        {"x --count 0", "--count"},
        {"x --interval 1", "--interval"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Outcome) outcome = lifeguard("top %s", cases[i][0]);
        assert_int_equal(outcome->status, 2);
        assert_contains(outcome->err, cases[i][1]);
    }
}

#define terminal_test(name) cmocka_unit_test_setup_teardown(name, fixture_set_up, tear_down)

/* The process remembers its last deadlock, so this test comes last. */
static void deadlock_that_the_default_policy_broke_is_shown(void **state)
{
    struct fixture *f = *state;
    starve(f, add_pool_with(f, (lg_pool_options){.name = "shared", .sizes.threads = 1}));
    start_monitor(f, (lg_monitor_options){0});
    g_autoptr(Outcome) plain = lifeguard("top %s --count 1", f->url);
    assert_int_equal(plain->status, 0);
    assert_contains(plain->out, " ago, was broken:\nDEADLOCK: starved pool");

    open_terminal(f, "", "top", f->url);
    assert_shows(f, "^last deadlock, .* ago: starved pool, broken by failing a wait");
    assert_shows(f, "handle #1 holds shared-1 and waits for fetch, which is queued in shared");
    g_free(tmux(f, "send-keys q"));
}

int main(void)
{
    if (!test_has_program("tmux")) {
        return TEST_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        terminal_test(view_shows_workers_permits_and_then_the_deadlock),
        terminal_test(view_shows_blocking_that_the_library_cannot_see),
        terminal_test(view_follows_the_size_and_scrolls),
        terminal_test(view_outlasts_a_lost_connection),
        terminal_test(run_shows_the_view_and_then_its_own_output),
        terminal_test(unknown_terminal_gets_plain_blocks),
        fixture_test(pipe_gets_plain_blocks_and_the_report_once),
        fixture_test(closed_pipe_ends_it),
        fixture_test(too_few_descriptors_are_named),
        fixture_test(wrong_address_is_bad_input),
        terminal_test(deadlock_that_the_default_policy_broke_is_shown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
