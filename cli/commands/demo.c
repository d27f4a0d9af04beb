/* lifeguard demo: the freeze, its diagnosis and its fix. */
#include "command.h"
#include "options/run.h"

#include "base/stop_signal.h"
#include "run/demo.h"

static enum exit_status run(const struct command *command, int argc, char **argv)
{
    g_autofree char *speed = NULL;
    gboolean pause = FALSE;
    const GOptionEntry entries[] = {
        {"pause", 0, 0, G_OPTION_ARG_NONE, &pause, "Wait for Enter between the parts", NULL},
        {"speed", 0, 0, G_OPTION_ARG_FILENAME, &speed, "Divide every duration by X", "X"},
        G_OPTION_ENTRY_NULL,
    };
    g_auto(GStrv) rest =
        command_parse(command, argc, argv, (const GOptionEntry *[]){entries, NULL});
    if (rest == NULL) {
        return EXIT_BAD_INPUT;
    }
    if (rest[0] != NULL) {
        return command_misused(command, "the demo takes no scenario; 'lifeguard run' does");
    }

    g_autoptr(GError) error = NULL;
    struct demo_options options = {.pause = pause};
    if (!run_speed_read(speed, &options.speed, &error) || !stop_signal_watch(&error)) {
        return command_failed(error);
    }
    switch (demo_play(&options, &error)) {
    case DEMO_SHOWN:
        return EXIT_FINE;
    case DEMO_STOPPED:
        return EXIT_UNDECIDED;
    case DEMO_FAILED:
        break;
    }
    return command_failed(error);
}

const struct command demo_command = {
    .name = "demo",
    .arguments = "",
    .summary = "Watch a pool freeze, see why, and see the fix",
    .examples = "  lifeguard demo\n"
                "  lifeguard demo --pause      at your own pace, in front of a room\n",
    .run = run,
};
