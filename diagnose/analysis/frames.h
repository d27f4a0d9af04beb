/* What a stack frame says about its thread. */
#pragma once

#include "diagnose/diagnosis.h"

enum frame_role {
    ROLE_LIBRARY, /* only that it is not the application's */
    ROLE_PARK,    /* at the top of a stack: the thread is asleep */
    ROLE_TIMED_PARK,
    ROLE_PINNED_PARK,
    ROLE_ACTIVITY,    /* why the thread is asleep */
    ROLE_SYSTEM_CALL, /* I/O, asleep or not */
    ROLE_IDLE,        /* the worker is between tasks */
    ROLE_LOOP,        /* the same, if this frame itself waits */
    ROLE_LEASED,      /* the worker runs a server's own loop, and takes no queued task */
    ROLE_RESERVED,    /* the same, if this frame itself waits */
    ROLE_CARRIER,
    ROLE_REQUEST, /* the thread serves one */
};

struct frame_pattern {
    const char *prefix;
    size_t length;
    enum frame_role role;
    enum jvm_activity activity; /* for ROLE_ACTIVITY */
    enum jvm_pool_kind pool_kind;
};

/* NULL for a frame of the application. */
const struct frame_pattern *frame_pattern_find(const char *frame);
