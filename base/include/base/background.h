/* Threads that work beside a program and leave its signals to it. */
#pragma once

#include <glib.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/* Starts a thread called `name`, of at most 15 bytes, with asynchronous signals blocked. That
 * includes SIGPIPE, so its writes to a closed peer fail with EPIPE. */
bool background_start(pthread_t *thread, const char *name, void *(*run)(void *), void *context,
                      GError **error);

typedef struct ticker Ticker;

/* Calls `tick` on such a thread after each interval, until it returns false. Ticks keep to their
 * rate, and those that a slow one overran are skipped. */
Ticker *ticker_start(const char *name, int64_t interval_ns, bool (*tick)(void *context),
                     void *context, GError **error);

/* Waits for a tick that is under way, and frees the ticker. NULL does nothing. */
void ticker_stop(Ticker *ticker);
