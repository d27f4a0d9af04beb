/* lifeguard check: a proof that a design is safe, or a schedule that freezes it. */
#include "command.h"
#include "options/flag.h"
#include "options/output.h"
#include "options/report.h"
#include "options/scenario.h"
#include "options/scenario_files.h"

#include "base/json_text.h"
#include "base/output_file.h"
#include "base/progress.h"
#include "base/stop_signal.h"
#include "check/render.h"
#include "report/review_playback.h"

#define MAX_MEMORY_MIB 1048576

typedef struct {
    char *timeout;
    char *memory;
    char *junit;
    gboolean json;
    gboolean dot;
} Flags;

static void flags_clear(Flags *flags)
{
    g_free(flags->timeout);
    g_free(flags->memory);
    g_free(flags->junit);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Flags, flags_clear)

struct batch {
    const Flags *flags;
    const ScenarioOptions *changes;
    ReportOption *report;
    struct check_options options;
    bool is_single;
    struct junit junit;
    int fine;
    int findings;
    int undecided;
    int unreadable;
};

static bool read_limits(const Flags *flags, struct check_options *options, GError **error)
{
    int mib = 0;
    bool is_read = flag_read_duration("timeout", flags->timeout, FLAG_ABOVE_ZERO,
                                      &options->timeout_ns, error) &&
                   flag_read_count("memory", flags->memory, 1, MAX_MEMORY_MIB, &mib, error);
    options->memory_bytes = (size_t)mib << 20;
    return is_read;
}

static void show_progress(void *progress, int64_t covered, int64_t stated)
{
    progress_update(progress, (uint64_t)covered, (uint64_t)stated, "proved; searching further");
}

/* Among many, only a scenario that needs attention is shown in full. */
static void print_review(const struct batch *batch, const Review *review)
{
    g_autoptr(GString) out = g_string_new(NULL);
    if (batch->flags->json) {
        json_print_line(stdout, review_json(review));
    } else if (batch->flags->dot) {
        review_render_dot(review, out);
    } else if (batch->is_single || review->result->verdict != review->scenario->expect) {
        review_render(review, terminal_palette(stdout), out);
        g_string_append(out, batch->is_single ? "" : "\n");
    } else {
        review_render_summary(review, terminal_palette(stdout), out);
    }
    fputs(out->str, stdout);
}

static void check_one(struct batch *batch, const char *argument)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Scenario) scenario = scenario_options_load(batch->changes, argument, &error);
    if (scenario == NULL) {
        command_failed(error);
        junit_add_unreadable(&batch->junit, argument, error->message);
        report_option_add_unreadable(batch->report, argument, error->message);
        batch->unreadable++;
        return;
    }
    /* Only now, so that Ctrl-C still ends a wait for standard input. If this fails, it ends the
     * check in the same way. */
    stop_signal_watch(NULL);
    g_autoptr(Progress) progress = progress_create("requests");
    batch->options.context = progress;
    g_autoptr(Review) review = review_scenario(scenario, &batch->options);
    progress_clear(progress);
    print_review(batch, review);
    junit_add(&batch->junit, review);
    g_autoptr(Playback) playback =
        report_option_playback(batch->report, scenario, PLAYBACK_SCHEDULE);
    playback_hear_review(playback, review);
    report_option_add(batch->report, playback, verdict_name(review->result->verdict));
    batch->findings += review_is_finding(review);
    batch->undecided += review->result->verdict == VERDICT_UNKNOWN;
    batch->fine += review->result->verdict == scenario->expect;
}

static bool write_reports(struct batch *batch, GError **error)
{
    g_autoptr(GString) xml = junit_finish(&batch->junit);
    /* A report on some of the scenarios would pass for one on all. */
    if (ferror(stdout) || stop_signal_received() != 0) {
        return true;
    }
    const char *junit = batch->flags->junit;
    return (junit == NULL || output_file_write(junit, xml->str, xml->len, error)) &&
           report_option_write(batch->report, error);
}

static enum exit_status check_all(struct batch *batch, GStrv files)
{
    batch->is_single = files[1] == NULL;
    guint begun = 0;
    while (files[begun] != NULL && fflush(stdout) == 0 && !ferror(stdout) &&
           stop_signal_received() == 0) {
        check_one(batch, files[begun++]);
    }
    if (!batch->is_single && !batch->flags->json && !batch->flags->dot) {
        printf("%d as expected, %d not, %d undecided, %d unreadable.\n", batch->fine,
               batch->findings, batch->undecided, batch->unreadable);
    }
    fflush(stdout);
    g_autoptr(GError) error = NULL;
    if (!write_reports(batch, &error)) {
        return command_failed(error);
    }
    if (stop_signal_received() != 0) {
        fprintf(stderr, "lifeguard: interrupted at scenario %u of %u\n", begun,
                g_strv_length(files));
        batch->undecided++;
    }
    if (batch->unreadable > 0) {
        return EXIT_BAD_INPUT;
    }
    return batch->findings > 0 ? EXIT_FINDING : batch->undecided > 0 ? EXIT_UNDECIDED : EXIT_FINE;
}

static enum exit_status run(const struct command *command, int argc, char **argv)
{
    g_auto(Flags) flags = {0};
    const GOptionEntry entries[] = {
        {"timeout", 0, 0, G_OPTION_ARG_FILENAME, &flags.timeout,
         "Time for each scenario (default 10s)", "TIME"},
        {"memory", 0, 0, G_OPTION_ARG_FILENAME, &flags.memory,
         "Memory for each method (default 1024)", "MIB"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &flags.json, "Print one line of JSON for each scenario",
         NULL},
        {"dot", 0, 0, G_OPTION_ARG_NONE, &flags.dot, "Print the wait graph, for Graphviz", NULL},
        {"junit", 0, 0, G_OPTION_ARG_FILENAME, &flags.junit, "Also write a JUnit XML report",
         "FILE"},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(ScenarioOptions) changes = scenario_options_create();
    g_autoptr(ReportOption) report = report_option_create();
    g_auto(GStrv) arguments =
        command_parse(command, argc, argv,
                      (const GOptionEntry *[]){changes->entries, entries, report->entries, NULL});
    if (arguments == NULL) {
        return EXIT_BAD_INPUT;
    }
    if (arguments[0] == NULL) {
        return command_misused(command, "name a file, a folder or a built-in scenario");
    }
    if (flags.json && flags.dot) {
        return command_misused(command, "--json and --dot both take standard output; choose one");
    }
    struct batch batch = {&flags, changes, report, .options.on_progress = show_progress};
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) files = scenario_files_expand(arguments, &error);
    if (files == NULL || !read_limits(&flags, &batch.options, &error) ||
        !report_option_check(report, &error) ||
        !output_option_check("junit", flags.junit, &error)) {
        return command_failed(error);
    }
    return check_all(&batch, files);
}

const struct command check_command = {
    .name = "check",
    .arguments = "SCENARIO...",
    .summary = "Prove a design safe in every schedule, or show how it freezes",
    .examples = "  lifeguard check shared-pool\n"
                "  lifeguard check shared-pool --set pools.shared.threads=200 --requests 199\n"
                "  lifeguard check designs/ --junit results.xml\n"
                "  lifeguard check two-services --dot | dot -Tsvg > waits.svg\n",
    .run = run,
};
