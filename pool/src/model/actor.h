/* Whatever can wait: a pool's thread, a virtual thread, or a thread outside any pool. */
#pragma once

#include "future.h"
#include "node.h"
#include "system/spin.h"

/* One task on an actor's stack. Tasks nest through lg_task_call, caller-runs and helping. */
struct frame {
    struct frame *caller;
    const lg_site *site; /* NULL in the root frame of an outside thread */
    lg_future *future;   /* NULL for a task from a slot, or a call */
    struct group *group; /* of which it is a child, or NULL */
    void *arg;
    uint32_t number;
    struct hold *holds; /* latest first */
    struct hold *forfeits;
    bool is_awaited; /* its caller runs it in the course of waiting for it */
};

static inline struct frame frame_for(struct frame *caller, const lg_site *site, void *arg,
                                     uint32_t number)
{
    return (struct frame){.caller = caller, .site = site, .arg = arg, .number = number};
}

/* Decide on a kind only with a switch, so that the compiler shows where a new one needs thought. */
enum wait_kind {
    WAIT_ALL,
    WAIT_ANY,
    WAIT_PERMIT,
    WAIT_ROOM,
    WAIT_SLEEP,
    WAIT_DESCRIPTOR,
};

/* How determined a wait is, by what can end it before the thing that it waits for comes. */
enum resolve {
    RESOLVE_YIELDING,  /* a cancel, or the detector */
    RESOLVE_UNFAILING, /* only a cancel */
    RESOLVE_FIRM,      /* nothing */
};

/* The actor fills this in. While it is parked, the graph lock guards it. */
struct wait {
    enum wait_kind kind;
    enum resolve resolve;
    lg_on_deadlock policy;
    lg_status status; /* what ended it */
    bool suspends;    /* it gives up its carrier */
    bool helps;
    bool joins;       /* a group, and wants to be woken if the child that it awaits spawns */
    bool has_expired; /* its deadline has passed, and it is among the suspects */
    const lg_site *site;
    int64_t deadline_ns;
    int64_t since_ns;
    uint64_t episode; /* when a report left it frozen, or 0 */
    struct link parked;
    struct link in_pool;
    struct link failable;
    union {
        struct { /* ALL watches futures[count - 1], and those after it have ended */
            lg_future *const *futures;
            size_t count;
            size_t help_from; /* no earlier future can be helped */
            struct watcher *watchers;
        };
        struct { /* PERMIT, ROOM and DESCRIPTOR */
            short events;
            struct link line;
            struct hold *hold; /* the record for the permit that it will get */
            lg_future *task;   /* what it submits */
            lg_pool *pool;     /* and where */
        };
    };
};

enum actor_state {
    ACTOR_ACTIVE,
    ACTOR_PARKED,
    ACTOR_READY, /* a virtual thread that was woken and needs a carrier */
};

/* The last edges of the hazards' graph that a nested task gave. A recursion gives the same ones
 * again and again, and comparing them is cheaper than looking them up. */
struct last_noted {
    const lg_site *group; /* a spawn into its own pool */
    const lg_site *child;
    const lg_site *waiter; /* a wait for its own pool's task or group */
    const lg_site *place;
    const lg_site *target;
    bool suspends;
};

/* Fields without a note are the actor's own. Others read them only while it is not active. */
struct actor {
    struct frame *frame;
    struct frame root;
    lg_pool *pool;         /* fixed; NULL outside a pool */
    struct worker *worker; /* the thread that it is on */
    bool is_virtual;       /* fixed */
    bool in_callback;      /* in an event handler or observer, which must not wait */
    bool is_examining;     /* further up its stack it is working through the suspects */
    unsigned pins;
    atomic_bool has_cancelled_frame; /* a hint, which spares a walk down a deep stack */
    atomic_bool has_idle_joiner;     /* a hint: a join is parked on one of its tasks */
    bool has_overtime_frame;         /* a hint, never false if it has one */
    uint64_t run_id;                 /* of its outermost task, or 0 until that is asked for */
    uintptr_t guard_start; /* in a pool: a fault from here to `stack_end` is an overflow */
    uintptr_t stack_end;
    _Atomic enum actor_state state; /* graph lock, but a carrier ends READY without it */
    atomic_uint woken;
    struct spinner spinner;
    struct last_noted last_noted;
    struct wait wait;
    struct link holding_thread; /* graph lock: in its pool's `parked` list */
    struct job job;             /* the wait's timeout, and afterwards the resumption */
    struct node node;
};

INTERNAL void actor_init(struct actor *actor, lg_pool *pool);

INTERNAL struct actor *actor_current(void);
INTERNAL void actor_set_current(struct actor *actor);

/* A number for this run of the actor's outermost task, never used again. 0 outside a pool. */
INTERNAL uint64_t actor_run_id(struct actor *actor);

/* Whether the task at the top of its stack has been asked to stop. */
INTERNAL bool actor_is_cancelled(const struct actor *actor);

/* Whether its task was delayed during a shutdown, or stems from one that was. Such a task may not
 * schedule another, or the shutdown might never end. */
INTERNAL bool actor_is_in_overtime(const struct actor *actor);

static inline bool actor_would_suspend(const struct actor *actor)
{
    return actor->is_virtual && actor->pins == 0;
}

/* With its pool's lock. */
static inline void actor_stop_timer_locked(struct actor *actor)
{
    if (link_is_listed(&actor->job.link)) {
        link_remove(&actor->job.link);
    }
}

/* Whether time alone is meant to end the wait, so that its deadline is no time limit. */
static inline bool wait_is_for_time(const struct wait *wait)
{
    switch (wait->kind) {
    case WAIT_SLEEP:
        return true;
    case WAIT_ALL:
    case WAIT_ANY:
    case WAIT_PERMIT:
    case WAIT_ROOM:
    case WAIT_DESCRIPTOR:
        break;
    }
    return false;
}
