/* A snapshot that several threads may read while the next is being taken. */
#include "base/foreign_snapshot.h"

#include <glib.h>
#include <lifeguard/clock.h>

ForeignSnapshot *foreign_snapshot_create(int pid, size_t pool_count)
{
    ForeignSnapshot *made = g_new(ForeignSnapshot, 1);
    *made = (ForeignSnapshot){
        .references = 1,
        .pid = pid,
        .taken_ns = lg_clock_now(NULL),
        .snapshot = {.pools = g_new0(lg_pool_snapshot, pool_count), .pool_count = pool_count},
        .pools = g_new0(struct foreign_pool, pool_count),
    };
    return made;
}

ForeignSnapshot *foreign_snapshot_retain(ForeignSnapshot *snapshot)
{
    snapshot->references++;
    return snapshot;
}

void foreign_snapshot_release(ForeignSnapshot *snapshot)
{
    if (snapshot == NULL || --snapshot->references > 0) {
        return;
    }
    for (size_t i = 0; i < snapshot->snapshot.pool_count; i++) {
        g_free(snapshot->snapshot.pools[i].workers);
    }
    g_free(snapshot->snapshot.pools);
    g_free(snapshot->snapshot.deadlock);
    g_free(snapshot->pools);
    g_free(snapshot);
}
