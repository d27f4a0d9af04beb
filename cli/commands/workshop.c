/* lifeguard workshop: the lessons, served to a browser on this machine. */
#include "command.h"
#include "options/flag.h"

#include "base/stop_signal.h"
#include "base/text_decoder.h"
#include "base/yaml_tree.h"
#include "format/library.h"
#include "workshop/workshop.h"

#include <stdio.h>

/* A browser keeps progress for each port, so the default is always the same one. */
#define DEFAULT_PORT 8642

/* The text of a file or a built-in scenario. It need not be a sound one: the page has an editor. */
static char *read_design(const char *argument, GError **error)
{
    if (!g_file_test(argument, G_FILE_TEST_IS_REGULAR) && library_text(argument, NULL) != NULL) {
        return g_strdup(library_text(argument, NULL));
    }
    g_autoptr(GString) bytes = yaml_read_file(argument, error);
    return bytes != NULL ? text_decode(bytes->str, bytes->len) : NULL;
}

/* `argument` may be NULL. */
static enum exit_status serve(const char *argument, unsigned port)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *text = argument != NULL ? read_design(argument, &error) : NULL;
    if (error != NULL || !stop_signal_watch(&error)) {
        return command_failed(error);
    }
    g_autofree char *name = argument != NULL ? g_path_get_basename(argument) : NULL;
    g_autoptr(Workshop) workshop = workshop_create(name, text);
    g_autoptr(WorkshopServer) server = workshop_serve(workshop, port, &error);
    if (server == NULL) {
        return command_failed(error);
    }
    printf("The workshop is at %s/%s\nOpen it in a browser. Ctrl-C stops the server.\n",
           workshop_server_url(server), text != NULL ? "#design" : "");
    if (fflush(stdout) == 0) {
        stop_signal_wait(INT64_MAX);
    }
    return EXIT_FINE;
}

static enum exit_status run(const struct command *command, int argc, char **argv)
{
    g_autofree char *port_text = NULL;
    const GOptionEntry entries[] = {
        {"port", 0, 0, G_OPTION_ARG_FILENAME, &port_text,
         "Loopback port (default " G_STRINGIFY(DEFAULT_PORT) "; 0 picks a free one)", "PORT"},
        G_OPTION_ENTRY_NULL,
    };
    g_auto(GStrv) arguments =
        command_parse(command, argc, argv, (const GOptionEntry *[]){entries, NULL});
    if (arguments == NULL) {
        return EXIT_BAD_INPUT;
    }
    if (g_strv_length(arguments) > 1) {
        return command_misused(command, "name one scenario to open, or none");
    }
    g_autoptr(GError) error = NULL;
    int port = DEFAULT_PORT;
    if (!flag_read_count("port", port_text, 0, G_MAXUINT16, &port, &error)) {
        return command_misused(command, "%s", error->message);
    }
    return serve(arguments[0], (unsigned)port);
}

const struct command workshop_command = {
    .name = "workshop",
    .arguments = "[SCENARIO]",
    .summary = "Lessons in the browser: freeze a pool by hand, then prove a fix",
    .examples = "  lifeguard workshop\n"
                "  lifeguard workshop my-service.yaml\n"
                "  lifeguard workshop --port 9000\n",
    .run = run,
};
