/* lifeguard watch: alarms, health checks and metrics for the pools of a running JVM. */
#include "command.h"
#include "options/flag.h"
#include "options/serve.h"
#include "options/watched_jvm.h"

#include "base/deadlock_text.h"
#include "base/duration.h"
#include "base/stop_signal.h"
#include "base/terminal.h"

/* It takes two looks to see a freeze, which should show within 2 s. */
#define INTERVAL_NS (700 * NS_PER_MS)

/* A freeze is told once, and not again for each thread that joins it. */
static void tell_new_freeze(const WatchedJvm *watched, bool *was_frozen)
{
    const lg_deadlock *report = watched_jvm_deadlock(watched);
    if (report != NULL && !*was_frozen) {
        g_autofree char *text = deadlock_text(report);
        g_autofree char *printable = terminal_printable(text);
        fputs(printable, stderr);
    }
    *was_frozen = report != NULL;
}

static void keep_watching(WatchedJvm *watched, int pid)
{
    bool was_frozen = false;
    tell_new_freeze(watched, &was_frozen);
    for (int failures = 0; !stop_signal_wait(INTERVAL_NS);) {
        g_autoptr(GError) error = NULL;
        if (watched_jvm_update(watched, &error)) {
            failures = 0;
            tell_new_freeze(watched, &was_frozen);
        } else if (watched_jvm_has_ended(watched)) {
            fprintf(stderr, "lifeguard: JVM %d has ended\n", pid);
            return;
        } else if (++failures == 2) { /* the first may be only the JVM on its way out */
            g_autofree char *cause = terminal_line(error->message);
            fprintf(stderr, "lifeguard: %s; still trying\n", cause);
        }
    }
}

static enum exit_status watch(int pid, const lg_monitor_options *options)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(WatchedJvm) watched = watched_jvm_start(pid, false, options, &error);
    if (watched == NULL || !stop_signal_watch(&error)) {
        return command_failed(error);
    }
    if (options->address != NULL) {
        serve_announce(watched_jvm_monitor(watched));
    } else {
        fprintf(stderr, "Watching JVM %d. Alarms and reports will appear here.\n", pid);
    }
    keep_watching(watched, pid);
    return EXIT_FINE;
}

static enum exit_status run(const struct command *command, int argc, char **argv)
{
    g_autofree char *pid_text = NULL;
    g_auto(ServeOptions) serve = {0};
    const GOptionEntry entries[] = {
        {"pid", 0, 0, G_OPTION_ARG_FILENAME, &pid_text, "The JVM to watch", "PID"},
        serve_address_entry(&serve),
        serve_label_entry(&serve),
        G_OPTION_ENTRY_NULL,
    };
    g_auto(GStrv) rest =
        command_parse(command, argc, argv, (const GOptionEntry *[]){entries, NULL});
    if (rest == NULL) {
        return EXIT_BAD_INPUT;
    }
    g_autoptr(GError) error = NULL;
    int pid = 0;
    if (!flag_read_count("pid", pid_text, 1, INT_MAX, &pid, &error)) {
        return command_misused(command, "%s", error->message);
    }
    if (pid == 0 || rest[0] != NULL) {
        return command_misused(command, "give the JVM as --pid PID");
    }
    if (!serve_check_labels(&serve, &error)) {
        return command_misused(command, "%s", error->message);
    }
    const lg_monitor_options options = {.address = serve.address,
                                        .labels = (const char *const *)serve.labels};
    return watch(pid, &options);
}

const struct command watch_command = {
    .name = "watch",
    .arguments = "--pid PID",
    .summary = "Give a running JVM's pools alarms, health checks and metrics",
    .examples = "  lifeguard watch --pid 4242\n"
                "  lifeguard watch --pid 4242 --serve 9464 --label service=billing\n",
    .run = run,
};
