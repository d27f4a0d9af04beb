/* What every command shares. */
#include "command.h"

#include "base/terminal.h"
#include "probe/mask.h"

#include <stdio.h>
#include <string.h>

/* GLib quotes an unknown option with its value, which may be a password or a header. */
static const char *without_value(GError *error)
{
    char *option = strstr(error->message, " -");
    if (g_error_matches(error, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION) && option != NULL) {
        option[option[2] == '-' ? strcspn(option, "=") : strnlen(option, strlen(" -x"))] = '\0';
    }
    return error->message;
}

GStrv command_parse(const struct command *command, int argc, char **argv,
                    const GOptionEntry *const *groups)
{
    g_autofree char *program = g_strconcat("lifeguard ", command->name, NULL);
    g_autofree char *examples = g_strconcat("Examples:\n", command->examples, NULL);
    g_set_prgname(program);

    GStrv rest = NULL;
    const GOptionEntry remaining[] = {
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &rest, NULL, NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new(command->arguments);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, g_strchomp(examples));
    g_option_context_add_main_entries(context, remaining, NULL);
    for (; *groups != NULL; groups++) {
        g_option_context_add_main_entries(context, *groups, NULL);
    }

    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &error)) {
        command_misused(command, "%s", without_value(error));
        return NULL;
    }
    return rest != NULL ? rest : g_new0(char *, 1);
}

static void complain(const char *message)
{
    g_autofree char *masked = probe_mask_message(message);
    g_autofree char *printable = terminal_printable(masked);
    fprintf(stderr, "lifeguard: %s\n", printable);
}

enum exit_status command_misused(const struct command *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    complain(message);
    fprintf(stderr, "Usage: lifeguard %s [OPTION...] %s\nTry 'lifeguard %s --help'.\n",
            command->name, command->arguments, command->name);
    return EXIT_BAD_INPUT;
}

enum exit_status command_failed(const GError *error)
{
    complain(error->message);
    return EXIT_BAD_INPUT;
}
