/* lifeguard top: a live view of another process's pools. */
#include "command.h"
#include "options/flag.h"
#include "options/probe.h"
#include "options/watched_jvm.h"

#include "base/duration.h"
#include "base/stop_signal.h"
#include "base/terminal.h"
#include "monitor/json.h"
#include "top/plain.h"
#include "top/view.h"

#define MIN_INTERVAL_NS (10 * NS_PER_MS)

/* Returns false if the terminal cannot show the view. */
static bool show_view(const struct top_source *source, int64_t interval_ns)
{
    g_autoptr(GError) error = NULL;
    TopView *view = top_view_start(source, stdout, interval_ns, &error);
    if (view == NULL) {
        fprintf(stderr, "lifeguard: %s; printing plain blocks\n", error->message);
        return false;
    }
    stop_signal_wait(INT64_MAX);
    top_view_stop(view);
    return true;
}

static enum exit_status show(const struct top_source *source, int64_t interval_ns, int count)
{
    g_autoptr(GError) error = NULL;
    if (!stop_signal_watch(&error)) {
        return command_failed(error);
    }
    if (count == 0 && terminal_is_interactive(stdout) && show_view(source, interval_ns)) {
        return EXIT_FINE;
    }
    static const enum exit_status statuses[] = {
        [TOP_CLEAR] = EXIT_FINE, [TOP_DEADLOCK] = EXIT_FINDING, [TOP_LOST] = EXIT_UNDECIDED};
    return statuses[top_print_blocks(source, stdout, interval_ns, count)];
}

static enum exit_status watch(const char *where, int64_t interval_ns, int count)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Remote) remote = remote_create(where, &error);
    if (remote == NULL) {
        return command_failed(error);
    }
    const struct top_source source = remote_source(remote);
    json_auto_t *first = source.fetch(source.context, &error);
    if (first == NULL && error->domain == G_FILE_ERROR) {
        return command_failed(error);
    }
    if (first == NULL) {
        g_autoptr(GError) advice = g_error_new(
            error->domain, 0, "%s; give the address that a monitor serves", error->message);
        return command_failed(advice);
    }
    return show(&source, interval_ns, count);
}

static json_t *fetch_from_jvm(void *watched, GError **error)
{
    return watched_jvm_update(watched, error) ? monitor_json(watched_jvm_monitor(watched)) : NULL;
}

/* The view shows the alarms itself. */
static void log_nothing(const char *line, void *context)
{
    (void)line;
    (void)context;
}

static enum exit_status watch_jvm(int pid, int64_t interval_ns, int count)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(WatchedJvm) watched =
        watched_jvm_start(pid, true, &(lg_monitor_options){.log = log_nothing}, &error);
    if (watched == NULL) {
        return command_failed(error);
    }
    g_autofree char *title = g_strdup_printf("JVM %d", pid);
    return show(&(struct top_source){title, fetch_from_jvm, watched}, interval_ns, count);
}

static enum exit_status parse_and_watch(const struct command *command, int argc, char **argv)
{
    g_autofree char *interval = NULL;
    g_autofree char *count = NULL;
    g_autofree char *pid_text = NULL;
    const GOptionEntry entries[] = {
        {"pid", 0, 0, G_OPTION_ARG_FILENAME, &pid_text, "Watch this running JVM", "PID"},
        {"interval", 0, 0, G_OPTION_ARG_FILENAME, &interval, "Time between updates (default 1s)",
         "TIME"},
        {"count", 0, 0, G_OPTION_ARG_FILENAME, &count, "Print N plain blocks, then stop", "N"},
        G_OPTION_ENTRY_NULL,
    };
    g_auto(GStrv) rest =
        command_parse(command, argc, argv, (const GOptionEntry *[]){entries, NULL});
    if (rest == NULL) {
        return EXIT_BAD_INPUT;
    }
    if (g_strv_length(rest) != (pid_text != NULL ? 0 : 1)) {
        return command_misused(command, "give one URL, or --pid PID");
    }
    g_autoptr(GError) error = NULL;
    int64_t interval_ns = NS_PER_S;
    int rounds = 0;
    int pid = 0;
    if (!flag_read_count("pid", pid_text, 1, INT_MAX, &pid, &error) ||
        !flag_read_duration("interval", interval, MIN_INTERVAL_NS, &interval_ns, &error) ||
        !flag_read_count("count", count, 1, INT_MAX, &rounds, &error)) {
        return command_misused(command, "%s", error->message);
    }
    return pid > 0 ? watch_jvm(pid, interval_ns, rounds) : watch(rest[0], interval_ns, rounds);
}

static enum exit_status run(const struct command *command, int argc, char **argv)
{
    return run_with_secrets_hidden(command, argc, argv, parse_and_watch);
}

const struct command top_command = {
    .name = "top",
    .arguments = "[URL]",
    .summary = "Show the pools of a JVM, or of a process that serves our metrics",
    .examples = "  lifeguard run shared-pool --hold --serve 9464    (in one terminal)\n"
                "  lifeguard top 9464                               (in another)\n"
                "  lifeguard top http://localhost:9464 --count 1\n"
                "  lifeguard top --pid 4242\n",
    .run = run,
};
