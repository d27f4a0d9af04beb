/* The guided tour. Every figure in it comes from the two runs that it makes. */
#include "run/demo.h"

#include "base/duration.h"
#include "base/error.h"
#include "base/stop_signal.h"
#include "base/table.h"
#include "base/terminal.h"
#include "format/library.h"
#include "monitor/status.h"
#include "run/narrator.h"
#include "run/watch.h"

#include <poll.h>
#include <unistd.h>

#define READING_NS (1500 * NS_PER_MS)
#define FROZEN_BLOCKS 3
#define FIX_STATUS_NS (1300 * NS_PER_MS) /* one block, while the fetches are under way */

struct demo {
    struct demo_options options;
    const struct palette *palette;
    GError **error;
};

/* One design, from its first request to its clean-up. */
typedef struct {
    Scenario *scenario;
    struct narrator narrator;
    Run *run;
    int64_t start_ns;
    StatusPrinter *status;
    RunResult *result;
} Act;

static void act_leave_stage(Act *act)
{
    g_clear_pointer(&act->status, status_printer_stop);
    g_clear_pointer(&act->run, run_destroy);
}

static void act_clear(Act *act)
{
    act_leave_stage(act);
    g_clear_pointer(&act->result, run_result_destroy);
    g_clear_pointer(&act->scenario, scenario_destroy);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Act, act_clear)

static int64_t at_speed(const struct demo *demo, int64_t duration_ns)
{
    return (int64_t)((double)duration_ns / demo->options.speed);
}

static void say(const char *paragraph)
{
    g_autoptr(GString) out = g_string_new(NULL);
    terminal_wrap(out, "", paragraph);
    puts(out->str);
}

static void say_heading(const struct demo *demo, const char *heading)
{
    g_autofree char *rule = g_strnfill(TERMINAL_COLUMNS - strlen(heading) - strlen("==  "), '=');
    printf("%s== %s %s%s\n\n", demo->palette->bold, heading, rule, demo->palette->reset);
}

/* The end of the input counts as Enter. */
static void wait_for_enter(void)
{
    struct pollfd watched[] = {{STDIN_FILENO, POLLIN, 0}, {stop_signal_fd(), POLLIN, 0}};
    char key = 0;
    while (key != '\n' && !watch_is_interrupted()) {
        poll(watched, G_N_ELEMENTS(watched), -1);
        if (watched[0].revents != 0 && read(STDIN_FILENO, &key, 1) != 1) {
            return;
        }
    }
}

/* Pauses so that the audience can read. Returns false if the demo is to stop. */
static bool rest(const struct demo *demo)
{
    if (!demo->options.pause) {
        return watch_pause(at_speed(demo, READING_NS));
    }
    printf("%s[Enter]%s\n", demo->palette->dim, demo->palette->reset);
    wait_for_enter();
    return !watch_is_interrupted();
}

static bool act_play(const struct demo *demo, Act *act, const char *name, unsigned kinds)
{
    act->scenario = library_load(name, NULL, demo->error);
    if (act->scenario == NULL) {
        return false;
    }
    struct run_options options = run_options_default();
    options.speed = demo->options.speed;
    options.listener = narrator_start(&act->narrator, act->scenario, stdout, kinds);
    act->run = run_create(act->scenario, &options, demo->error);
    act->start_ns = lg_clock_now(NULL);
    if (act->run == NULL || !watch_run(act->run)) {
        return false;
    }
    act->result = run_conclude(act->run, demo->error);
    if (act->result == NULL) {
        return false;
    }
    return act->result->verdict == act->scenario->expect ||
           error_set(demo->error, "%s ended as '%s', which it never should; this is a fault", name,
                     run_verdict_name(act->result->verdict));
}

static bool show_freeze(const struct demo *demo, Act *act)
{
    say_heading(demo, "1. Three stages share one pool of five threads");
    puts("  request --> handle --> submits fetch and waits for it --> schedules push\n");
    say("Fetch and push are real HTTP requests to a practice site on this machine. Five requests "
        "arrive at once.");
    unsigned kinds = NARRATE(RUN_EVENT_WAIT) | NARRATE_REPORTS;
    if (!rest(demo) || !act_play(demo, act, "shared-pool", kinds)) {
        return false;
    }
    putchar('\n');
    return rest(demo);
}

