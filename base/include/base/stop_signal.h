/* Ctrl-C and SIGTERM as a request to stop, which a command answers in its own time. */
#pragma once

#include <glib.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* From now on SIGINT and SIGTERM are only recorded, and interrupted system calls restart. Another
 * one, half a second or more after the first, ends the process at once. Call it from the main
 * thread before the others below, which are safe from any thread. */
bool stop_signal_watch(GError **error);

/* The first signal that came, or 0. */
int stop_signal_received(void);

/* A descriptor for poll or libevent that stays readable once a signal has come. Never read it. */
int stop_signal_fd(void);

/* Waits for a signal, and says whether one has come. INT64_MAX waits without a limit. */
bool stop_signal_wait(int64_t timeout_ns);

/* Makes the signals that end a command wait, on this thread, while it has files to clear up.
 * Returns the mask to give to stop_signal_allow. */
sigset_t stop_signal_defer(void);
void stop_signal_allow(const sigset_t *before);
