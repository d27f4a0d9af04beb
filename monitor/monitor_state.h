/* What the monitor's checks and its server share. */
#pragma once

#include "alarms/episodes.h"
#include "base/background.h"
#include "base/http_server.h"
#include "lifeguard/monitor.h"
#include "monitor/status.h"
#include "sampling/sampler.h"
#include "sizing/sizes_file.h"
#include "sizing/tuner.h"

#include <stdatomic.h>

/* All but the marked fields are fixed at create. */
struct lg_monitor {
    lg_monitor_options options;   /* only its limits, callbacks and clock are valid later */
    struct foreign_source source; /* zero for this process */
    GStrv labels;
    int64_t start_ns;
    Sampler *sampler;
    Episodes *episodes;
    atomic_bool draining;

    /* Held through a check and its callbacks. The server never takes it, so a callback or a log
     * that blocks cannot silence the server. */
    pthread_mutex_t check_lock;
    SizesFile *sizes_file; /* check_lock; may be NULL */
    Tuner *tuner;          /* check_lock; may be NULL */

    HttpServer *server;
    Ticker *ticker;
    StatusPrinter *status;
};

/* The server's handler. `context` is the monitor. */
void monitor_answer(HttpExchange *exchange, void *context);
