/* lifeguard fleet submit: adds URLs to the backlog. */
#include "shared.h"

#include "base/words.h"
#include "fleet/submit.h"

#include <inttypes.h>
#include <stdio.h>

static void report(FILE *stream, const struct fleet_submission *done, bool is_whole)
{
    fprintf(stream, "Submitted %s%" PRIu64 " URL%s.",
            is_whole || done->jobs == 0 ? "" : "only the first ", done->jobs, plural(done->jobs));
    if (done->unsure > 0) {
        fprintf(stream, " Redis may have taken the next %" PRIu64 ".", done->unsure);
    }
    if (done->bad_lines > 0) {
        fprintf(stream, " Skipped %" PRIu64 " bad line%s.", done->bad_lines,
                plural(done->bad_lines));
    }
    if (is_whole) {
        fprintf(stream, " The backlog is %" PRIu64 ".", done->backlog);
    }
    fputc('\n', stream);
}

static enum exit_status submit(FleetLink *link, ProbeInput *input)
{
    if (fleet_link_is_volatile(link)) {
        fputs("lifeguard: this Redis has appendonly off, so its restart would lose jobs\n", stderr);
    }
    g_autoptr(GError) error = NULL;
    struct fleet_submission done;
    bool is_whole = fleet_submit(link, input, &done, &error) && probe_input_has_ended(input);
    if (is_whole && done.jobs == 0) {
        fputs("lifeguard: there is no URL to submit\n", stderr);
        return EXIT_BAD_INPUT;
    }
    report(stdout, &done, is_whole);
    if (fflush(stdout) != 0) {
        /* The command will fail, and whoever ran it must not take that as a reason to repeat it. */
        report(stderr, &done, is_whole);
    }
    if (error != NULL) {
        return fleet_failed(error);
    }
    if (done.bad_lines > 0) {
        return EXIT_BAD_INPUT;
    }
    return is_whole ? EXIT_FINE : EXIT_UNDECIDED;
}

static enum exit_status run(const struct command *command, int argc, char **argv)
{
    g_auto(GStrv) files = NULL;
    g_autofree char *column = NULL;
    g_auto(FleetFlags) fleet = {0};
    const GOptionEntry own[] = {
        {"input", 'i', 0, G_OPTION_ARG_FILENAME_ARRAY, &files,
         "Read a list, CSV or TSV; - is standard input", "FILE"},
        {"column", 0, 0, G_OPTION_ARG_FILENAME, &column,
         "The column of URLs: a title, a number or 'none'", "COLUMN"},
        G_OPTION_ENTRY_NULL,
    };
    const GOptionEntry *const groups[] = {own, fleet_flags_entries(&fleet), NULL};
    g_auto(GStrv) urls = command_parse(command, argc, argv, groups);
    if (urls == NULL) {
        return EXIT_BAD_INPUT;
    }
    if (urls[0] == NULL && files == NULL) {
        return command_misused(command, "name a URL, or a list with --input");
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(ProbeInput) input =
        probe_input_open((const char *const *)urls, (const char *const *)files, column, &error);
    g_autoptr(FleetLink) link = input != NULL ? fleet_flags_connect(&fleet, &error) : NULL;
    return link != NULL ? submit(link, input) : fleet_failed(error);
}

const struct command fleet_submit_command = {
    .name = "fleet submit",
    .arguments = "URL...",
    .summary = "Add URLs to the backlog, one job for each",
    .examples = "  lifeguard fleet submit example.org example.com\n"
                "  lifeguard fleet submit --input urls.txt --redis redis.internal:6379\n",
    .run = run,
};
