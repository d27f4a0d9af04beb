/* What the fleet's commands share: the options that say which fleet, in which Redis. */
#pragma once

#include "command.h"

#include "fleet/link.h"

/* Declare it as `g_auto(FleetFlags) flags = {0}`. */
typedef struct {
    char *address;
    char *password_file;
    char *name;
    char *password; /* taken only to be refused without being shown */
    GOptionEntry entries[5];
} FleetFlags;

void fleet_flags_clear(FleetFlags *flags);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FleetFlags, fleet_flags_clear)
const GOptionEntry *fleet_flags_entries(FleetFlags *flags);

/* Starts the watch for stop signals, and connects. The environment fills in for missing options. */
FleetLink *fleet_flags_connect(const FleetFlags *flags, GError **error);

/* command_failed, but after a stop signal the status is EXIT_UNDECIDED. */
enum exit_status fleet_failed(GError *error);

/* command_parse for a command that takes no arguments. Returns false after printing the fault. */
bool fleet_parse_options(const struct command *command, int argc, char **argv,
                         const GOptionEntry *const *groups);

extern const struct command fleet_submit_command;
extern const struct command fleet_work_command;
extern const struct command fleet_results_command;
extern const struct command fleet_status_command;
extern const struct command fleet_set_command;
