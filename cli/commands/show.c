/* lifeguard show: one built-in scenario, as a file to start from. */
#include "command.h"

#include "format/library.h"

#include <stdio.h>

static enum exit_status run(const struct command *command, int argc, char **argv)
{
    g_auto(GStrv) names = command_parse(command, argc, argv, (const GOptionEntry *[]){NULL});
    if (names == NULL) {
        return EXIT_BAD_INPUT;
    }
    if (g_strv_length(names) != 1) {
        return command_misused(command, "name one scenario; 'lifeguard list' shows them");
    }
    g_autoptr(GError) error = NULL;
    const char *text = library_text(names[0], &error);
    if (text == NULL) {
        return command_failed(error);
    }
    fputs(text, stdout);
    return EXIT_FINE;
}

const struct command show_command = {
    .name = "show",
    .arguments = "NAME",
    .summary = "Print a built-in scenario, to read or to start your own from",
    .examples = "  lifeguard show shared-pool\n"
                "  lifeguard show two-connections > my-service.yaml\n",
    .run = run,
};
