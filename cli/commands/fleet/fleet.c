/* lifeguard fleet: the prober across machines. This picks one of the commands beside it. */
#include "options/probe.h"
#include "shared.h"

#include <stdio.h>
#include <string.h>

static const struct command *const commands[] = {
    &fleet_submit_command, &fleet_work_command, &fleet_results_command,
    &fleet_status_command, &fleet_set_command,
};

static const char *short_name(const struct command *command)
{
    return command->name + strlen("fleet ");
}

static void print_help(const struct command *fleet)
{
    printf("Usage:\n  lifeguard fleet COMMAND [OPTION...]\n\n%s\n\nCommands:\n", fleet->summary);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        printf("  %-10s%s\n", short_name(commands[i]), commands[i]->summary);
    }
    printf("\nEnvironment:\n"
           "  LIFEGUARD_REDIS                The default for --redis\n"
           "  LIFEGUARD_REDIS_PASSWORD       Redis's password\n"
           "  LIFEGUARD_REDIS_PASSWORD_FILE  The default for --password-file\n"
           "  LIFEGUARD_FLEET                The default for --name\n"
           "\nExamples:\n%s",
           fleet->examples);
}

static enum exit_status dispatch(const struct command *fleet, int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, name)) {
        print_help(fleet);
        return EXIT_FINE;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (strcmp(name, short_name(commands[i])) == 0) {
            return commands[i]->run(commands[i], argc - 1, argv + 1);
        }
    }
    return command_misused(fleet, "follow 'fleet' with submit, work, results, status or set");
}

static enum exit_status run(const struct command *command, int argc, char **argv)
{
    return run_with_secrets_hidden(command, argc, argv, dispatch);
}

const struct command fleet_command = {
    .name = "fleet",
    .arguments = "COMMAND",
    .summary = "Probe across machines, with jobs and limits shared in Redis",
    .examples = "  lifeguard fleet submit --input urls.txt\n"
                "  lifeguard fleet work\n"
                "  lifeguard fleet results --wait --csv > results.csv\n",
    .run = run,
};
