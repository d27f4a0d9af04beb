/* Starts and stops the monitor's parts, and runs its checks. */
#include "alarms/symptoms.h"
#include "base/error.h"
#include "monitor_state.h"
#include "views/exposition.h"

#include "base/terminal.h"

#define CHECK_INTERVAL_NS LG_MS(500)
#define TUNING_INTERVAL_NS LG_MS(50)

static void log_line(const lg_monitor *monitor, const char *text)
{
    g_autofree char *line = terminal_line(text);
    if (monitor->options.log != NULL) {
        monitor->options.log(line, monitor->options.context);
    } else {
        fprintf(stderr, "lifeguard: %s\n", line);
    }
}

static void announce(const lg_monitor *monitor, const lg_alarm *alarm)
{
    g_autofree char *line = g_strdup_printf("%s %s: %s", alarm->raised ? "alarm" : "cleared",
                                            lg_alarm_name(alarm->kind), alarm->text);
    log_line(monitor, line);
    if (monitor->options.on_alarm != NULL) {
        monitor->options.on_alarm(alarm, monitor->options.context);
    }
}

/* Returns the lines to log. */
static GPtrArray *resize_pools_locked(lg_monitor *monitor, const Sample *sample)
{
    GPtrArray *log = g_ptr_array_new_with_free_func(g_free);
    if (monitor->sizes_file != NULL) {
        sizes_file_poll(monitor->sizes_file, sample, log);
    }
    /* If the file has just resized a pool, the sample is stale and the tuner would undo that. */
    if (monitor->tuner != NULL && log->len == 0) {
        tuner_step(monitor->tuner, sample, log);
    }
    return log;
}

void lg_monitor_poll(lg_monitor *monitor)
{
    pthread_mutex_lock(&monitor->check_lock);
    g_autoptr(Sample) sample = sampler_take(monitor->sampler);
    g_autoptr(GArray) alarms = episodes_update(monitor->episodes, sample);
    g_autoptr(GPtrArray) log = resize_pools_locked(monitor, sample);
    for (size_t i = 0; i < alarms->len; i++) {
        announce(monitor, &g_array_index(alarms, lg_alarm, i));
    }
    for (size_t i = 0; i < log->len; i++) {
        log_line(monitor, log->pdata[i]);
    }
    pthread_mutex_unlock(&monitor->check_lock);
}

static bool tick(void *monitor)
{
    lg_monitor_poll(monitor);
    return true;
}

static bool read_options(lg_monitor *monitor, GError **error)
{
    lg_monitor_options *options = &monitor->options;
    if (options->interval_ns < 0 || options->status_interval_ns < 0) {
        return error_set(error, "an interval is negative; give 0 for the default");
    }
    if (options->interval_ns == 0) {
        options->interval_ns = options->tuning_count > 0 ? TUNING_INTERVAL_NS : CHECK_INTERVAL_NS;
    }
    monitor->labels = exposition_parse_labels(options->labels, error);
    if (monitor->labels == NULL || !alarm_limits_resolve(&options->limits, error)) {
        return false;
    }
    monitor->episodes = episodes_create(&options->limits);
    if (options->tuning_count > 0) {
        monitor->tuner = tuner_create(options->tunings, options->tuning_count, error);
        if (monitor->tuner == NULL) {
            return false;
        }
    }
    if (options->sizes_file != NULL) {
        g_autoptr(Sample) sample = sample_take(options->clock);
        monitor->sizes_file = sizes_file_open(options->sizes_file, sample, error);
        return monitor->sizes_file != NULL;
    }
    return true;
}

static bool start_threads(lg_monitor *monitor, GError **error)
{
    const lg_monitor_options *options = &monitor->options;
    if (options->address != NULL) {
        const struct http_server_options server = {
            .address = options->address, .handle = monitor_answer, .context = monitor};
        monitor->server = http_server_start(&server, error);
        if (monitor->server == NULL) {
            return false;
        }
    }
    if (options->status_interval_ns > 0) {
        monitor->status = status_printer_start(stderr, options->status_interval_ns, error);
        if (monitor->status == NULL) {
            return false;
        }
    }
    if (options->clock == NULL && monitor->source.take == NULL) {
        monitor->ticker = ticker_start("lg-monitor", options->interval_ns, tick, monitor, error);
        return monitor->ticker != NULL;
    }
    return true;
}

lg_status monitor_create_foreign(const lg_monitor_options *options,
                                 const struct foreign_source *source, lg_monitor **monitor,
                                 lg_monitor_error *error)
{
    lg_monitor *made = g_new(lg_monitor, 1);
    *made = (lg_monitor){
        .options = options != NULL ? *options : (lg_monitor_options){0},
        .source = *source,
        .check_lock = PTHREAD_MUTEX_INITIALIZER,
    };
    made->start_ns = lg_clock_now(made->options.clock);
    made->sampler = sampler_create(source, made->options.clock);

    g_autoptr(GError) cause = NULL;
    bool is_valid = read_options(made, &cause);
    if (!is_valid || !start_threads(made, &cause)) {
        if (error != NULL) {
            g_strlcpy(error->text, cause->message, sizeof error->text);
        }
        lg_monitor_destroy(made);
        return is_valid ? LG_FAILED : LG_INVALID;
    }
    *monitor = made;
    lg_monitor_poll(made);
    return LG_OK;
}

lg_status lg_monitor_create(const lg_monitor_options *options, lg_monitor **monitor,
                            lg_monitor_error *error)
{
    return monitor_create_foreign(options, &(struct foreign_source){0}, monitor, error);
}

void lg_monitor_destroy(lg_monitor *monitor)
{
    if (monitor == NULL) {
        return;
    }
    ticker_stop(monitor->ticker);
    status_printer_stop(monitor->status);
    http_server_stop(monitor->server);
    g_clear_pointer(&monitor->tuner, tuner_destroy);
    g_clear_pointer(&monitor->sizes_file, sizes_file_close);
    g_clear_pointer(&monitor->episodes, episodes_destroy);
    sampler_destroy(monitor->sampler);
    g_strfreev(monitor->labels);
    pthread_mutex_destroy(&monitor->check_lock);
    g_free(monitor);
}

const char *lg_monitor_url(const lg_monitor *monitor)
{
    return monitor->server != NULL ? http_server_url(monitor->server) : NULL;
}

void lg_monitor_set_draining(lg_monitor *monitor, bool draining)
{
    monitor->draining = draining;
}
