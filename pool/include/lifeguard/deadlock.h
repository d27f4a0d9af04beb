/* The deadlock report, and what a pool does about a deadlock. */
#pragma once

#include "lifeguard/status.h"

typedef enum lg_on_deadlock {
    LG_ON_DEADLOCK_FAIL = 0, /* report, and end one wait with LG_DEADLOCK */
    LG_ON_DEADLOCK_REPORT,   /* report, and stay frozen as the JDK does */
    LG_ON_DEADLOCK_RESCUE,   /* report, and lend a thread if that can help; otherwise fail */
    LG_ON_DEADLOCK_IGNORE,   /* do not look */
} lg_on_deadlock;

/* A copy of a task's site and number. `label` is empty for a thread that runs no task. */
typedef struct lg_task_info {
    char label[LG_NAME_BYTES];
    char file[LG_NAME_BYTES];
    int line;
    uint32_t number;
} lg_task_info;

/* What a task waits for. */
typedef enum lg_need {
    LG_NEED_NOTHING = 0,
    LG_NEED_QUEUED_TASK,  /* `target`, which is in the queue of pool `resource` */
    LG_NEED_DELAYED_TASK, /* `target`, which will join the queue of pool `resource` */
    LG_NEED_STARTED_TASK, /* `target`, which has started, or whose submit is blocked */
    LG_NEED_DROPPED_TASK, /* `target`, which pool `resource` dropped */
    LG_NEED_PROMISE,      /* `target`, which outside code will complete */
    LG_NEED_PERMIT,       /* one of the permits `resource` */
    LG_NEED_ROOM,         /* a place for `target` in the full pool `resource` */
    LG_NEED_THREAD,       /* a thread of pool `resource`: it is queued, or ready to resume */
    LG_NEED_TIME,         /* the end of its sleep */
    LG_NEED_DESCRIPTOR,   /* a descriptor to be ready */
} lg_need;

typedef struct lg_wait_info {
    lg_task_info task;
    char pool[LG_NAME_BYTES]; /* where the task runs; empty outside a pool */
    uint32_t thread;          /* the thread of that pool that it holds, from 1, or 0 */
    bool pinned;              /* it is a virtual thread that keeps its carrier */
    bool timed;
    lg_need need;
    lg_task_info target;
    char resource[LG_NAME_BYTES];
    lg_task_info place;        /* the site of the wait itself */
    char holds[LG_NAME_BYTES]; /* the permits that it took last and still holds, or empty */
    uint32_t holds_count;      /* how many of those */
    size_t count;              /* the like tasks that this entry stands for, from 1 */
} lg_wait_info;

/* A pool or a set of permits that the stuck tasks need. */
typedef struct lg_resource_info {
    char name[LG_NAME_BYTES];
    bool is_permits;
    size_t size;   /* threads or permits, all held by stuck tasks */
    size_t queued; /* tasks in the pool's queues, or waiters for the permits */
    size_t lost;   /* permits forfeited */
    /* The pool could still add a thread or drop a task, so more work may yet free it. */
    bool more_work_could_free;
} lg_resource_info;

typedef enum lg_remedy {
    LG_REMEDY_NONE = 0,
    LG_REMEDY_FAILED_WAIT, /* the wait of `remedied` returned LG_DEADLOCK */
    LG_REMEDY_LENT_THREAD, /* an extra thread runs `remedied` */
    LG_REMEDY_TIMEOUT,     /* a stall: only its time limit could end the wait of `remedied` */
} lg_remedy;

#define LG_DEADLOCK_WAITS 24
#define LG_DEADLOCK_RESOURCES 16

/* A set of waits from which nothing that can move is reachable. It holds no pointers. */
typedef struct lg_deadlock {
    lg_wait_info waits[LG_DEADLOCK_WAITS];
    size_t wait_count;
    size_t omitted_waits; /* tasks that found no entry */
    lg_resource_info resources[LG_DEADLOCK_RESOURCES];
    size_t resource_count;
    lg_remedy remedy;
    lg_task_info remedied;
} lg_deadlock;

typedef enum lg_cause {
    LG_CAUSE_STARVED_POOL,
    LG_CAUSE_PERMITS_HELD,
    LG_CAUSE_WAIT_CYCLE,
    LG_CAUSE_LEAK,
    LG_CAUSE_DROPPED_TASK,
    LG_CAUSE_FULL_QUEUE,
    LG_CAUSE_PINNED_CARRIERS,
} lg_cause;

/* Looks again at the waits that a report left frozen. If some still are, fills `report`, which
 * may be NULL, with all of them and returns true. */
LG_API bool lg_deadlock_find(lg_deadlock *report);

/* Adds a wait to a report that started out zeroed, for tools that build their own. Entries are
 * kept in order of pool and thread. Once more than 8 are alike, they fold into one. */
LG_API void lg_deadlock_add(lg_deadlock *report, const lg_wait_info *wait);

LG_API lg_cause lg_deadlock_cause(const lg_deadlock *report);

/* "starved pool", "permits held while waiting" and so on. */
LG_API const char *lg_cause_text(lg_cause cause);

/* Writes the report in words, in lines of at most 80 columns, the first of which is its heading.
 * Returns the length that it needs, as snprintf does. Control characters become '?'. */
LG_API size_t lg_deadlock_format(const lg_deadlock *report, char *buffer, size_t bytes);

/* The same for one wait, as a phrase: "waits for fetch #1, which is queued in shared". */
LG_API size_t lg_wait_format(const lg_wait_info *wait, char *buffer, size_t bytes);
