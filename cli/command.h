/* What every command shares: its description, its options and its exit statuses. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum exit_status {
    EXIT_FINE = 0,
    EXIT_FINDING = 1,
    EXIT_BAD_INPUT = 2,
    EXIT_UNDECIDED = 3,
};

struct command {
    const char *name;
    const char *arguments; /* as the usage line shows them: "SCENARIO..." */
    const char *summary;   /* one line of at most 66 characters */
    const char *examples;  /* indented lines, each ending in a newline */
    /* argv[0] is the command's name. */
    enum exit_status (*run)(const struct command *command, int argc, char **argv);
};

extern const struct command demo_command, list_command, show_command, run_command, check_command,
    simulate_command, compare_command, workshop_command, top_command, watch_command,
    diagnose_command, record_command, probe_command, fleet_command;

/* Reads the options in each array of `groups`, a list that ends with NULL, and answers --help.
 * Returns the remaining arguments, or NULL after printing what is wrong.
 *
 * Declare text options as G_OPTION_ARG_FILENAME: other strings are refused under LC_ALL=C
 * when they are not ASCII. */
GStrv command_parse(const struct command *command, int argc, char **argv,
                    const GOptionEntry *const *groups);

/* Prints what is wrong with the command line, and the usage. Returns EXIT_BAD_INPUT. */
enum exit_status command_misused(const struct command *command, const char *format, ...)
    G_GNUC_PRINTF(2, 3);

/* Prints the error. Returns EXIT_BAD_INPUT. */
enum exit_status command_failed(const GError *error);
