/* A task of a real run, as far as its events have told. */
#pragma once

#include "frame_sampler.h"

struct actor {
    struct card card;
    struct spot spot;
    int64_t thread; /* a key for it, or 0 while it has none */
    struct actor *host;
    uint64_t latest_child;
    bool has_started;
    bool is_in_timed_wait;
    GQueue *line; /* where it waits for a permit, or NULL */
    GList link;
    int64_t due_ns;
    GSequenceIter *delay;
};

void actor_put(FrameSampler *sampler, struct actor *actor, struct spot spot);

/* `zone` is the queue or the door. A task with a thread of its own is in neither. */
void actor_line_up(FrameSampler *sampler, struct actor *actor, enum zone zone, int pool);
