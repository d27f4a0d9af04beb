/* A connection to the agent in one JVM. */
#pragma once

#include "diagnose/live.h"
#include "look.h"
#include "process.h"

enum look_extra {
    LOOK_DEEP = 1,   /* queued tasks and the links between futures, and not only counters */
    LOOK_STACKS = 2, /* stops each thread for a moment */
    LOOK_LOCALS = 4, /* pauses it for as long as it takes to scan all its roots */
};

/* `earlier` is NULL or the session's latest look. What it had found stays found. */
Look *session_look(LiveJvm *jvm, unsigned extras, const Look *earlier, GError **error);

const struct process *session_process(const LiveJvm *jvm);
