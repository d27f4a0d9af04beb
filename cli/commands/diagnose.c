/* lifeguard diagnose: looks for a starved pool or a lock cycle in a JVM or its thread dumps. */
#include "command.h"
#include "options/flag.h"

#include "base/error.h"
#include "base/json_text.h"
#include "base/output_file.h"
#include "check/render.h"
#include "diagnose/live.h"
#include "diagnose/reader.h"
#include "diagnose/render.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#define FIXES_TIMEOUT_NS LG_SECONDS(3)

static ssize_t read_unpacked(void *file, char *buffer, size_t size)
{
    return gzread(file, buffer, (unsigned)MIN(size, INT_MAX));
}

/* zlib passes on whatever is not gzip as it is. */
static bool read_path(DumpReader *reader, const char *path, GError **error)
{
    bool is_standard_input = strcmp(path, "-") == 0;
    const char *name = is_standard_input ? "standard input" : path;
    gzFile file = is_standard_input ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path, "rbe");
    if (file == NULL) {
        return error_set(error, "%s: %s", name, g_strerror(errno));
    }
    FILE *stream = fopencookie(file, "r", (cookie_io_functions_t){.read = read_unpacked});
    bool is_read = dump_reader_read(reader, stream, name, error);
    fclose(stream);
    int problem = Z_OK;
    gzerror(file, &problem);
    gzclose(file);
    if (problem == Z_DATA_ERROR || problem == Z_BUF_ERROR) {
        g_clear_error(error);
        return error_set(error, "%s: the gzip data is damaged or cut off", name);
    }
    return is_read;
}

static DumpFindings *read_dumps(GStrv paths, GError **error)
{
    g_autoptr(DumpReader) reader = dump_reader_create();
    char *standard_input[] = {"-", NULL};
    for (char **path = paths[0] != NULL ? paths : standard_input; *path != NULL; path++) {
        if (!read_path(reader, *path, error)) {
            return NULL;
        }
    }
    return dump_reader_finish(reader);
}

static DumpFindings *look_into(int pid, GError **error)
{
    g_autoptr(LiveJvm) jvm = live_jvm_open(pid, error);
    return jvm != NULL ? live_jvm_diagnose(jvm, error) : NULL;
}

static void render_scenario(const char *text, const char *output, const Review *review,
                            GString *out)
{
    const struct palette *palette = terminal_palette(stdout);
    g_autofree char *path = terminal_line(output != NULL ? output : "");
    g_string_append_printf(out, "\n%sThis freeze as a scenario%s%s%s\n", palette->bold,
                           palette->reset, output != NULL ? ", saved in " : " (--output saves it)",
                           path);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line != NULL && **line != '\0'; line++) {
        g_string_append_printf(out, "  %s\n", *line);
    }
    if (review != NULL && review->result->verdict == VERDICT_DEADLOCK) {
        g_autofree char *margin = margin_text(review->scenario, review->result);
        g_string_append_c(out, '\n');
        terminal_wrap(out, "", margin);
        review_render_fixes(review, palette, out);
    } else {
        terminal_wrap(out, "\n",
                      "The checker found no freeze in this scenario in the time that it "
                      "had, so it offers no fixes. Try 'lifeguard check' on it.");
    }
}

/* A proved freeze comes with a scenario, which the checker finds fixes for. */
static void print_findings(const DumpFindings *findings, const char *output, bool as_json)
{
    const char *text = dump_findings_worst(findings)->scenario;
    const struct check_options options = {.timeout_ns = FIXES_TIMEOUT_NS};
    g_autoptr(Scenario) scenario =
        text != NULL
            ? scenario_parse(text, strlen(text), output != NULL ? output : "scenario", NULL, NULL)
            : NULL;
    if (as_json) {
        g_autoptr(Review) review = scenario != NULL ? review_scenario(scenario, &options) : NULL;
        json_t *object = dump_findings_json(findings);
        if (review != NULL) {
            json_object_set_new(object, "check", review_json(review));
        }
        json_print_line(stdout, object);
        return;
    }
    g_autoptr(GString) out = g_string_new(NULL);
    dump_findings_render(findings, terminal_palette(stdout), out);
    fputs(out->str, stdout);
    if (text != NULL) {
        fflush(stdout);
        g_autoptr(Review) review = scenario != NULL ? review_scenario(scenario, &options) : NULL;
        render_scenario(text, output, review, g_string_truncate(out, 0));
        fputs(out->str, stdout);
    }
}

static enum exit_status diagnose(int pid, GStrv paths, const char *output, bool as_json)
{
    g_autoptr(GError) error = NULL;
    if (output != NULL && !output_file_check(output, &error)) {
        return command_failed(error);
    }
    g_autoptr(DumpFindings) findings = pid > 0 ? look_into(pid, &error) : read_dumps(paths, &error);
    if (findings == NULL) {
        return command_failed(error);
    }
    const struct jvm_diagnosis *worst = dump_findings_worst(findings);
    bool is_saved = output != NULL && worst->scenario != NULL &&
                    output_file_write(output, worst->scenario, strlen(worst->scenario), &error);
    print_findings(findings, is_saved ? output : NULL, as_json);
    if (error != NULL) {
        return command_failed(error);
    }
    if (output != NULL && !is_saved) {
        fputs("lifeguard: no freeze was proved, so no scenario was written\n", stderr);
    }
    static const enum exit_status statuses[] = {
        [DUMP_CLEAR] = EXIT_FINE,
        [DUMP_UNKNOWN] = EXIT_UNDECIDED,
        [DUMP_SUSPECTED] = EXIT_FINDING,
        [DUMP_DEADLOCK] = EXIT_FINDING,
    };
    return statuses[worst->verdict];
}

static enum exit_status run(const struct command *command, int argc, char **argv)
{
    gboolean as_json = FALSE;
    g_autofree char *pid_text = NULL;
    g_autofree char *output = NULL;
    const GOptionEntry options[] = {
        {"pid", 0, 0, G_OPTION_ARG_FILENAME, &pid_text, "Look into this running JVM", "PID"},
        {"output", 0, 0, G_OPTION_ARG_FILENAME, &output, "Save a proved freeze as a scenario",
         "FILE"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print the findings as JSON", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_auto(GStrv) paths =
        command_parse(command, argc, argv, (const GOptionEntry *[]){options, NULL});
    if (paths == NULL) {
        return EXIT_BAD_INPUT;
    }
    g_autoptr(GError) error = NULL;
    int pid = 0;
    if (!flag_read_count("pid", pid_text, 1, INT_MAX, &pid, &error)) {
        return command_misused(command, "%s", error->message);
    }
    if (pid > 0 && paths[0] != NULL) {
        return command_misused(command, "give --pid or thread dumps, not both");
    }
    if (output != NULL && (pid == 0 || g_str_equal(output, "-"))) {
        return command_misused(command, "--output needs --pid, and the name of a file");
    }
    if (pid == 0 && paths[0] == NULL && isatty(STDIN_FILENO)) {
        return command_misused(command, "give --pid PID, or name a thread dump");
    }
    return diagnose(pid, paths, output, as_json);
}

const struct command diagnose_command = {
    .name = "diagnose",
    .arguments = "[DUMP...]",
    .summary = "Prove the freeze of a running JVM, or find one in thread dumps",
    .examples = "  lifeguard diagnose --pid 4242\n"
                "  lifeguard diagnose --pid 4242 --output freeze.yaml\n"
                "  lifeguard diagnose first.txt ten-seconds-later.txt\n"
                "  lifeguard diagnose --json catalina.out\n",
    .run = run,
};
