/* lifeguard diagnose: looks for a starved pool or a lock cycle in JVM thread dumps. */
#include "command.h"

#include "base/error.h"
#include "base/json_text.h"
#include "diagnose/reader.h"
#include "diagnose/render.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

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

static void print_findings(const DumpFindings *findings, bool as_json)
{
    if (as_json) {
        json_print_line(stdout, dump_findings_json(findings));
        return;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    dump_findings_render(findings, terminal_palette(stdout), text);
    fputs(text->str, stdout);
}

static enum exit_status run(const struct command *command, int argc, char **argv)
{
    gboolean as_json = FALSE;
    const GOptionEntry options[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print the findings as JSON", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_auto(GStrv) paths =
        command_parse(command, argc, argv, (const GOptionEntry *[]){options, NULL});
    if (paths == NULL) {
        return EXIT_BAD_INPUT;
    }
    if (paths[0] == NULL && isatty(STDIN_FILENO)) {
        return command_misused(command, "name a thread dump; 'jcmd PID Thread.print -l' takes one");
    }

    g_autoptr(GError) error = NULL;
    g_autoptr(DumpReader) reader = dump_reader_create();
    char *standard_input[] = {"-", NULL};
    for (char **path = paths[0] != NULL ? paths : standard_input; *path != NULL; path++) {
        if (!read_path(reader, *path, &error)) {
            return command_failed(error);
        }
    }
    g_autoptr(DumpFindings) findings = dump_reader_finish(reader);
    print_findings(findings, as_json);
    static const enum exit_status statuses[] = {
        [DUMP_CLEAR] = EXIT_FINE,
        [DUMP_UNKNOWN] = EXIT_UNDECIDED,
        [DUMP_SUSPECTED] = EXIT_FINDING,
        [DUMP_DEADLOCK] = EXIT_FINDING,
    };
    return statuses[dump_findings_worst(findings)->verdict];
}

const struct command diagnose_command = {
    .name = "diagnose",
    .arguments = "DUMP...",
    .summary = "Find a starved pool or a lock cycle in JVM thread dumps",
    .examples = "  jcmd PID Thread.print -l | lifeguard diagnose -\n"
                "  lifeguard diagnose first.txt ten-seconds-later.txt\n"
                "  lifeguard diagnose --json catalina.out\n",
    .run = run,
};
