/* lifeguard run: a scenario on real threads. */
#include "options/run.h"
#include "command.h"
#include "options/output.h"
#include "options/report.h"
#include "options/scenario.h"
#include "options/serve.h"
#include "options/trace.h"

#include "base/error.h"
#include "base/json_text.h"
#include "base/output_file.h"
#include "base/stop_signal.h"
#include "check/render.h"
#include "monitor/status.h"
#include "run/narrator.h"
#include "run/schedule.h"
#include "run/summary.h"
#include "run/watch.h"

#include <signal.h>
#include <unistd.h>

struct request {
    const Scenario *scenario;
    const RunFlags *flags;
    const ServeOptions *serve;
    Playback *playback;
    struct run_options options;
    int64_t status_interval_ns;
    bool shows_view;   /* --top has the screen */
    bool is_unsteered; /* --worst-case has no schedule */
    bool is_undecided; /* --worst-case has no schedule, and no proof that there is none */
    RunTrace *trace;
};

/* Says why there is nothing to steer through. `own` is the check of our own pool. */
static void explain_no_schedule(struct request *request, const CheckResult *own)
{
    const struct check_options options = {.verdict_only = true};
    g_autoptr(Review) review =
        own->verdict == VERDICT_SAFE ? review_scenario(request->scenario, &options) : NULL;
    request->is_undecided = review == NULL || review->result->verdict != VERDICT_SAFE;
    request->is_unsteered = true;
    bool others_freeze = review != NULL && review->frozen != NULL;
    fprintf(stderr, "%s, so it runs unsteered%s.\n",
            others_freeze           ? "Only another runtime freezes so, and lifeguard's pool cannot"
            : request->is_undecided ? "No freeze was found or ruled out in time"
                                    : "No schedule can freeze this design",
            request->flags->save != NULL ? " and nothing is saved" : "");
    g_autoptr(GString) reasons = g_string_new(NULL);
    for (guint i = 0; others_freeze && i < review->freedoms->len; i++) {
        g_autofree char *text = freedom_text(
            request->scenario, &g_array_index(review->freedoms, struct freedom_use, i));
        terminal_wrap(reasons, "  - ", text);
    }
    fputs(reasons->str, stderr);
}

/* Leaves *schedule NULL if no schedule is known to freeze the scenario on our own pool. */
static bool find_worst_case(struct request *request, GArray **schedule, GError **error)
{
    const char *path = request->flags->save;
    if (!output_option_check("save", path, error)) {
        return false;
    }
    const struct check_options options = {.verdict_only = true, .own_pool_only = true};
    g_autoptr(CheckResult) found = check_scenario(request->scenario, &options);
    request->is_undecided = found->verdict == VERDICT_UNKNOWN;
    if (found->interrupted) {
        return error_set(error, "interrupted in the search for the worst case; nothing was run");
    }
    if (found->schedule == NULL) {
        explain_no_schedule(request, found);
        return true;
    }
    *schedule = g_array_ref(found->schedule);
    if (path == NULL) {
        return true;
    }
    g_autoptr(GString) text = schedule_format(request->scenario, *schedule);
    return output_file_write(path, text->str, text->len, error);
}

/* Also starts to watch for signals, once there is no input left to wait for. */
static bool choose_schedule(struct request *request, GArray **schedule, GError **error)
{
    if (request->flags->replay != NULL) {
        *schedule = schedule_load(request->scenario, request->flags->replay, error);
        return *schedule != NULL && stop_signal_watch(error);
    }
    return stop_signal_watch(error) &&
           (!request->flags->worst_case || find_worst_case(request, schedule, error));
}

static bool is_brief(const struct request *request)
{
    return request->flags->quiet || request->serve->top;
}

static void print_heading(const struct request *request)
{
    const struct palette *palette = terminal_palette(stdout);
    const Scenario *scenario = request->scenario;
    g_autofree char *about = terminal_printable(scenario->about != NULL ? scenario->about : "");
    g_autofree char *text =
        g_strdup_printf("%s%s%s%s%s", palette->bold, scenario->name, palette->reset,
                        about[0] != '\0' ? ": " : "", g_strdelimit(about, "\n", ' '));
    g_autoptr(GString) out = g_string_new(NULL);
    terminal_wrap(out, "", text);
    if (request->options.schedule != NULL) {
        g_string_append_printf(out, "Steering real threads through a schedule of %u moves.\n",
                               request->options.schedule->len);
    }
    printf("%s%s", out->str, is_brief(request) ? "" : "\n");
}

static void print_result(const struct request *request, const RunResult *result)
{
    if (request->flags->json) {
        json_print_line(stdout, run_summary_json(result));
        return;
    }
    g_autoptr(GString) out = g_string_new("\n");
    run_summary_render(result, terminal_palette(stdout), out);
    fputs(out->str, stdout);
}

/* SIGTERM lets the work in progress end. Ctrl-C does not wait for it. */
static void wind_down(Run *run, Serving *serving)
{
    run_stop_load(run);
    if (stop_signal_received() == SIGTERM) {
        run_advance(run, serving_begin_drain(serving));
        serving_report_left(serving);
    }
}

static bool start_status(const struct request *request, StatusPrinter **status, GError **error)
{
    if (request->flags->json || request->serve->top) {
        return true;
    }
    *status = status_printer_start(stdout, request->status_interval_ns, error);
    return *status != NULL;
}

