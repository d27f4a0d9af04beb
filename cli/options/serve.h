/* The options that let a long-running command be watched and steered: --serve, --top, --label,
 * --sizes, --tune and --grace. */
#pragma once

#include <glib.h>
#include <lifeguard/metrics.h>
#include <lifeguard/monitor.h>

#define SERVE_OPTION_COUNT 6

/* Declare it as `g_auto(ServeOptions) serve = {0}`. */
typedef struct {
    char *address;
    gboolean top;
    GStrv labels;
    char *sizes_file;
    GStrv tunings;
    char *grace;
    GOptionEntry entries[SERVE_OPTION_COUNT + 1];
} ServeOptions;

void serve_options_clear(ServeOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ServeOptions, serve_options_clear)

/* A group for command_parse. */
const GOptionEntry *serve_options_entries(ServeOptions *options);

/* For a command that takes only --serve and --label, and starts a monitor of its own. */
GOptionEntry serve_address_entry(ServeOptions *options);
GOptionEntry serve_label_entry(ServeOptions *options);
bool serve_check_labels(const ServeOptions *options, GError **error);

/* Says on standard error where the monitor serves. */
void serve_announce(const lg_monitor *monitor);

typedef struct serving Serving;

/* Starts what the options ask for, which may be nothing, and prints the server's URL to standard
 * error. Pools may be made before or after. `add_metrics` may be NULL; it runs on the server's
 * thread until serving_stop.
 *
 * With --top on a terminal, the view takes the screen. What the command prints there meanwhile is
 * kept and shown when the view closes, and the key q sends the process SIGINT. Off a terminal it
 * prints status blocks. Either way, the command should print no progress or status of its own. */
Serving *serving_start(const ServeOptions *options, void (*add_metrics)(lg_metrics *, void *),
                       void *context, GError **error);

/* Call it once a signal has stopped the intake. It closes the view, makes /readyz answer 503 and
 * says that the command is draining. Returns the grace period in nanoseconds. */
int64_t serving_begin_drain(Serving *serving);

/* Call it when the work or the grace period has ended, before cancelling anything. Says on
 * standard error what each pool still holds. For commands whose work is in pools. */
void serving_report_left(const Serving *serving);

/* Call it before printing the results. NULL does nothing. */
void serving_stop(Serving *serving);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Serving, serving_stop)
