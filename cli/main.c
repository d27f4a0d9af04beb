/* Picks the command, and makes sure that its results were written. */
#include "command.h"

#include "base/error.h"
#include "base/nearest.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* In the order of the help. A purpose starts a new group there. */
static const struct {
    const struct command *command;
    const char *purpose;
} commands[] = {
    {&diagnose_command, "for a frozen or fragile service"},
    {&record_command, NULL},
    {&demo_command, "to teach starvation"},
    {&workshop_command, NULL},
    {&list_command, NULL},
    {&show_command, NULL},
    {&check_command, "to test a design"},
    {&run_command, NULL},
    {&simulate_command, NULL},
    {&compare_command, NULL},
    {&top_command, "to watch live pools"},
    {&watch_command, NULL},
    {&probe_command, "to probe sites, which is the scenarios' real workload"},
    {&fleet_command, NULL},
};

static void print_help(FILE *stream)
{
    fputs("lifeguard finds, predicts and rules out thread-pool starvation.\n\n"
          "Usage: lifeguard COMMAND [OPTION...]\n",
          stream);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (commands[i].purpose != NULL) {
            fprintf(stream, "\nCommands %s:\n", commands[i].purpose);
        }
        fprintf(stream, "  %-10s%s\n", commands[i].command->name, commands[i].command->summary);
    }
    fputs("\nExamples:\n"
          "  lifeguard diagnose --pid 4242\n"
          "  lifeguard record -- mvn test\n"
          "  lifeguard demo\n"
          "  lifeguard check --help\n\n"
          "Exit status: 0 fine, 1 a finding, 2 bad usage or input, 3 undecided.\n",
          stream);
}

static enum exit_status refuse_command(const char *name)
{
    const char *names[G_N_ELEMENTS(commands) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        names[i] = commands[i].command->name;
    }
    g_autofree char *hint = nearest_hint(name, names);
    g_autoptr(GError) error = NULL;
    error_set(&error, "'%s' is not a command; %s", name, hint);
    return command_failed(error);
}

static enum exit_status dispatch(int argc, char **argv)
{
    /* "help run" is "run --help". */
    if (strcmp(argv[0], "help") == 0) {
        memmove(argv, argv + 1, (size_t)(argc - 1) * sizeof *argv);
        /* Not a literal, since commands strike secrets out of their arguments. */
        static char help_option[] = "--help";
        argv[argc - 1] = help_option;
    }
    const char *name = argv[0];
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0) {
        print_help(stdout);
        return EXIT_FINE;
    }
    if (strcmp(name, "--version") == 0) {
        puts("lifeguard " LIFEGUARD_VERSION);
        return EXIT_FINE;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (strcmp(name, commands[i].command->name) == 0) {
            return commands[i].command->run(commands[i].command, argc, argv);
        }
    }
    return refuse_command(name);
}

/* A closed stream's number would go to the next socket or file, and the results with it. Each
 * stand-in is opened the wrong way round, so that using it still fails. */
static bool occupy_closed_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0 &&
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) < 0) {
            return false;
        }
    }
    return true;
}

int main(int argc, char **argv)
{
    /* Only the character set: numbers keep their point in every locale. */
    setlocale(LC_CTYPE, ""); // NOLINT(concurrency-mt-unsafe): there is one thread so far
    /* libcurl and libevent write to sockets that a peer may have closed. */
    signal(SIGPIPE, SIG_IGN);
    /* A file past `ulimit -f` is then a failed write, as on a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    if (!occupy_closed_streams()) {
        perror("lifeguard: a standard stream is closed, and /dev/null cannot stand in");
        return EXIT_BAD_INPUT;
    }

    if (argc < 2) {
        print_help(stderr);
        return EXIT_BAD_INPUT;
    }
    enum exit_status status = dispatch(argc - 1, argv + 1);

    errno = 0;
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "lifeguard: cannot write the results: %s\n",
                errno != 0 ? g_strerror(errno) : "standard output is closed or full");
        return EXIT_BAD_INPUT;
    }
    return (int)status;
}
