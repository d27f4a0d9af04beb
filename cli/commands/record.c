/* lifeguard record: runs a command, writes what it did as a scenario, and checks that. */
#include "command.h"
#include "options/output.h"
#include "options/report.h"

#include "base/output_file.h"
#include "check/render.h"
#include "record/record.h"
#include "report/review_playback.h"

#include <glib/gstdio.h>
#include <string.h>

#define DEFAULT_LIMITS "lifeguard-limits.yaml"

typedef struct {
    char *output;
    char *junit;
    char *limits;
    char *packages;
} Flags;

static void flags_clear(Flags *flags)
{
    g_free(flags->output);
    g_free(flags->junit);
    g_free(flags->limits);
    g_free(flags->packages);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Flags, flags_clear)

static void remove_folder(const char *folder)
{
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; files != NULL && (name = g_dir_read_name(files)) != NULL;) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_remove(path);
    }
    g_rmdir(folder);
}

static Design *record(char **arguments, const Flags *flags, struct recorded_run *run,
                      GError **error)
{
    g_autoptr(GHashTable) limits = NULL;
    if (flags->limits != NULL || g_file_test(DEFAULT_LIMITS, G_FILE_TEST_EXISTS)) {
        limits = record_limits_read(flags->limits != NULL ? flags->limits : DEFAULT_LIMITS, error);
        if (limits == NULL) {
            return NULL;
        }
    }

    g_autofree char *folder = g_dir_make_tmp("lifeguard-record-XXXXXX", error);
    if (folder == NULL) {
        return NULL;
    }
    Design *design = record_command_run(arguments, folder, flags->packages, run, error)
                         ? design_from_logs(folder, limits, error)
                         : NULL;
    remove_folder(folder);
    return design;
}

static bool write_reports(const Flags *flags, ReportOption *report, const Review *review,
                          bool is_decided, const char *text, GError **error)
{
    struct junit junit = {0};
    if (is_decided) {
        junit_add(&junit, review);
    } else {
        junit_add_unreadable(&junit, "recording", text);
    }
    g_autoptr(GString) xml = junit_finish(&junit);
    if (review != NULL) {
        g_autoptr(Playback) playback =
            report_option_playback(report, review->scenario, PLAYBACK_SCHEDULE);
        playback_hear_review(playback, review);
        report_option_add(report, playback, verdict_name(review->result->verdict));
    }
    return (flags->junit == NULL || output_file_write(flags->junit, xml->str, xml->len, error)) &&
           report_option_write(report, error);
}

static enum exit_status judge(Design *design, const Flags *flags, ReportOption *report)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Scenario) scenario = NULL;
    const char *yaml = design->yaml;
    if (yaml != NULL) {
        if (flags->output != NULL &&
            !output_file_write(flags->output, yaml, strlen(yaml), &error)) {
            return command_failed(error);
        }
        scenario = scenario_parse(
            yaml, strlen(yaml), flags->output != NULL ? flags->output : "recording", NULL, &error);
        if (scenario == NULL) {
            fprintf(stderr, "UNDECIDED: what was seen does not fit a scenario: %s\n",
                    error->message);
            return EXIT_UNDECIDED;
        }
    }
    g_autoptr(Review) review = scenario != NULL ? review_scenario(scenario, NULL) : NULL;
    if (review != NULL && review->result->verdict == VERDICT_SAFE) {
        design_weigh_guesses(design);
    }
    g_autoptr(GString) text = g_string_new(NULL);
    design_render(design, review, flags->limits != NULL ? flags->limits : DEFAULT_LIMITS, text);
    fputs(text->str, stderr);
    enum verdict verdict = design_verdict(design, review);
    bool is_decided =
        verdict != VERDICT_UNKNOWN && (verdict != VERDICT_SAFE || design->frozen->len == 0);
    if (!write_reports(flags, report, review, is_decided, text->str, &error)) {
        return command_failed(error);
    }
    return !is_decided ? EXIT_UNDECIDED : verdict == VERDICT_SAFE ? EXIT_FINE : EXIT_FINDING;
}

static enum exit_status run(const struct command *command, int argc, char **argv)
{
    g_auto(Flags) flags = {0};
    const GOptionEntry entries[] = {
        {"output", 0, 0, G_OPTION_ARG_FILENAME, &flags.output, "Write the scenario", "FILE"},
        {"junit", 0, 0, G_OPTION_ARG_FILENAME, &flags.junit, "Also write a JUnit XML report",
         "FILE"},
        {"limits", 0, 0, G_OPTION_ARG_FILENAME, &flags.limits,
         "Limits (default " DEFAULT_LIMITS ")", "FILE"},
        {"packages", 0, 0, G_OPTION_ARG_FILENAME, &flags.packages,
         "Count these as the application's code", "A,B"},
        G_OPTION_ENTRY_NULL,
    };
    int dashes = 1;
    while (dashes < argc && strcmp(argv[dashes], "--") != 0) {
        dashes++;
    }
    g_autofree char **ours = g_memdup2(argv, (dashes + 1) * sizeof *argv);
    ours[dashes] = NULL;
    g_autoptr(ReportOption) report = report_option_create();
    g_auto(GStrv) stray = command_parse(command, dashes, ours,
                                        (const GOptionEntry *[]){entries, report->entries, NULL});
    if (stray == NULL) {
        return EXIT_BAD_INPUT;
    }
    if (stray[0] != NULL || dashes + 1 >= argc) {
        return command_misused(command, "put the command to record after --");
    }
    g_autoptr(GError) error = NULL;
    if (!report_option_check(report, &error) ||
        !output_option_check("junit", flags.junit, &error) ||
        (flags.output != NULL && !output_file_check(flags.output, &error))) {
        return command_failed(error);
    }
    struct recorded_run ran = {0};
    g_autoptr(Design) design = record(argv + dashes + 1, &flags, &ran, &error);
    enum exit_status status =
        design != NULL ? judge(design, &flags, report) : command_failed(error);
    return ran.is_frozen ? EXIT_FINDING : ran.status != 0 ? (enum exit_status)ran.status : status;
}

const struct command record_command = {
    .name = "record",
    .arguments = "-- COMMAND...",
    .summary = "Watch a Java or C program run, and say what load can freeze it",
    .examples = "  lifeguard record -- mvn test\n"
                "  lifeguard record --output design.yaml -- java -jar service.jar\n",
    .run = run,
};
