/* A look, with all that is worked out from it. The steps are listed in the order in which they run.
 */
#pragma once

#include "diagnose/live.h"
#include "dump.h"
#include "executors.h"

/* What would end a thread's wait. */
struct wait {
    const struct object *object;         /* the future, lock, latch or the like, if it was found */
    const struct look_thread *on_thread; /* that holds the lock or runs the task */
    const struct executor *on_pool;      /* that must run `task`, or make room */
    const struct object *task;
    bool is_polled; /* `object` is only on the stack of a thread that pauses */
    bool joins_itself;
    bool is_for_lock;
    const char *lock_id; /* tells one lock from another */
    const char *lock_class;
};

/* A thread, as the agent saw it and as the analysis of dumps does. */
struct seen_thread {
    const struct look_thread *raw;
    struct thread *thread;
    struct wait wait;
    bool is_new;      /* it was not frozen in the reading before, so it is not proved to be */
    bool is_stranded; /* it waits for work, in a JVM of which no thread can run */
};

typedef struct {
    Look *look;
    GPtrArray *executors;
    GPtrArray *other_executors; /* only in a deep look */
    struct dump *dump;
    struct seen_thread *threads; /* in the look's order */
    GHashTable *by_raw;
    struct places *places;
    unsigned frozen; /* how many threads */
    bool is_anyone_at_work;
    bool could_have_consumer; /* for a queue that is full */
    bool lacks_monitors;
    bool has_blind_polls; /* that may be a freeze, or wait for what is slow */
} Reading;

/* reading.c: takes the look over. `monitors` is NULL, or a thread dump that was taken after the
 * look from which stillness is counted. */
Reading *reading_create(Look *look, const struct dump *monitors, const char *source);
void reading_free(Reading *reading);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reading, reading_free)

struct seen_thread *reading_thread(const Reading *reading, const struct look_thread *raw);

/* Where one task or future is, and who else can reach it. */
struct place {
    GPtrArray *queued_in;                 /* struct executor whose queued tasks would run it */
    const struct object *queued_as;       /* such a task */
    const struct look_thread *running_on; /* if only that thread's stack shows it */
    GPtrArray *producers;                 /* the steps that would complete it */
    GPtrArray *held_in;                   /* struct executor whose queued tasks only refer to it */
    GPtrArray *given_to;                  /* struct look_thread whose own Runnable refers to it */
    GPtrArray *on_stacks;                 /* struct look_thread */
    const struct object *signalled_by;    /* for a signaller, its future */
    const struct object *timer_queue;     /* of a java.util.Timer whose task refers to it */
    bool has_timer;                       /* that refers to it, or will end it */
};

/* places.c */
struct places *places_find(const Reading *reading);
void places_free(struct places *places);

/* Never NULL, though its arrays may be. */
const struct place *place_of(const struct places *places, const struct object *object);

/* Whether a frame is one in which a thread runs a step of a CompletableFuture or a ForkJoinTask. */
bool frame_runs_step(const char *frame);

/* What has to happen for a future to end. */
struct needs {
    enum {
        NEEDS_NOTHING, /* it has ended, or is about to */
        NEEDS_UNKNOWN, /* nothing that was found will end it */
        NEEDS_ANY,
        NEEDS_ALL,
    } kind;
    const struct look_thread *thread;
    const GPtrArray *pools;
    GPtrArray *futures; /* the caller's to free */
};

/* futures.c */
struct needs future_needs(const struct places *places, const struct object *future);

/* polling.c: carries over since when each thread has polled. `earlier` has been through a reading.
 */
void polling_follow(Look *look, const Look *earlier);

/* polling.c: whether a later look, with the objects on the stacks, could show threads that are
 * stuck in polls. Given `earlier`, they must have woken since, and no task have ended. */
bool polling_may_be_stuck(const Reading *reading, const Look *earlier);

/* polling.c: whether it has been in one loop, in one task, for longer than a healthy poll takes. */
bool polling_has_lasted(const Look *look, const struct look_thread *raw);

/* polling.c: the future, latch or flag that the thread seems to poll, if its task or its other
 * users are known, or else NULL. */
const struct object *polling_find_object(const Reading *reading, const struct seen_thread *seen);

enum blind_poll {
    POLL_IS_HARMLESS, /* or there is none */
    POLL_IS_UNCLEAR,
    POLL_IS_SUSPECT,
};

/* polling.c: for a thread whose wait leads to no object. */
enum blind_poll polling_judge(const Reading *reading, const struct seen_thread *seen);

enum search_result {
    SEARCH_FOUND_NONE,
    SEARCH_FOUND_SOME, /* and marked their threads, for the next look to take over */
    SEARCH_GAVE_UP,
};

/* abandoned.c: whether only a search of the heap can tell if the wait will end. */
bool abandoned_may_be(const struct seen_thread *seen);

/* abandoned.c: searches for those that have been still since then. The reading must be of the
 * session's latest look. */
enum search_result abandoned_search(LiveJvm *jvm, Reading *reading, int64_t still_since_ns);

/* standstill.c: whether no thread can wake by itself, and some thread expects to be woken. All
 * must have waited since then. */
bool standstill_holds(const Reading *reading, int64_t still_since_ns);

/* standstill.c: marks the threads of a standstill whose waits are plainly meant to end. */
void standstill_strand(Reading *reading);

/* outlooks.c: finds each thread's wait, and sets its outlook. */
void outlooks_find(Reading *reading);
bool thread_has_connection(const Look *look, const struct look_thread *raw);

/* evidence.c: says what was seen of each wait that is in doubt. */
void evidence_note(Reading *reading);

/* dead_ends.c: raises some of those to OUTLOOK_STALLED, and names their fault. */
void dead_ends_find(Reading *reading);

/* labels.c: "Invoice.run" and its place, for what a thread is doing or a task would do. */
lg_task_info label_thread(const struct dump *dump, const struct thread *thread);
lg_task_info label_task(const struct object *task);
lg_task_info label_class(const struct object *object);
lg_task_info label_place(const char *frame);

/* report.c: for a reading with frozen threads. */
lg_deadlock *report_create(const Reading *reading);
lg_wait_info report_wait(const Reading *reading, const struct seen_thread *seen);

/* report.c: the struct seen_thread that make the freeze, without those that only wait behind it. */
GPtrArray *report_find_core(const Reading *reading);

/* report.c: "Object" for the first lock of that class in the freeze, then "Object-2". */
GHashTable *report_name_locks(const Reading *reading);

/* scenario.c: the freeze as a scenario, at its real sizes. */
char *scenario_of_freeze(const Reading *reading);

/* inspect.c: looks again after `earlier`, which must be the session's latest look, and takes the
 * costly steps that threads which have stood still since call for. Its frozen threads are proved.
 */
Reading *inspect_for_proof(LiveJvm *jvm, const Look *earlier, GError **error);

/* inspect.c: whether a frozen pool would get another thread from more work, and its queue has not
 * been the same since `earlier`, which may be NULL. */
bool inspect_may_outgrow(const Reading *reading, const Look *earlier);
