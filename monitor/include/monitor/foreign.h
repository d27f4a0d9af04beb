/* A monitor of another process's pools. */
#pragma once

#include "base/foreign_snapshot.h"

#include <lifeguard/monitor.h>

struct foreign_source {
    /* Returns a reference to the latest snapshot, at once. It is called from any thread. */
    ForeignSnapshot *(*take)(void *context);
    void *context;
};

/* As lg_monitor_create, but checks happen only in lg_monitor_poll, and nothing can be resized. */
lg_status monitor_create_foreign(const lg_monitor_options *options,
                                 const struct foreign_source *source, lg_monitor **monitor,
                                 lg_monitor_error *error);
