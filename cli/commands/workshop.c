/* lifeguard workshop: the lessons, served to a browser on this machine. */
#include "command.h"
#include "options/flag.h"

#include "base/stop_signal.h"
#include "workshop/workshop.h"

#include <stdio.h>

/* A browser keeps progress for each port, so the default is always the same one. */
#define DEFAULT_PORT 8642

static enum exit_status serve(unsigned port)
{
    g_autoptr(GError) error = NULL;
    if (!stop_signal_watch(&error)) {
        return command_failed(error);
    }
    g_autoptr(Workshop) workshop = workshop_create();
    g_autoptr(HttpServer) server = workshop_serve(workshop, port, &error);
    if (server == NULL) {
        return command_failed(error);
    }
    printf("The workshop is at %s/\nOpen it in a browser. Ctrl-C stops the server.\n",
           http_server_url(server));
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
    if (arguments[0] != NULL) {
        return command_misused(command, "it takes no arguments; choose a lesson in the browser");
    }
    g_autoptr(GError) error = NULL;
    int port = DEFAULT_PORT;
    if (!flag_read_count("port", port_text, 0, G_MAXUINT16, &port, &error)) {
        return command_misused(command, "%s", error->message);
    }
    return serve((unsigned)port);
}

const struct command workshop_command = {
    .name = "workshop",
    .arguments = "",
    .summary = "Lessons in the browser: freeze a pool by hand, then prove a fix",
    .examples = "  lifeguard workshop\n"
                "  lifeguard workshop --port 9000\n",
    .run = run,
};