static bool show_monitor(const struct demo *demo, Act *act)
{
    say_heading(demo, "2. From outside, the process looks healthy");
    int64_t interval_ns = at_speed(demo, NS_PER_S);
    act->status = status_printer_start(stdout, interval_ns, demo->error);
    if (act->status == NULL) {
        return false;
    }
    status_printer_count_from(act->status, act->start_ns);
    if (!watch_pause(FROZEN_BLOCKS * interval_ns + interval_ns / 4)) {
        return false;
    }
    act_leave_stage(act);
    putchar('\n');
    say("No CPU, flat memory and no lock to blame. Only the queue grows older. A bigger pool would "
        "freeze too, once as many requests arrive as it has threads.");
    return rest(demo);
}

static bool show_fix(const struct demo *demo, Act *act)
{
    say_heading(demo, "3. The fix: a pool for each stage");
    say("The same five requests. Each handle still waits, but its fetch has threads that no "
        "handle can take.");
    unsigned kinds = NARRATE(RUN_EVENT_PROBE) | NARRATE_REPORTS;
    act->status = status_printer_start(stdout, at_speed(demo, FIX_STATUS_NS), demo->error);
    if (act->status == NULL || !act_play(demo, act, "per-stage-pools", kinds)) {
        return false;
    }
    act_leave_stage(act);
    putchar('\n');
    return rest(demo);
}

struct column {
    char text[5][48];
};

static struct column column_of(const RunResult *result)
{
    size_t completed = 0;
    size_t waiting = 0;
    size_t queued = 0;
    for (int i = 0; i < result->scenario->pool_count; i++) {
        completed += result->pools[i].completed;
        waiting += result->pools[i].waiting;
        queued += result->pools[i].ready + result->pools[i].delayed;
    }
    const struct run_totals *totals = &result->totals;
    struct column column;
    size_t size = sizeof column.text[0];
    snprintf(column.text[0], size, "%zu of %zu", (size_t)totals->requests.completed,
             (size_t)totals->requests.sent);
    snprintf(column.text[1], size, "%zu", (size_t)totals->probes[PROBE_OK]);
    snprintf(column.text[2], size, "%zu", completed);
    snprintf(column.text[3], size, "%zu", waiting);
    snprintf(column.text[4], size, "%zu", queued);
    return column;
}

static void show_comparison(const struct demo *demo, const RunResult *before,
                            const RunResult *after)
{
    static const char *const rows[] = {"Requests served", "Probes OK", "Tasks completed",
                                       "Threads stuck", "Tasks left queued"};
    const struct palette *palette = demo->palette;
    const struct column columns[] = {column_of(before), column_of(after)};
    g_autoptr(Table) table = table_create("lrr");
    table_add(table, "%s", "");
    table_add(table, "%sOne shared pool%s", palette->bold, palette->reset);
    table_add(table, "%sA pool for each stage%s", palette->bold, palette->reset);
    for (size_t row = 0; row < G_N_ELEMENTS(rows); row++) {
        table_add(table, "%s", rows[row]);
        table_add(table, "%s", columns[0].text[row]);
        table_add(table, "%s", columns[1].text[row]);
    }
    table_add(table, "Outcome");
    table_add(table, "%sfrozen after %s%s", palette->bad, duration_format(before->elapsed_ns).text,
              palette->reset);
    table_add(table, "%sfinished in %s%s", palette->good, duration_format(after->elapsed_ns).text,
              palette->reset);

    g_autoptr(GString) out = g_string_new(NULL);
    table_render(table, "  ", out);
    say_heading(demo, "4. Before and after");
    puts(out->str);
    puts("Next:  lifeguard run shared-pool --requests 4   one request fewer hides the bug\n"
         "       lifeguard check shared-pool              find it without running anything\n"
         "       lifeguard list                           more designs that freeze");
}

enum demo_outcome demo_play(const struct demo_options *options, GError **error)
{
    const struct demo demo = {*options, terminal_palette(stdout), error};
    g_auto(Act) before = {0};
    g_auto(Act) after = {0};
    if (!show_freeze(&demo, &before) || !show_monitor(&demo, &before) || !show_fix(&demo, &after)) {
        return watch_is_interrupted() ? DEMO_STOPPED : DEMO_FAILED;
    }
    show_comparison(&demo, before.result, after.result);
    return DEMO_SHOWN;
}
