/* The options that say which fleet, in which Redis. */
#include "shared.h"

#include "base/error.h"
#include "base/stop_signal.h"
#include "base/text_decoder.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define MAX_PASSWORD_BYTES 4096

void fleet_flags_clear(FleetFlags *flags)
{
    g_free(flags->address);
    g_free(flags->password_file);
    g_free(flags->name);
    g_free(flags->password);
}

const GOptionEntry *fleet_flags_entries(FleetFlags *flags)
{
    const GOptionArg text = G_OPTION_ARG_FILENAME;
    const GOptionEntry entries[G_N_ELEMENTS(flags->entries)] = {
        {"redis", 0, 0, text, &flags->address, "Where Redis is (default 127.0.0.1:6379)",
         "ADDRESS"},
        {"password-file", 0, 0, text, &flags->password_file, "Read Redis's password from a file",
         "FILE"},
        {"name", 0, 0, text, &flags->name, "Which fleet in that Redis (default 'default')", "NAME"},
        {"password", 0, G_OPTION_FLAG_HIDDEN, text, &flags->password, NULL, NULL},
        G_OPTION_ENTRY_NULL,
    };
    return memcpy(flags->entries, entries, sizeof entries);
}

static const char *choose(const char *option, const char *variable, const char *otherwise)
{
    const char *value = g_getenv(variable);
    if (option != NULL) {
        return option;
    }
    return value != NULL && value[0] != '\0' ? value : otherwise;
}

/* The first line. The path is not quoted, in case it is the password itself. */
static char *read_password(const char *path, GError **error)
{
    FILE *file = fopen(path, "re");
    char line[MAX_PASSWORD_BYTES + 2] = "";
    if (file == NULL || (fgets(line, sizeof line, file) == NULL && ferror(file))) {
        error_set(error, "cannot read the password file: %s", g_strerror(errno));
        g_clear_pointer(&file, fclose);
        return NULL;
    }
    fclose(file);
    size_t skipped = byte_order_mark_length(line, strlen(line));
    size_t end = strcspn(line, "\r\n");
    if (end == skipped || end > MAX_PASSWORD_BYTES) {
        error_set(error, "the password file must start with a line of 1 to %d bytes",
                  MAX_PASSWORD_BYTES);
        return NULL;
    }
    return g_strndup(line + skipped, end - skipped);
}

FleetLink *fleet_flags_connect(const FleetFlags *flags, GError **error)
{
    if (flags->password != NULL) {
        error_set(error, "other users can see a command line; give the password in "
                         "LIFEGUARD_REDIS_PASSWORD or with --password-file");
        return NULL;
    }
    const char *path = choose(flags->password_file, "LIFEGUARD_REDIS_PASSWORD_FILE", NULL);
    g_autofree char *from_file = path != NULL ? read_password(path, error) : NULL;
    if (path != NULL && from_file == NULL) {
        return NULL;
    }
    const struct fleet_link_options options = {
        .address = choose(flags->address, "LIFEGUARD_REDIS", "127.0.0.1"),
        .password = choose(from_file, "LIFEGUARD_REDIS_PASSWORD", NULL),
        .name = choose(flags->name, "LIFEGUARD_FLEET", "default"),
    };
    return stop_signal_watch(error) ? fleet_link_open(&options, error) : NULL;
}

enum exit_status fleet_failed(GError *error)
{
    if (stop_signal_received() == 0) {
        return command_failed(error);
    }
    g_prefix_error(&error, "stopped: ");
    command_failed(error);
    return EXIT_UNDECIDED;
}

bool fleet_parse_options(const struct command *command, int argc, char **argv,
                         const GOptionEntry *const *groups)
{
    g_auto(GStrv) rest = command_parse(command, argc, argv, groups);
    if (rest != NULL && rest[0] != NULL) {
        command_misused(command, "'%s' takes only options", command->name);
    }
    return rest != NULL && rest[0] == NULL;
}
