/* A monitor that is fed from a running JVM, for --pid. */
#pragma once

#include <glib.h>
#include <lifeguard/deadlock.h>
#include <lifeguard/monitor.h>

typedef struct watched_jvm WatchedJvm;

/* Attaches, looks once and starts the monitor. `names_every_task` is as for jvm_watch_create. */
WatchedJvm *watched_jvm_start(int pid, bool names_every_task, const lg_monitor_options *options,
                              GError **error);
void watched_jvm_stop(WatchedJvm *watched);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WatchedJvm, watched_jvm_stop)

/* Looks again, and runs the monitor's checks. After a failure it attaches anew. One call at a time.
 */
bool watched_jvm_update(WatchedJvm *watched, GError **error);

/* Once true, no update touches the pid again, which may have gone to another process. */
bool watched_jvm_has_ended(WatchedJvm *watched);

/* The report of a deadlock that lasts, or NULL. Valid until the next update. */
const lg_deadlock *watched_jvm_deadlock(const WatchedJvm *watched);

lg_monitor *watched_jvm_monitor(const WatchedJvm *watched);