static RunResult *play_to_end(const struct request *request, Run *run, Serving *serving,
                              GError **error)
{
    if (!watch_run(run)) {
        wind_down(run, serving);
    }
    g_autoptr(RunResult) result = run_conclude(run, error);
    if (result != NULL) {
        result->has_no_worst_case = request->is_unsteered;
    }
    bool is_saved = result != NULL && run_trace_write(request->trace, request->flags->trace, error);
    return is_saved ? g_steal_pointer(&result) : NULL;
}

/* Keeps the pools as they are until a signal. If a resize frees them, the run goes on. */
static RunResult *play_and_hold(const struct request *request, Run *run, Serving *serving,
                                GError **error)
{
    for (;;) {
        g_autoptr(RunResult) result = play_to_end(request, run, serving, error);
        if (result == NULL) {
            return NULL;
        }
        print_result(request, result);
        if (!watch_is_interrupted() && !request->shows_view) {
            fprintf(stderr, "Holding process %d until Ctrl-C or SIGTERM.\n", (int)getpid());
        }
        if (!watch_for_thaw(run)) {
            return g_steal_pointer(&result);
        }
    }
}

static RunResult *play(const struct request *request, Run *run, GError **error)
{
    g_autoptr(Serving) serving = serving_start(request->serve, NULL, NULL, error);
    g_autoptr(StatusPrinter) status = NULL;
    if (serving == NULL || !start_status(request, &status, error)) {
        return NULL;
    }
    if (!request->flags->json) {
        print_heading(request);
    }
    /* A view that closed with the run would hide the freeze that it is there to show. */
    if (request->flags->hold || request->shows_view) {
        return play_and_hold(request, run, serving, error);
    }
    RunResult *result = play_to_end(request, run, serving, error);
    g_clear_pointer(&status, status_printer_stop);
    g_clear_pointer(&serving, serving_stop);
    if (result != NULL) {
        print_result(request, result);
    }
    return result;
}

static RunResult *run_scenario(struct request *request, GError **error)
{
    g_autoptr(GArray) schedule = NULL;
    g_autoptr(RunTrace) trace = NULL;
    if (!run_trace_start(request->flags->trace, &trace, error) ||
        !choose_schedule(request, &schedule, error)) {
        return NULL;
    }
    request->options.schedule = schedule;
    request->trace = trace;
    if (trace != NULL) {
        request->options.observer = lg_recorder_observer(trace);
    }

    struct narrator narrator;
    if (!request->flags->json) {
        request->options.listener =
            narrator_start(&narrator, request->scenario, stdout,
                           is_brief(request) ? NARRATE_REPORTS : NARRATE_ALL);
    }
    request->options.listener = playback_listen(request->playback, request->options.listener);
    g_autoptr(Run) run = run_create(request->scenario, &request->options, error);
    return run != NULL ? play(request, run, error) : NULL;
}

static enum exit_status exit_status_of(const struct request *request, enum verdict verdict)
{
    if (verdict != VERDICT_UNKNOWN && verdict > request->scenario->expect) {
        return EXIT_FINDING;
    }
    return verdict == VERDICT_UNKNOWN || request->is_undecided ? EXIT_UNDECIDED : EXIT_FINE;
}

static enum exit_status run_and_report(struct request *request, ReportOption *report)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Playback) playback = report_option_playback(report, request->scenario, PLAYBACK_RUN);
    request->playback = playback;
    g_autoptr(RunResult) result =
        report_option_check(report, &error) ? run_scenario(request, &error) : NULL;
    if (result == NULL) {
        enum exit_status status = command_failed(error);
        return request->is_undecided && stop_signal_received() != 0 ? EXIT_UNDECIDED : status;
    }
    playback_add_result(playback, "run", run_summary_json(result));
    report_option_add(report, playback, run_verdict_name(result->verdict));
    return report_option_write(report, &error) ? exit_status_of(request, result->verdict)
                                               : command_failed(error);
}

static enum exit_status run(const struct command *command, int argc, char **argv)
{
    g_autoptr(ScenarioOptions) changes = scenario_options_create();
    g_auto(RunFlags) flags = {0};
    g_auto(ServeOptions) serve = {0};
    g_autoptr(ReportOption) report = report_option_create();
    const GOptionEntry *groups[] = {changes->entries, run_flags_entries(&flags), report->entries,
                                    serve_options_entries(&serve), NULL};
    g_auto(GStrv) names = command_parse(command, argc, argv, groups);
    if (names == NULL) {
        return EXIT_BAD_INPUT;
    }
    if (g_strv_length(names) != 1) {
        return command_misused(command,
                               "name one scenario: a file, '-' or one of 'lifeguard list'");
    }

    g_autoptr(GError) error = NULL;
    struct request request = {.flags = &flags, .serve = &serve, .options = run_options_default()};
    request.shows_view = serve.top && terminal_is_interactive(stdout);
    if (!run_flags_read(&flags, &request.options, &request.status_interval_ns, &error)) {
        return command_misused(command, "%s", error->message);
    }
    g_autoptr(Scenario) scenario = scenario_options_load(changes, names[0], &error);
    request.scenario = scenario;
    return scenario != NULL ? run_and_report(&request, report) : command_failed(error);
}

const struct command run_command = {
    .name = "run",
    .arguments = "SCENARIO",
    .summary = "Run a scenario on real threads, with real HTTP and a monitor",
    .examples = "  lifeguard run shared-pool\n"
                "  lifeguard run shared-pool --requests 4 --speed 10\n"
                "  lifeguard run shared-pool --report freeze.html\n"
                "  lifeguard run shared-pool --on-deadlock rescue\n"
                "  lifeguard run two-services --worst-case --save freeze.schedule\n"
                "  lifeguard run two-services --replay freeze.schedule\n"
                "  lifeguard run shared-pool --hold --serve 9464\n",
    .run = run,
};
