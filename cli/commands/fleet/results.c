/* lifeguard fleet results: exports or follows what the workers found. */
#include "options/probe.h"
#include "shared.h"

#include "base/error.h"
#include "base/stop_signal.h"
#include "fleet/results.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_range(bool follows, bool waits, const char *after,
                       struct fleet_results_options *options, GError **error)
{
    if (follows && waits) {
        return error_set(error, "--follow and --wait do not go together; choose one");
    }
    if (after != NULL && !g_regex_match_simple("^\\d{1,19}(-\\d{1,19})?$", after, G_REGEX_RAW, 0)) {
        return error_set(error, "--after takes a result's id, such as 1798880000000-0");
    }
    enum fleet_results_end end = waits ? FLEET_END_OF_BACKLOG : FLEET_END_OF_STREAM;
    options->end = follows ? FLEET_END_NEVER : end;
    options->after = after;
    return true;
}

/* A pipe takes what its reader may never look at, as `| head` does. */
static bool check_trim(const struct fleet_results_options *options, GError **error)
{
    if (options->through != NULL) {
        return g_regex_match_simple("^[1-9]\\d{0,18}-(0|[1-9]\\d{0,18})$", options->through,
                                    G_REGEX_RAW, 0) ||
               error_set(error, "--through takes a result's id, such as 1798880000000-0");
    }
    struct stat output = {0};
    fstat(STDOUT_FILENO, &output);
    bool keeps_nothing =
        S_ISFIFO(output.st_mode) || S_ISSOCK(output.st_mode) || isatty(STDOUT_FILENO);
    return !options->trims || !keeps_nothing ||
           error_set(error,
                     "--trim would delete results that nothing has kept; redirect the output "
                     "to a file, or name the last id that you have with --through");
}

static void summarise(const struct fleet_results_options *options, const FleetExport *export)
{
    FILE *stream = options->style.format == PROBE_FORMAT_TABLE ? stdout : stderr;
    g_autoptr(GString) text = g_string_new(stream == stdout ? "\n" : "");
    if (options->reads_dead || export->printed == 0) {
        g_string_append_printf(text, "%s: %" PRIu64 ".\n",
                               options->reads_dead ? "Dead letters" : "Results", export->printed);
    } else {
        probe_summary_render(&export->summary, terminal_palette(stream), text);
    }
    if (export->backlog > 0) {
        g_string_append_printf(text, "Jobs that have not ended: %" PRIu64 ".\n", export->backlog);
    }
    if (export->dead > 0 && !options->reads_dead) {
        g_string_append_printf(text, "Jobs that were given up: %" PRIu64 "; see --dead.\n",
                               export->dead);
    }
    fputs(text->str, stream);
}

static enum exit_status conclude(const struct fleet_results_options *options,
                                 const FleetExport *export)
{
    if (export->damaged > 0) {
        return EXIT_BAD_INPUT;
    }
    if (export->dead > 0 || probe_summary_not_ok(&export->summary) > 0) {
        return EXIT_FINDING;
    }
    bool is_cut_short = export->backlog > 0 || stop_signal_received() != 0;
    return is_cut_short && options->end != FLEET_END_NEVER ? EXIT_UNDECIDED : EXIT_FINE;
}

static enum exit_status print(const FleetFlags *fleet, const struct fleet_results_options *options)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(FleetLink) link = fleet_flags_connect(fleet, &error);
    g_auto(FleetExport) export = {0};
    if (link == NULL || !fleet_results_print(link, options, &export, &error)) {
        enum exit_status status = fleet_failed(error);
        return export.has_lost_jobs ? EXIT_UNDECIDED : status;
    }
    summarise(options, &export);
    return conclude(options, &export);
}

static enum exit_status run(const struct command *command, int argc, char **argv)
{
    g_auto(FleetFlags) fleet = {0};
    struct style_flags style = {0};
    g_autofree char *after = NULL;
    g_autofree char *through = NULL;
    gboolean follows = FALSE;
    gboolean waits = FALSE;
    gboolean trims = FALSE;
    gboolean reads_dead = FALSE;
    const GOptionArg flag = G_OPTION_ARG_NONE;
    const GOptionEntry own[] = {
        {"follow", 'f', 0, flag, &follows, "Go on printing results as they come", NULL},
        {"wait", 0, 0, flag, &waits, "The same, until no job is left", NULL},
        {"after", 0, 0, G_OPTION_ARG_FILENAME, &after, "Start after the result with this id", "ID"},
        {"through", 0, 0, G_OPTION_ARG_FILENAME, &through, "End with the result with this id",
         "ID"},
        {"trim", 0, 0, flag, &trims, "Delete from Redis what has been written to a file", NULL},
        {"dead", 0, 0, flag, &reads_dead, "Print the jobs that were given up", NULL},
        G_OPTION_ENTRY_NULL,
    };
    const GOptionEntry *const groups[] = {own, style_flags_entries(&style),
                                          fleet_flags_entries(&fleet), NULL};
    if (!fleet_parse_options(command, argc, argv, groups)) {
        return EXIT_BAD_INPUT;
    }
    g_autoptr(GError) error = NULL;
    struct fleet_results_options options = {
        .through = through, .reads_dead = reads_dead, .trims = trims};
    if (!style_flags_read(&style, &options.style, &error) ||
        !read_range(follows, waits, after, &options, &error) || !check_trim(&options, &error)) {
        return command_misused(command, "%s", error->message);
    }
    return print(&fleet, &options);
}

const struct command fleet_results_command = {
    .name = "fleet results",
    .arguments = "",
    .summary = "Export the results, or follow them as they come",
    .examples = "  lifeguard fleet results --follow\n"
                "  lifeguard fleet results --wait --trim --json >> results.jsonl\n",
    .run = run,
};
