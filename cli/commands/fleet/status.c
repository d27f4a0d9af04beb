/* lifeguard fleet status: the backlog and each worker's pools. */
#include "shared.h"

#include "base/json_text.h"
#include "fleet/status.h"

static enum exit_status run(const struct command *command, int argc, char **argv)
{
    g_auto(FleetFlags) fleet = {0};
    gboolean wants_json = FALSE;
    const GOptionEntry own[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &wants_json, "Print JSON", NULL},
        G_OPTION_ENTRY_NULL,
    };
    const GOptionEntry *const groups[] = {own, fleet_flags_entries(&fleet), NULL};
    if (!fleet_parse_options(command, argc, argv, groups)) {
        return EXIT_BAD_INPUT;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(FleetLink) link = fleet_flags_connect(&fleet, &error);
    json_auto_t *status = link != NULL ? fleet_status_fetch(link, &error) : NULL;
    if (status == NULL) {
        return fleet_failed(error);
    }
    if (wants_json) {
        json_print_line(stdout, json_incref(status));
    } else {
        g_autoptr(GString) text = g_string_new(NULL);
        fleet_status_render(status, terminal_palette(stdout), text);
        fputs(text->str, stdout);
    }
    return EXIT_FINE;
}

const struct command fleet_status_command = {
    .name = "fleet status",
    .arguments = "",
    .summary = "Show the backlog, the settings and each worker's pools",
    .examples = "  lifeguard fleet status\n"
                "  lifeguard fleet status --name nightly --json\n",
    .run = run,
};
