/* What JVM thread dumps, or a look into a JVM, show, as data. docs/diagnose.md gives the rules. */
#pragma once

#include <glib.h>
#include <lifeguard/deadlock.h>
#include <stdbool.h>

/* From best to worst. */
enum dump_verdict {
    DUMP_CLEAR,
    DUMP_UNKNOWN, /* nothing was found, but the input could hide a freeze */
    DUMP_SUSPECTED,
    DUMP_DEADLOCK,
};

enum jvm_activity {
    JVM_IDLE,
    JVM_RUNNING,
    JVM_IN_IO,
    JVM_SLEEPING,
    JVM_CARRYING,     /* a virtual thread whose own stack is not shown */
    JVM_ON_INPUT,     /* a task that consumes a queue */
    JVM_ON_CONDITION, /* any wait that no pattern names */
    JVM_ON_LOCK,
    JVM_ON_FUTURE,
    JVM_ON_LATCH,
    JVM_ON_PERMIT,
    JVM_ON_CONNECTION,
    JVM_ON_FULL_QUEUE,
    JVM_ACTIVITIES,
};

enum jvm_pool_kind {
    JVM_NO_POOL,
    JVM_EXECUTOR,
    JVM_SCHEDULED,
    JVM_FORK_JOIN,
    JVM_CARRIERS,
    JVM_TOMCAT,
    JVM_JETTY,
    JVM_EVENT_LOOPS,
    JVM_FAMILY, /* like-named threads that start in the same method */
    JVM_VIRTUAL,
};

/* From best to worst. Those from JVM_POOL_PARTLY_STUCK on are findings. */
enum jvm_pool_state {
    JVM_POOL_IDLE,
    JVM_POOL_WORKING,
    JVM_POOL_PROGRESSING, /* looks starved, but moved between two dumps */
    JVM_POOL_SATURATED,
    JVM_POOL_PINNED, /* every carrier, in waits that end by themselves */
    JVM_POOL_ONE_FROM_FREEZE,
    JVM_POOL_PARTLY_STUCK, /* some workers wait for what no spare worker can give them */
    JVM_POOL_MOTIONLESS,   /* every worker serves a request, and none has run since the last dump */
    JVM_POOL_TIMED_WAITS,
    JVM_POOL_STARVED,
    JVM_POOL_DEADLOCKED,
};

/* What the dump before adds, for a pool in which every worker waits. */
enum jvm_trend {
    JVM_TREND_UNKNOWN,   /* there is no such dump */
    JVM_TREND_NEW,       /* fewer workers waited then */
    JVM_TREND_STILL,     /* none has run since */
    JVM_TREND_SAME_SITE, /* the stacks are the same, and there are no CPU times */
    JVM_TREND_RETRYING,  /* some woke, and wait at the same place again */
    JVM_TREND_MOVED,
};

/* What a look found, where it is not that a pool has run out of threads. */
enum jvm_fault {
    JVM_FAULT_UNNAMED,
    JVM_FAULT_SERIAL,
    JVM_FAULT_SELF_WAIT,
    JVM_FAULT_KEPT_LOCK,
    JVM_FAULT_LOST_TASK,
    JVM_FAULT_ABANDONED,
    JVM_FAULT_NO_CONSUMER,
    JVM_FAULT_STANDSTILL, /* no thread is left that could end the wait */
};

/* Workers that do the same thing at the same place. */
struct jvm_site {
    enum jvm_activity activity;
    const char *frame; /* the first of the application's, or NULL */
    unsigned workers;
};

#define JVM_NOT_KEPT (-1)

/* Only a look into the JVM gives these. */
struct jvm_sizes {
    int32_t core_threads;
    int32_t max_threads;   /* or LG_UNLIMITED */
    int64_t queue;         /* its bound, 0 for a hand-off, LG_UNLIMITED or JVM_NOT_KEPT */
    int64_t queued;        /* or JVM_NOT_KEPT */
    const char *when_full; /* as a scenario names it, or NULL for the application's own policy */
};

