/* The pages that the monitor serves. None changes anything, and none waits for a pool. */
#include "alarms/symptoms.h"
#include "base/deadlock_text.h"
#include "base/json_text.h"
#include "monitor/json.h"
#include "monitor_state.h"
#include "views/exposition.h"
#include "views/pool_metrics.h"

#include <string.h>

#define HTTP_FINE 200
#define HTTP_UNAVAILABLE 503
#define SILENT_NS LG_SECONDS(10)
#define SILENT_TEXT "the process does not answer\n"

static void write_monitor_metrics(lg_metrics *metrics, lg_monitor *monitor, const Sample *sample)
{
    g_autoptr(GArray) alarms = episodes_raised(monitor->episodes, sample);
    lg_metrics_family(metrics, "lifeguard_alarm", LG_METRIC_GAUGE, "1 for each raised alarm.");
    for (size_t i = 0; i < alarms->len; i++) {
        const lg_alarm *alarm = &g_array_index(alarms, lg_alarm, i);
        const char *labels[] = {"name", alarm->pool, "alarm", lg_alarm_name(alarm->kind), NULL};
        lg_metrics_sample(metrics, labels, 1);
    }
    lg_metrics_family(metrics, "lifeguard_draining", LG_METRIC_GAUGE,
                      "1 while the process finishes its work before it stops.");
    lg_metrics_sample(metrics, NULL, monitor->draining);
    if (monitor->sizes_file != NULL) {
        lg_metrics_family(metrics, "lifeguard_sizes_file_refused", LG_METRIC_GAUGE,
                          "1 while the sizes file is wrong and the old sizes stay.");
        lg_metrics_sample(metrics, NULL, sizes_file_is_refused(monitor->sizes_file));
    }
}

static void answer_metrics(HttpExchange *exchange, lg_monitor *monitor)
{
    g_autoptr(Sample) sample = sampler_take(monitor->sampler);
    lg_metrics metrics = exposition_begin((const char *const *)monitor->labels);
    pool_metrics_write(&metrics, sample);
    write_monitor_metrics(&metrics, monitor, sample);
    if (monitor->options.add_metrics != NULL) {
        metrics.family = NULL;
        monitor->options.add_metrics(&metrics, monitor->options.context);
    }
    g_autoptr(GString) text = exposition_end(&metrics);
    http_reply(exchange, HTTP_FINE, EXPOSITION_CONTENT_TYPE, text->str, text->len);
}

static bool is_silent(const ForeignSnapshot *snapshot)
{
    return snapshot != NULL && lg_clock_now(NULL) - snapshot->taken_ns > SILENT_NS;
}

static void answer_live(HttpExchange *exchange, lg_monitor *monitor)
{
    g_autofree lg_deadlock *own = g_new(lg_deadlock, 1);
    const struct foreign_source *source = &monitor->source;
    ForeignSnapshot *foreign = source->take != NULL ? source->take(source->context) : NULL;
    const lg_deadlock *report = foreign != NULL         ? foreign->snapshot.deadlock
                                : lg_deadlock_find(own) ? own
                                                        : NULL;
    if (report != NULL) {
        g_autofree char *text = deadlock_text(report);
        http_reply_text(exchange, HTTP_UNAVAILABLE, text);
    } else if (is_silent(foreign)) {
        http_reply_text(exchange, HTTP_UNAVAILABLE, SILENT_TEXT);
    } else {
        http_reply_text(exchange, HTTP_FINE, "ok\n");
    }
    foreign_snapshot_release(foreign);
}

static void answer_ready(HttpExchange *exchange, lg_monitor *monitor)
{
    g_autoptr(Sample) sample = sample_take_from(&monitor->source, monitor->options.clock);
    g_autoptr(GString) reasons = g_string_new(monitor->draining ? "draining\n" : "");
    g_string_append(reasons, is_silent(sample->foreign) ? SILENT_TEXT : "");
    if (sample->snapshot->deadlock != NULL) {
        g_string_append(reasons, "deadlock\n");
    }
    for (size_t i = 0; i < sample->pool_count; i++) {
        g_autofree char *text = saturation_text(&sample->pools[i], &monitor->options.limits);
        if (text != NULL) {
            g_string_append_printf(reasons, "saturated: pool '%s' %s\n", sample->pools[i].name,
                                   text);
        }
    }
    if (reasons->len > 0) {
        http_reply_text(exchange, HTTP_UNAVAILABLE, reasons->str);
    } else {
        http_reply_text(exchange, HTTP_FINE, "ok\n");
    }
}

json_t *monitor_json(lg_monitor *monitor)
{
    g_autoptr(Sample) sample = sample_take_from(&monitor->source, monitor->options.clock);
    g_autoptr(GArray) raised = episodes_raised(monitor->episodes, sample);
    json_t *alarms = json_array();
    for (size_t i = 0; i < raised->len; i++) {
        const lg_alarm *alarm = &g_array_index(raised, lg_alarm, i);
        json_array_append_new(alarms,
                              json_pack("{s:s, s:s, s:s}", "alarm", lg_alarm_name(alarm->kind),
                                        "pool", alarm->pool, "text", alarm->text));
    }
    json_t *document = sample_json(sample, monitor->start_ns, true);
    json_object_set_new(document, "alarms", alarms);
    json_set_flag(document, "draining", monitor->draining);
    return document;
}

static int append_json(const char *bytes, size_t length, void *text)
{
    g_string_append_len(text, bytes, (gssize)length);
    return 0;
}

static void answer_pools(HttpExchange *exchange, lg_monitor *monitor)
{
    json_auto_t *document = monitor_json(monitor);
    g_autoptr(GString) text = g_string_new(NULL);
    json_dump_callback(document, append_json, text, JSON_REAL_PRECISION(15));
    g_string_append_c(text, '\n');
    http_reply(exchange, HTTP_FINE, "application/json", text->str, text->len);
}

static void answer_index(HttpExchange *exchange, lg_monitor *monitor)
{
    (void)monitor;
    http_reply_text(exchange, HTTP_FINE,
                    "/metrics  figures for Prometheus\n"
                    "/livez    503 during a deadlock\n"
                    "/readyz   503 when frozen, saturated or draining\n"
                    "/pools    every pool and worker, as JSON\n");
}

void monitor_answer(HttpExchange *exchange, void *context)
{
    static const struct {
        const char *path;
        void (*answer)(HttpExchange *exchange, lg_monitor *monitor);
    } pages[] = {
        {"/metrics", answer_metrics}, {"/livez", answer_live}, {"/readyz", answer_ready},
        {"/pools", answer_pools},     {"/", answer_index},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pages); i++) {
        if (strcmp(http_path(exchange), pages[i].path) == 0) {
            pages[i].answer(exchange, context);
        }
    }
}
