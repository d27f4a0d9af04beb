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

/* A session starts by reading only the first tasks of each queue. This has later looks read more,
 * and returns false if they already read as many as the agent can. */
bool session_reach_further(LiveJvm *jvm);

/* Pauses the JVM to search its heap. Of what these struct look_thread of the latest look are parked
 * on, returns the set of the ids that something can reach without them. */
GHashTable *session_search(LiveJvm *jvm, const GPtrArray *waiters, bool *is_whole);

const struct process *session_process(const LiveJvm *jvm);