struct jvm_pool {
    const char *name;
    enum jvm_pool_kind kind;
    enum jvm_pool_state state;
    enum jvm_trend trend;
    unsigned workers;
    unsigned stuck; /* those that wait for other work, or for a lock held by a thread that does */
    unsigned suspects; /* those that make it JVM_POOL_PARTLY_STUCK */
    unsigned doing[JVM_ACTIVITIES];
    GArray *sites;        /* struct jvm_site, the commonest first */
    bool is_guessed;      /* split from another pool whose threads have the same names */
    bool has_unseen_lock; /* a worker waits for a lock whose holder the dump omits */
    bool is_behind_cycle; /* every worker is in a lock cycle, or behind one */
    const char *holder;   /* a thread outside the pool that holds up its workers, or NULL */
    bool has_sizes;
    struct jvm_sizes sizes;
    unsigned frozen;  /* workers that a look proved stuck */
    unsigned polling; /* workers that are stuck in a loop, and not in one wait */
    enum jvm_fault fault;
    const char *evidence; /* what a look saw of the others, or NULL */
};

/* One thread of a lock cycle. The next one holds the lock that it waits for. */
struct jvm_cycle_step {
    const char *thread;
    const char *lock;
    const char *frame; /* or NULL */
};

/* The state of one JVM, from its last two dumps. */
struct jvm_diagnosis {
    enum dump_verdict verdict;
    const char *source; /* "FILE:LINE" of the last dump */
    unsigned threads;
    double interval_s;          /* since the dump before, or 0 if not known */
    GArray *pools;              /* struct jvm_pool, the worst first */
    GPtrArray *cycles;          /* each a GArray of struct jvm_cycle_step */
    bool has_unproved_cycles;   /* the dump read its threads one at a time */
    bool has_lasting_cycle;     /* one of them was in the dump before too */
    bool is_cut_off;            /* the dump lacks its start or its end */
    bool skipped_cut_off;       /* a later dump was too incomplete to judge */
    bool skipped_unreadable;    /* a later dump is in no format that we know */
    bool has_cut_stacks;        /* of threads that wait for other work */
    bool omits_virtual_threads; /* which the JVM uses */
    bool may_hide_blocked;      /* there are no locks, and several threads seem to run */
    bool has_bare_waits;        /* a whole pool waits, for work or for input */
    bool has_loops;             /* a whole pool runs in place, at work or polling */
    bool lists_owners;          /* of ReentrantLocks and the like */
    bool lacks_locks;           /* the format has none */
    bool lacks_holders;         /* of the locks that several threads wait for */
    bool has_unproved_report;   /* the JVM reports a deadlock that the stacks do not prove */

    bool is_live;              /* from a look into the JVM, to which alone the rest applies */
    bool is_partial;           /* the agent left objects out */
    bool lacks_monitors;       /* threads stay blocked, and the JVM gave no dump to say on what */
    bool is_at_standstill;     /* no thread can wake by itself */
    bool has_blind_polls;      /* threads keep polling for something that could not be traced */
    bool has_unsearched_waits; /* the heap was too large to search for who could end them */
    lg_deadlock *report;       /* with DUMP_DEADLOCK, or else NULL */
    char *scenario;            /* likewise */
    GStringChunk *strings;
};

typedef struct {
    GPtrArray *jvms;  /* struct jvm_diagnosis, the worst first and then the most recent */
    size_t jvms_seen; /* more than are listed, if there were very many */
    size_t dumps;
    unsigned last_threads; /* in the last dump */
} DumpFindings;

void dump_findings_free(DumpFindings *findings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DumpFindings, dump_findings_free)

/* The JVM whose verdict is the overall one. */
const struct jvm_diagnosis *dump_findings_worst(const DumpFindings *findings);
