/* Hands each look to the monitor, whose server answers from the latest and never waits for the JVM.
 */
#include "options/watched_jvm.h"

#include "base/error.h"
#include "diagnose/live.h"
#include "monitor/foreign.h"

#include <pthread.h>

struct watched_jvm {
    int pid;
    bool names_every_task;
    LiveJvm *jvm;
    JvmWatch *watch; /* NULL after a failure */
    lg_monitor *monitor;
    pthread_mutex_t lock;
    ForeignSnapshot *latest; /* lock, except for reads by the thread that updates */
};

static ForeignSnapshot *take_latest(void *context)
{
    WatchedJvm *watched = context;
    pthread_mutex_lock(&watched->lock);
    ForeignSnapshot *snapshot = foreign_snapshot_retain(watched->latest);
    pthread_mutex_unlock(&watched->lock);
    return snapshot;
}

static bool attach(WatchedJvm *watched, GError **error)
{
    if (watched->jvm != NULL && watched_jvm_has_ended(watched)) {
        return error_set(error, "JVM %d has ended", watched->pid);
    }
    LiveJvm *jvm = live_jvm_open(watched->pid, error);
    if (jvm != NULL) {
        live_jvm_close(watched->jvm);
        watched->jvm = jvm;
        watched->watch = jvm_watch_create(jvm, watched->names_every_task);
    }
    return jvm != NULL;
}

bool watched_jvm_update(WatchedJvm *watched, GError **error)
{
    if (watched->watch == NULL && !attach(watched, error)) {
        return false;
    }
    ForeignSnapshot *snapshot = jvm_watch_step(watched->watch, error);
    if (snapshot == NULL) {
        g_clear_pointer(&watched->watch, jvm_watch_destroy);
        return false;
    }
    pthread_mutex_lock(&watched->lock);
    foreign_snapshot_release(watched->latest);
    watched->latest = snapshot;
    pthread_mutex_unlock(&watched->lock);
    if (watched->monitor != NULL) {
        lg_monitor_poll(watched->monitor);
    }
    return true;
}

WatchedJvm *watched_jvm_start(int pid, bool names_every_task, const lg_monitor_options *options,
                              GError **error)
{
    g_autoptr(WatchedJvm) watched = g_new(WatchedJvm, 1);
    *watched = (WatchedJvm){
        .pid = pid, .names_every_task = names_every_task, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (!watched_jvm_update(watched, error)) {
        return NULL;
    }
    const struct foreign_source source = {take_latest, watched};
    lg_monitor_error failure;
    if (monitor_create_foreign(options, &source, &watched->monitor, &failure) != LG_OK) {
        error_set(error, "%s", failure.text);
        return NULL;
    }
    return g_steal_pointer(&watched);
}

void watched_jvm_stop(WatchedJvm *watched)
{
    lg_monitor_destroy(watched->monitor);
    g_clear_pointer(&watched->watch, jvm_watch_destroy);
    live_jvm_close(watched->jvm);
    foreign_snapshot_release(watched->latest);
    pthread_mutex_destroy(&watched->lock);
    g_free(watched);
}

bool watched_jvm_has_ended(WatchedJvm *watched)
{
    return live_jvm_has_ended(watched->jvm);
}

const lg_deadlock *watched_jvm_deadlock(const WatchedJvm *watched)
{
    return watched->latest->snapshot.deadlock;
}

lg_monitor *watched_jvm_monitor(const WatchedJvm *watched)
{
    return watched->monitor;
}
