/* Watches every pool in the process: metrics, health checks, alarms and resizing. It works on
 * threads of its own, so it goes on while every pool is frozen. Link lifeguard-monitor. */
#pragma once

#include "lifeguard/alarms.h"
#include "lifeguard/clock.h"
#include "lifeguard/metrics.h"

typedef struct lg_monitor lg_monitor;

/* Lets the monitor set the core threads of the pools with this name. */
typedef struct lg_tuning {
    const char *pool;
    int32_t min_threads; /* at least 1 */
    int32_t max_threads;
} lg_tuning;

/* Zero means the default. Everything but `context` and `clock` is copied. */
typedef struct lg_monitor_options {
    /* Where to serve /metrics, /livez, /readyz and /pools: "PORT" for loopback, or "HOST:PORT".
     * Port 0 picks a free one. Default: no server. */
    const char *address;
    /* Labels for every metric, as "pod=web-1", with NULL at the end. */
    const char *const *labels;
    /* A YAML file with the `pools` keys of a scenario, to be followed as it changes. */
    const char *sizes_file;
    const lg_tuning *tunings;
    size_t tuning_count;
    lg_alarm_limits limits;
    int64_t interval_ns;        /* between checks; default 500 ms, or 50 ms with tunings */
    int64_t status_interval_ns; /* between status blocks on standard error; default: none */

    /* These two run inside a check, one call at a time, and must not poll or destroy the monitor.
     * `log` gets each alarm and each change to the sizes file as a line with no newline. By
     * default the lines go to standard error. */
    void (*on_alarm)(const lg_alarm *alarm, void *context);
    void (*log)(const char *line, void *context);
    /* Runs on the server's thread in each scrape. It must not wait for a pool. */
    void (*add_metrics)(lg_metrics *metrics, void *context);
    void *context;

    /* For tests. With a manual clock, checks happen only in lg_monitor_poll. */
    lg_clock *clock;
} lg_monitor_options;

typedef struct lg_monitor_error {
    char text[512];
} lg_monitor_error;

/* Starts watching the pools that exist and those made later. `options` and `error` may be NULL.
 *
 * LG_OK
 * LG_INVALID  An option or the sizes file is wrong, and `error` says how.
 * LG_FAILED   The system refused the address or a thread, and `error` says why. */
LG_API LG_MUST_USE lg_status lg_monitor_create(const lg_monitor_options *options,
                                               lg_monitor **monitor, lg_monitor_error *error);

/* Stops the server and the checks. No callback runs after it returns. NULL does nothing. */
LG_API void lg_monitor_destroy(lg_monitor *monitor);

/* "http://127.0.0.1:9464", or NULL if there is no server. */
LG_API const char *lg_monitor_url(const lg_monitor *monitor);

/* While it is draining, /readyz answers 503. Safe from any thread and from a signal handler. */
LG_API void lg_monitor_set_draining(lg_monitor *monitor, bool draining);

/* Makes one check now: alarms, the sizes file and tuning. Safe from any thread. */
LG_API void lg_monitor_poll(lg_monitor *monitor);
