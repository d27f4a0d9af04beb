/* lifeguard list: the built-in scenarios. */
#include "command.h"

#include "base/json_text.h"
#include "base/terminal.h"
#include "format/library.h"

#include <string.h>

static void print_row(const Scenario *scenario, int name_width)
{
    g_autofree char *prefix =
        g_strdup_printf("%-*s  %-10s", name_width, scenario->name, verdict_name(scenario->expect));
    g_autoptr(GString) row = g_string_new(NULL);
    terminal_wrap(row, prefix, scenario->about != NULL ? scenario->about : "");
    fputs(row->str, stdout);
}

static void print_json(const Scenario *scenario)
{
    json_print_line(stdout, json_pack("{ss ss ss? ss?}", "name", scenario->name, "expect",
                                      verdict_name(scenario->expect), "about", scenario->about,
                                      "source", scenario->source));
}

static enum exit_status run(const struct command *command, int argc, char **argv)
{
    gboolean json = FALSE;
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print one line of JSON for each", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_auto(GStrv) rest =
        command_parse(command, argc, argv, (const GOptionEntry *[]){entries, NULL});
    if (rest == NULL) {
        return EXIT_BAD_INPUT;
    }
    if (rest[0] != NULL) {
        return command_misused(command, "list takes no arguments; 'show' prints one scenario");
    }
    g_auto(GStrv) names = library_names();
    int name_width = 0;
    for (size_t i = 0; names[i] != NULL; i++) {
        name_width = MAX(name_width, (int)strlen(names[i]));
    }
    for (size_t i = 0; names[i] != NULL; i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Scenario) scenario = library_load(names[i], NULL, &error);
        if (scenario == NULL) {
            return command_failed(error);
        }
        if (json) {
            print_json(scenario);
        } else {
            print_row(scenario, name_width);
        }
    }
    return EXIT_FINE;
}

const struct command list_command = {
    .name = "list",
    .arguments = "",
    .summary = "List the built-in scenarios, each with its verdict",
    .examples = "  lifeguard list\n"
                "  lifeguard list --json\n",
    .run = run,
};
