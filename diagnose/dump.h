/* One thread dump, whatever format it came in. */
#pragma once

#include "diagnose/diagnosis.h"
#include "span.h"

#include <stdint.h>

enum thread_state {
    THREAD_UNKNOWN,
    THREAD_RUNNABLE,
    THREAD_BLOCKED,
    THREAD_WAITING,
    THREAD_TIMED_WAITING,
};

enum await_kind {
    AWAIT_NOTHING,
    AWAIT_MONITOR, /* to enter it */
    AWAIT_NOTIFY,  /* in Object.wait, which gives the monitor up */
    AWAIT_PARKED,
    AWAIT_CLASS, /* for another thread to initialize it */
};

/* Shared by all the threads of a dump that pass through it. */
struct frame {
    const struct frame_pattern *pattern; /* set by activity_classify; NULL for the application */
    char text[];                         /* "package.Class.method(File.java:1)" */
};

/* What following a thread's wait through the heap showed. From best to worst. */
enum outlook {
    OUTLOOK_UNSEEN, /* there is only a dump */
    OUTLOOK_MOVES,
    OUTLOOK_IN_DOUBT, /* it leads only to waits that cannot be followed */
    OUTLOOK_STALLED,  /* it leads nowhere, but a time limit or a cancellation may end it */
    OUTLOOK_FROZEN,
};

#define CPU_UNKNOWN (-1.0)

/* Strings belong to the dump, and equal objects are equal pointers. */
struct thread {
    const char *key; /* the same in every dump of the process */
    const char *name;
    const char *container; /* its executor, which only JSON gives */
    uint64_t number;       /* rises in order of creation; 0 if not shown */
    double cpu_ms;
    enum thread_state state;
    bool is_virtual;
    bool is_carrier;
    enum await_kind await_kind;
    const char *awaited; /* an address or an identity hash */
    const char *awaited_class;
    uint64_t owner;       /* the number of the awaited lock's holder, where the dump gives it */
    bool is_in_jvms_wait; /* jstack says "in Object.wait()", whether or not the program called it */
    bool has_cut_stack;
    unsigned first_frame; /* in dump.stacks, the innermost first */
    unsigned frame_count;

    /* Set by activity_classify. */
    enum jvm_activity activity;
    enum jvm_pool_kind pool_kind;
    const char *site;
    bool is_timed;
    bool is_pinned;
    bool serves_request;
    bool may_await_readers; /* who, like a StampedLock's writer, are not recorded as holders */
    bool is_leased;         /* to a server's own use, so that it takes no queued task */

    /* Set by locks_link, for a thread that waits for a lock. */
    struct thread *holder;
    struct thread *last_holder; /* where the chain of holders ends or meets a cycle */
    bool is_in_cycle;

    /* Set by a look into the JVM, and some of them by initializers_judge. */
    const struct jvm_sizes *sizes; /* of its pool, or NULL */
    enum outlook outlook;
    bool is_wait_followed; /* to a thread or a pool */
    bool is_polling;       /* for a future that will not end, with pauses in between */
    enum jvm_fault fault;
    const char *evidence;
};

struct hold {
    struct thread *thread;
    const char *object;
    bool is_monitor;
};

enum dump_format {
    FORMAT_JSTACK,  /* also Thread.print and kill -3 */
    FORMAT_MXBEAN,  /* ThreadMXBean's own text, VisualVM, and Spring Boot's text and JSON */
    FORMAT_TO_FILE, /* Thread.dump_to_file, as text or JSON */
    FORMAT_LIVE,    /* made from what our agent saw */
};

struct dump {
    enum dump_format format;
    const char *source;
    const char *process_id;   /* only in FORMAT_TO_FILE */
    uint64_t first_native_id; /* the lowest kernel id of a thread, or 0; only in FORMAT_JSTACK */
    double taken_s;           /* the time of day, read as UTC if it has no zone, or 0 */
    double uptime_s;          /* or 0 */
    bool has_banner;
    bool is_from_debugger; /* FORMAT_JSTACK with no banner, no last line and no real ids */
    bool lists_owners;
    bool is_complete;
    bool has_states;
    bool has_jvm_report;
    GPtrArray *cycles; /* one thread of each lock cycle; NULL until dump_analyse */
    GPtrArray *threads;
    GHashTable *threads_by_key;
    GPtrArray *stacks;
    GHashTable *frames; /* by text */
    GArray *holds;
    GHashTable *interned; /* the set of what dump_intern has returned */
    GStringChunk *strings;
    GString *scratch;
    size_t bytes; /* roughly, of all the above */
};

struct dump *dump_create(enum dump_format format, const char *file, size_t line);
void dump_destroy(struct dump *dump);

/* reader.c: the last dump in the text, or NULL. */
struct dump *dump_read_text(char *text, size_t length);

const char *dump_intern(struct dump *dump, struct span text);
struct thread *dump_find_thread(struct dump *dump, struct span key);
struct thread *dump_add_thread(struct dump *dump, struct span key, struct span name);

/* Extends the newest thread's stack. The frame is as any JDK prints it, without the "at". */
void dump_add_frame(struct dump *dump, struct thread *thread, struct span printed);
void dump_add_hold(struct dump *dump, struct thread *thread, struct span object, bool is_monitor);

/* Takes the name of a Thread.State, with anything after it. */
void dump_set_state(struct dump *dump, struct thread *thread, struct span name);
void dump_set_awaited(struct dump *dump, struct thread *thread, enum await_kind kind,
                      struct span object, struct span class_name);

/* Takes ThreadMXBean's "Class@hash", or nothing. Set the state first. */
void dump_set_lock_name(struct dump *dump, struct thread *thread, struct span name);

/* Seconds since the epoch of an ISO 8601 time, or 0. */
double dump_parse_time(struct span text);

/* False if the dumps, of one JVM, do not say when they were taken. */
bool dump_interval(const struct dump *from, const struct dump *to, double *interval_s);

static inline const struct frame *thread_frame(const struct dump *dump, const struct thread *thread,
                                               unsigned depth)
{
    return dump->stacks->pdata[thread->first_frame + depth];
}

/* In place of g_str_hash, which goes byte by byte and took a sixth of the time to read a log. */
guint dump_hash_text(const void *text);
