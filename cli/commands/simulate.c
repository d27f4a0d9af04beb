/* lifeguard simulate: a scenario in virtual time, once, many times or at many sizes. */
#include "options/simulate.h"
#include "options/flag.h"

#include "base/error.h"
#include "base/json_text.h"
#include "base/stop_signal.h"
#include "simulate/render.h"
#include "studies/render.h"

#define DEFAULT_TUNING_RUNS 3

struct request {
    const Scenario *scenario;
    SimulateFlags *flags;
    ReportOption *report;
    struct simulate_options options;
    uint64_t runs; /* or 0 */
    struct tune_request tuning;
    GString *out;
};

static enum exit_status judge(const struct request *request, enum verdict verdict, bool is_partial)
{
    if (verdict > request->scenario->expect) {
        return EXIT_FINDING;
    }
    return is_partial ? EXIT_UNDECIDED : EXIT_FINE;
}

/* `runs`, which may be NULL, are those that `result` is one of. */
static bool write_report(const struct request *request, const Simulation *result, const Runs *runs,
                         GError **error)
{
    return result != NULL &&
           simulate_add_to_report(
               request->report, result, &request->options, runs != NULL ? "runs" : "simulate",
               runs != NULL ? runs_json(runs) : simulation_json(result), error) &&
           report_option_write(request->report, error);
}

/* Of many runs, the report plays the one that froze soonest, or else the first. */
static bool write_report_of_runs(const struct request *request, const Runs *runs, GError **error)
{
    if (runs == NULL || request->report->path == NULL) {
        return runs != NULL;
    }
    struct simulate_options options = request->options;
    options.seed = (runs->earliest != NULL ? runs->earliest : runs->outcomes)->seed;
    g_autoptr(Simulation) result = simulate(request->scenario, &options, error);
    return write_report(request, result, runs, error);
}

static enum exit_status simulate_once(const struct request *request)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Simulation) result = simulate(request->scenario, &request->options, &error);
    bool is_done = write_report(request, result, NULL, &error);
    simulate_flags_hide_progress(request->flags);
    if (!is_done) {
        return simulate_failed(error);
    }
    if (request->flags->json) {
        json_print_line(stdout, simulation_json(result));
    } else if (request->flags->csv) {
        simulation_render_csv(result, request->out);
    } else {
        simulation_render(result, terminal_palette(stdout), request->out);
    }
    return judge(request, result->verdict, result->ending == ENDING_OVERLOADED);
}

static enum exit_status simulate_many(const struct request *request)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Runs) result =
        simulate_runs(request->scenario, &request->options, (int)request->runs, &error);
    bool is_done = write_report_of_runs(request, result, &error);
    simulate_flags_hide_progress(request->flags);
    if (!is_done) {
        return simulate_failed(error);
    }
    if (request->flags->json) {
        json_print_line(stdout, runs_json(result));
    } else if (request->flags->csv) {
        runs_render_csv(result, request->out);
    } else {
        runs_render(result, terminal_palette(stdout), request->out);
    }
    return judge(request, result->worst, result->overloaded > 0);
}

static enum exit_status find_sizes(const struct request *request)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Tuning) result = tune(request->scenario, &request->options, &request->tuning, &error);
    simulate_flags_hide_progress(request->flags);
    if (result == NULL || !simulate_check_uninterrupted(&error)) {
        return simulate_failed(error);
    }
    if (request->flags->json) {
        json_print_line(stdout, tuning_json(result));
    } else if (request->flags->csv) {
        tuning_render_csv(result, request->out);
    } else {
        tuning_render(result, terminal_palette(stdout), request->out);
    }
    return result->outcome == TUNING_FOUND ? EXIT_FINE : EXIT_FINDING;
}

static bool read_tuning(GStrv goals, GStrv kept, struct request *request, GError **error)
{
    if (goals == NULL) {
        return kept == NULL || error_set(error, "--keep is for --tune; add a goal");
    }
    if (request->report->path != NULL) {
        return error_set(error, "--report shows one design; leave out --tune, and --set its sizes");
    }
    request->tuning.runs = request->runs > 0 ? (int)request->runs : DEFAULT_TUNING_RUNS;
    request->tuning.kept = (const char *const *)kept;
    g_autofree char *goal = g_strjoinv(",", goals);
    bool read = goal_parse(goal, &request->tuning.goal, error);
    g_prefix_error(error, "--tune: ");
    return read;
}

static enum exit_status run(const struct command *command, int argc, char **argv)
{
    g_autofree char *runs = NULL;
    g_auto(GStrv) goals = NULL;
    g_auto(GStrv) kept = NULL;
    const GOptionArg list = G_OPTION_ARG_FILENAME_ARRAY;
    const GOptionEntry entries[] = {
        {"runs", 0, 0, G_OPTION_ARG_FILENAME, &runs, "Try N seeds, for the chance of a freeze",
         "N"},
        {"tune", 0, 0, list, &goals, "Find the smallest safe sizes for 'p99<500ms'", "GOAL"},
        {"keep", 0, 0, list, &kept, "Do not tune this pool or permit", "NAME"},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(ScenarioOptions) changes = scenario_options_create();
    g_auto(SimulateFlags) flags = {0};
    g_autoptr(ReportOption) report = report_option_create();
    const GOptionEntry *groups[] = {changes->entries, simulate_flags_entries(&flags), entries,
                                    report->entries, NULL};
    g_auto(GStrv) names = command_parse(command, argc, argv, groups);
    if (names == NULL) {
        return EXIT_BAD_INPUT;
    }
    if (g_strv_length(names) != 1) {
        return command_misused(command, "name one scenario; 'lifeguard compare' takes several");
    }

    g_autoptr(GError) error = NULL;
    g_autoptr(GString) out = g_string_new(NULL);
    struct request request = {.flags = &flags, .report = report, .out = out};
    if (!simulate_flags_read(&flags, NULL, changes, &request.options, &error) ||
        !flag_read_number("runs", runs, 1, SIMULATE_MAX_RUNS, &request.runs, &error) ||
        !read_tuning(goals, kept, &request, &error)) {
        return command_misused(command, "%s", error->message);
    }
    g_autoptr(Scenario) scenario = scenario_options_load(changes, names[0], &error);
    if (scenario == NULL || !report_option_check(report, &error) || !stop_signal_watch(&error)) {
        return command_failed(error);
    }
    request.scenario = scenario;
    enum exit_status status = goals != NULL  ? find_sizes(&request)
                              : runs != NULL ? simulate_many(&request)
                                             : simulate_once(&request);
    fputs(out->str, stdout);
    return status;
}

const struct command simulate_command = {
    .name = "simulate",
    .arguments = "SCENARIO",
    .summary = "Play weeks of traffic in virtual time, or find the right sizes",
    .examples = "  lifeguard simulate rare-freeze --for 30d\n"
                "  lifeguard simulate rare-freeze --for 30d --runs 100\n"
                "  lifeguard simulate per-stage-pools --rate 100000/d --for 30d\n"
                "  lifeguard simulate cpu-quota --tune 'p99<500ms'\n",
    .run = run,
};
