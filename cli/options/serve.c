/* The options that let a long-running command be watched and steered. */
#include "options/serve.h"
#include "options/flag.h"

#include "base/duration.h"
#include "base/error.h"
#include "base/terminal.h"
#include "monitor/json.h"
#include "monitor/status.h"
#include "top/view.h"

#include <string.h>

#define DEFAULT_GRACE_NS (10 * NS_PER_S)
#define VIEW_INTERVAL_NS (250 * NS_PER_MS)
#define BLOCK_INTERVAL_NS NS_PER_S

struct serving {
    int64_t grace_ns;
    lg_monitor *monitor;
    TopView *view;
    StatusPrinter *blocks;
};

void serve_options_clear(ServeOptions *options)
{
    g_free(options->address);
    g_strfreev(options->labels);
    g_free(options->sizes_file);
    g_strfreev(options->tunings);
    g_free(options->grace);
}

GOptionEntry serve_address_entry(ServeOptions *options)
{
    return (GOptionEntry){
        .long_name = "serve",
        .arg = G_OPTION_ARG_FILENAME,
        .arg_data = &options->address,
        .description = "Serve metrics and health checks",
        .arg_description = "[HOST:]PORT",
    };
}

GOptionEntry serve_label_entry(ServeOptions *options)
{
    return (GOptionEntry){
        .long_name = "label",
        .arg = G_OPTION_ARG_FILENAME_ARRAY,
        .arg_data = &options->labels,
        .description = "Add a label to every metric",
        .arg_description = "NAME=VALUE",
    };
}

bool serve_check_labels(const ServeOptions *options, GError **error)
{
    return options->labels == NULL || options->address != NULL ||
           error_set(error, "--label has no metrics to go on; add --serve");
}

void serve_announce(const lg_monitor *monitor)
{
    fprintf(stderr, "Serving %s/metrics, /livez, /readyz and /pools\n", lg_monitor_url(monitor));
}

const GOptionEntry *serve_options_entries(ServeOptions *options)
{
    const GOptionEntry entries[SERVE_OPTION_COUNT + 1] = {
        serve_address_entry(options),
        {"top", 0, 0, G_OPTION_ARG_NONE, &options->top, "Show the pools on a full screen", NULL},
        serve_label_entry(options),
        {"sizes", 0, 0, G_OPTION_ARG_FILENAME, &options->sizes_file,
         "Follow the pool sizes in a YAML file", "FILE"},
        {"tune", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->tunings,
         "Let a pool size itself within bounds", "POOL=MIN..MAX"},
        {"grace", 0, 0, G_OPTION_ARG_FILENAME, &options->grace,
         "Time to drain after SIGTERM (default 10s)", "TIME"},
        G_OPTION_ENTRY_NULL,
    };
    memcpy(options->entries, entries, sizeof entries);
    return options->entries;
}

static bool read_bound(const char *text, int32_t *bound)
{
    guint64 number = 0;
    bool is_number = g_ascii_string_to_unsigned(text, 10, 0, INT32_MAX, &number, NULL);
    *bound = (int32_t)number;
    return is_number;
}

/* Cuts the setting at its '=', which leaves the pool's name. */
static bool read_tuning(char *setting, lg_tuning *tuning, GError **error)
{
    char *equals = strrchr(setting, '=');
    g_auto(GStrv) bounds = g_strsplit(equals != NULL ? equals + 1 : "", "..", -1);
    if (equals == NULL || equals == setting || g_strv_length(bounds) != 2 ||
        !read_bound(bounds[0], &tuning->min_threads) ||
        !read_bound(bounds[1], &tuning->max_threads)) {
        return error_set(error, "--tune cannot read '%s'; write POOL=MIN..MAX, as in web=2..64",
                         setting);
    }
    *equals = '\0';
    tuning->pool = setting;
    return true;
}

static bool start_monitor(Serving *serving, const ServeOptions *options,
                          void (*add_metrics)(lg_metrics *, void *), void *context, GError **error)
{
    g_auto(GStrv) settings = g_strdupv(options->tunings);
    size_t count = settings != NULL ? g_strv_length(settings) : 0;
    g_autofree lg_tuning *tunings = g_new0(lg_tuning, count);
    for (size_t i = 0; i < count; i++) {
        if (!read_tuning(settings[i], &tunings[i], error)) {
            return false;
        }
    }
    const lg_monitor_options monitor = {
        .address = options->address,
        .labels = (const char *const *)options->labels,
        .sizes_file = options->sizes_file,
        .tunings = tunings,
        .tuning_count = count,
        .add_metrics = add_metrics,
        .context = context,
    };
    lg_monitor_error failure;
    if (lg_monitor_create(&monitor, &serving->monitor, &failure) != LG_OK) {
        return error_set(error, "%s", failure.text);
    }
    if (options->address != NULL) {
        serve_announce(serving->monitor);
    }
    return true;
}

static json_t *fetch_own(void *monitor, GError **error)
{
    (void)error;
    return monitor_json(monitor);
}

static bool start_view(Serving *serving, GError **error)
{
    const char *url = lg_monitor_url(serving->monitor);
    const struct top_source source = {url != NULL ? url : g_get_prgname(), fetch_own,
                                      serving->monitor};
    FILE *stream = terminal_is_interactive(stdout) ? stdout : stderr;
    if (terminal_is_interactive(stream)) {
        g_autoptr(GError) refusal = NULL;
        serving->view = top_view_start(&source, stream, VIEW_INTERVAL_NS, &refusal);
        if (serving->view != NULL) {
            return true;
        }
        fprintf(stderr, "lifeguard: %s; printing plain blocks\n", refusal->message);
    }
    serving->blocks = status_printer_start(stderr, BLOCK_INTERVAL_NS, error);
    return serving->blocks != NULL;
}

Serving *serving_start(const ServeOptions *options, void (*add_metrics)(lg_metrics *, void *),
                       void *context, GError **error)
{
    g_autoptr(Serving) serving = g_new0(Serving, 1);
    serving->grace_ns = DEFAULT_GRACE_NS;
    if (!flag_read_duration("grace", options->grace, 0, &serving->grace_ns, error) ||
        !serve_check_labels(options, error)) {
        return NULL;
    }
    bool wants_monitor = options->address != NULL || options->top || options->sizes_file != NULL ||
                         options->tunings != NULL;
    if (wants_monitor && !start_monitor(serving, options, add_metrics, context, error)) {
        return NULL;
    }
    if (options->top && !start_view(serving, error)) {
        return NULL;
    }
    return g_steal_pointer(&serving);
}

int64_t serving_begin_drain(Serving *serving)
{
    g_clear_pointer(&serving->view, top_view_stop);
    if (serving->monitor != NULL) {
        lg_monitor_set_draining(serving->monitor, true);
    }
    fprintf(stderr, "Stopping: no new work, and up to %s for the rest. Ctrl-C stops at once.\n",
            duration_format(serving->grace_ns).text);
    return serving->grace_ns;
}

void serving_report_left(const Serving *serving)
{
    (void)serving;
    g_autofree char *text = status_left_text();
    fputs(text, stderr);
}

void serving_stop(Serving *serving)
{
    if (serving == NULL) {
        return;
    }
    top_view_stop(serving->view);
    status_printer_stop(serving->blocks);
    lg_monitor_destroy(serving->monitor);
    g_free(serving);
}
