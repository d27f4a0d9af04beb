/* What the parts of the JVM's recorder share. None of these functions needs the facts' lock. */
#pragma once

#include "core/task.h"
#include "jvm/rewrite/hooks.h"

#include <jvmti.h>

#define FIRST_JDK_WITH_VIRTUAL_THREADS 21

extern jvmtiEnv *jvmti;
extern int jdk_release;

/* reflect.c: reading objects. A missing member gives 0 or NULL, and leaves no exception. */

enum known_class {
    CLASS_FUTURE,
    CLASS_FUTURE_TASK,
    CLASS_COMPLETABLE_FUTURE,
    CLASS_COMPLETION,
    CLASS_THREAD,
    CLASS_THREAD_POOL,
    CLASS_SCHEDULED_POOL,
    CLASS_FORK_JOIN_POOL,
    CLASS_EXECUTOR,
    CLASS_TIME_UNIT,
    CLASS_REENTRANT_LOCK,
    CLASS_READ_LOCK,
    CLASS_WRITE_LOCK,
    CLASS_STAMPED_READ_LOCK,
    CLASS_STAMPED_WRITE_LOCK,
    CLASS_CONDITION,
    CLASS_ARRAY,
    KNOWN_CLASSES,
};

#define CLASS_NAME_BYTES 256

void reflect_start(JNIEnv *env);
bool is_a(JNIEnv *env, jobject object, enum known_class class);
jfieldID find_field(JNIEnv *env, jobject object, const char *name, const char *type);
jobject object_field(JNIEnv *env, jobject object, const char *name, const char *type);
jint int_field(JNIEnv *env, jobject object, const char *name);
bool boolean_field(JNIEnv *env, jobject object, const char *name);
jlong long_field(JNIEnv *env, jobject object, const char *name);

/* Calls a method with no parameters. `descriptor` is "()I", "()J" or "()Z". */
int64_t call_number(JNIEnv *env, jobject object, const char *name, const char *descriptor);
int64_t unit_to_ns(JNIEnv *env, jobject unit, int64_t amount);

/* "com/example/Outer$Inner". */
void class_name(jclass class, char name[CLASS_NAME_BYTES]);
void object_class_name(JNIEnv *env, jobject object, char name[CLASS_NAME_BYTES]);

/* The identity hash. */
uint64_t object_key(jobject object);

bool future_is_done(JNIEnv *env, jobject future);
void deallocate(void *memory);

/* task_types.c: the class of the code that a task runs, under the JDK's wrappers. */

struct task_type {
    uint64_t hash;
    bool is_specific; /* it is the application's, and holds no other task to run */
};

struct task_type task_type(JNIEnv *env, jobject task);

/* origins.c: whose code a class is. */

enum code_origin {
    CODE_APPLICATION = ORIGIN_APPLICATION,
    CODE_LIBRARY = ORIGIN_LIBRARY,
    CODE_TOOL = ORIGIN_TOOL,
    CODE_PLATFORM, /* the JDK's, or generated */
};

/* Decides as the class loads, and remembers. */
enum code_origin origin_of_new_class(JNIEnv *env, const char *name, jobject domain);
enum code_origin origin_of_class(const char *name);

/* frames.c: places in the source. */

struct method_facts {
    enum code_origin origin;
    bool is_lambda, is_synthetic, is_main, is_constructor, is_initializer, is_test_runner;
    bool is_virtual_thread; /* a method of the JDK's class of that name */
    uint16_t class_hash;
};

struct method_facts method_facts(JNIEnv *env, jmethodID method);

/* With a location of -1, the site of the method as a whole. */
int site_at(JNIEnv *env, jmethodID method, jlocation location);
struct place place_here(JNIEnv *env, bool wants_entry);

/* The site of the innermost of the application's static initializers on the stack, or 0. */
int initializer_here(JNIEnv *env);

/* The method that called the hook. */
struct place place_of_caller(JNIEnv *env, jmethodID *method);

/* Whether the hooked Thread.start was called by a library that may keep the thread for more work.
 */
bool is_started_by_library(JNIEnv *env);

/* Where an object was made, and whether a request made it for itself. */
struct birth {
    struct place place;
    int initializer;    /* as from initializer_here */
    jmethodID method;   /* the application's nearest, or NULL */
    bool is_for_jvm;    /* it runs the JVM's virtual threads */
    bool may_be_own;    /* nothing says that it outlives the request */
    bool is_local;      /* it went into a local variable */
    bool is_under_main; /* the maker may be setting up the whole program */
};

struct birth birth_here(JNIEnv *env);

/* threads.c: the state of each thread, virtual or not. */

#define MAX_MONITORS 64
#define MAX_LOCKS 16

struct taken_lock {
    struct held_lock lock;
    struct handle signals; /* if it was taken in a method that may wait on it */
};

/* A hooked method that has not returned. */
struct call {
    enum hook hook;
    bool is_muted; /* it is part of another hook's work, or of no interest */
    bool began_task;
    bool began_callback;
    struct handle object; /* awaited, or being made */
    struct handle source, other;
    bool is_async;
    struct wait wait;
    int resource;
    int permits;
    bool is_tried;
    uint64_t serial; /* as it began */
    uint64_t key;
    struct taken_lock taken;
};

#define MAX_LOOKS 4
#define MAX_SPIN_LOCKS 4
#define MAX_HIDDEN_LOCKS 4
#define TOUCHES 64

/* A flag that a loop has read, and whether it was other than false, 0 or null. */
struct look {
    uint64_t flag;
    bool is_raised;
};

/* What a task last did with a flag. */
struct touch {
    uint64_t flag;
    uint64_t task; /* its serial */
    int poll;      /* the step at which it polled for the flag, or 0 */
    bool has_set, is_raised;
    bool found_awaited; /* a loop was going round on the value that it wrote */
    int step;           /* the task's last, */
    unsigned waits;     /* and its count, when it set the flag */
};

/* An atomic that a loop has swapped, or is trying to. */
struct spin_lock {
    struct taken_lock taken;
    struct place place;
    uint64_t flag, object;
    int32_t free_value, taken_value; /* or their hashes */
    uint64_t task;                   /* its serial */
};

/* A call of a map or a cache, which holds a lock until it returns. */
struct hidden_lock {
    int resource;
    uint64_t object;
    jvmtiFrameInfo caller;
    jint frames; /* how many the stack had */
};

/* A loop that polls, from its first turn to its exit. */
struct poll_loop {
    uint64_t task; /* its serial */
    int marks;     /* as in bytecode/loops.h, or 0 once it has ended */
    int site;
    int step_before;
    int64_t slept_ns;  /* before it */
    bool is_explained; /* what it waits for has been noted, or is not in this process */
    bool has_gone_round;
    uint64_t began;               /* a serial */
    struct look looks[MAX_LOOKS]; /* of its latest turn */
    int look_count;
    struct spin_lock attempt; /* its `flag` is 0 if there has been none */
};

struct thread {
    struct task *task; /* NULL between a worker's tasks */
    bool is_worker;
    int pool; /* of a worker, once it is known */
    bool is_virtual;
    bool is_contending;
    bool may_be_initializing;
    bool is_busy; /* in a hook, which may call the program's methods */
    struct call *calls;
    int call_count, call_room;
    struct call statement;           /* the hooked call that it is in */
    uint64_t monitors[MAX_MONITORS]; /* the serial of each, or 0 if it is not recorded */
    int monitor_count;
    struct taken_lock locks[MAX_LOCKS]; /* monitors too */
    int lock_count;
    uint8_t lock_takes[HOOK_PLACES];
    struct handle polled; /* the future that it last found not to be done */
    int polls;
    int64_t delay_ns; /* of the task that it is about to schedule */
    int asking_port;  /* of the client whose request it has just read, or 0 */
    struct poll_loop loop;
    uint8_t flag_sets[HOOK_PLACES];
    struct touch touches[TOUCHES]; /* by the flag's hash */
    struct spin_lock spin_locks[MAX_SPIN_LOCKS];
    int spin_lock_count;
    struct hidden_lock hidden_locks[MAX_HIDDEN_LOCKS];
    int hidden_lock_count;
    uint64_t borrowed_by; /* the path by which it last took from a queue's stock */
    int titling_stage;    /* see titles.c */
    int titling_budget;
};

/* NULL if memory ran out. */
struct thread *thread_current(void);

/* The running task, begun now if this is a thread that nobody was seen to start. */
struct task *thread_task(struct thread *thread);

/* The innermost call before the latest `skip`, within the running task, or NULL. */
struct call *thread_call(struct thread *thread, int skip);

/* Returns whether the object had a ticket. `pool` is a resource, or 0 for any. */
bool thread_begin_task(JNIEnv *env, struct thread *thread, jobject task, int pool);
void thread_forget_repeats(struct thread *thread);
void thread_end_task(struct thread *thread);
struct place thread_place(JNIEnv *env, struct thread *thread);

/* A task's ticket is under this key, since one Runnable may go to several pools. */
uint64_t ticket_key(JNIEnv *env, jobject task, int pool);

void JNICALL on_thread_start(jvmtiEnv *jvmti_env, JNIEnv *env, jthread started);
void JNICALL on_thread_end(jvmtiEnv *jvmti_env, JNIEnv *env, jthread ended);
void JNICALL on_virtual_thread_start(jvmtiEnv *jvmti_env, JNIEnv *env, jthread started);

/* habits.c: as thread_place, for a step whose kind and object hash to `act`. With 0, it is that. */
struct place usual_place(JNIEnv *env, struct thread *thread, uint64_t act);

/* titles.c: naming a stage after the code that it runs. */

void titling_begin(struct thread *thread, int stage);
void titling_end(struct thread *thread);
void JNICALL on_method_entry(jvmtiEnv *jvmti_env, JNIEnv *env, jthread current, jmethodID method);

/* names.c: the names of resources. */

void set_name(int id, const char *name);

/* After the static field that holds it in the method's class. Returns whether one does. */
bool name_after_field(JNIEnv *env, int id, jobject object, jmethodID method);
void pool_name_after_thread(int pool);

/* "pool-1-thread-3" becomes "pool-1". */
void drop_thread_number(char *name);

/* resources.c: pools, permits and locks. 0 stands for one that is not recorded. */

void resource_made(JNIEnv *env, struct thread *thread, jobject object, enum resource_type type,
                   int size);
int pool_used(JNIEnv *env, struct thread *thread, jobject pool);
void pool_shut_down(struct thread *thread, jobject pool);
int unknown_pool_of(JNIEnv *env, jthread started);

/* Of a semaphore or a bounded queue. */
int capacity_used(JNIEnv *env, struct thread *thread, jobject object);
int connection_pool_used(JNIEnv *env, jobject pool);

/* `flags` are for the resource, if it is new. */
struct held_lock lock_used(JNIEnv *env, jobject lock, int site, jmethodID user, int flags);
uint64_t lock_serial(jobject lock);

/* The permits that stand for a queue's items. It needs the facts' lock. */
int stock_of_queue(int site, int64_t size);
int resource_of(jobject object);

/* ports.c: what every recorded process knows of a port. A fact is 0 until it is set. */

enum port_fact {
    PORT_LISTENS, /* for port 0: any does */
    PORT_CALLS,   /* of a client's: the port that it has sent a request to */
    PORT_ANSWER,  /* of a client's: the key of the last answer */
    PORT_FACTS,
};

int64_t port_get(int port, enum port_fact fact);
void port_set(int port, enum port_fact fact, int64_t value);

/* An answer as a key for another process, and back. Both need the facts' lock. */
int64_t answer_export(struct answer answer);
struct answer answer_import(int64_t key);

/* The handlers of the hooks, each table in the file of its name. */

struct event {
    JNIEnv *env;
    struct thread *thread;
    struct call *call;
    jobject self; /* on leaving, the result of a method or the receiver of a call */
    jobject first, second;
    jint number; /* on leaving, the outcome */
    jlong amount;
    int place;
    bool may_wait; /* the method has a wait on a monitor or a condition */
};

struct handler {
    void (*enter)(const struct event *event);
    void (*leave)(const struct event *event);
};

/* Each is indexed by hook. */
extern const struct handler submit_handlers[HOOK_COUNT], wait_handlers[HOOK_COUNT],
    future_handlers[HOOK_COUNT], permit_handlers[HOOK_COUNT], lock_handlers[HOOK_COUNT],
    queue_handlers[HOOK_COUNT], socket_handlers[HOOK_COUNT], poll_handlers[HOOK_COUNT],
    flag_handlers[HOOK_COUNT], hidden_lock_handlers[HOOK_COUNT], initializer_handlers[HOOK_COUNT];

/* The limit that the event's long and TimeUnit give, if it has them. */
int64_t event_timeout_ns(const struct event *event);

/* waits.c. `awaited` may be NULL. */
void wait_begin(const struct event *event, jobject awaited, int64_t timeout_ns, int flags);
void wait_enter(const struct event *event);
void wait_leave(const struct event *event);
void signal_enter(const struct event *event);

/* As task_signal. It needs the facts' lock. */
void thread_signal(struct thread *thread, struct object *object);

/* As Thread.join, Object.wait and sockets take it. */
int64_t timeout_from_ms(int64_t ms);

/* The same for any other limit, where a year or more counts as none. */
int64_t limit_or_none(int64_t timeout_ns);

/* STEP_YIELDS, on a JDK whose conditions and queues tell a fork-join pool that they block. */
int condition_yields(void);

/* sockets.c: the thread has submitted a task. It needs the facts' lock. */
void note_hand_off(struct thread *thread, const struct ticket *ticket);

/* polls.c: whether the running task is in a loop that has this mark. */
bool thread_is_in_loop(const struct thread *thread, int mark);

/* flags.c. These need the facts' lock. */

/* The running loop begins another turn. */
void flags_hold_up(const struct poll_loop *loop);

/* Notes the waits of a loop that has ended, and returns the flags for its ACTION_POLL. */
int flags_explain(struct thread *thread);

/* The loop's ACTION_POLL is the task's last step. */
void flags_remember_poll(struct thread *thread);

/* spins.c: locks that are built from atomics. */
void spin_attempt(const struct event *event, uint64_t flag);
void spin_succeeded(struct thread *thread);

/* Returns whether the flag is a lock that the thread holds. */
bool spin_lock_set(const struct event *event, uint64_t flag, bool is_arithmetic);
void spin_locks_forget(struct thread *thread);

/* hidden_locks.c: a call that throws has no `leave`, so this frees what such calls held. */
void hidden_locks_drop_thrown(struct thread *thread);

/* initializers.c: brings the `initializer` of the thread's task up to date. */
void initializer_refresh(JNIEnv *env, struct thread *thread);

/* locks.c: whether the hook has come so often, with no other step between, that it is skipped. */
bool thread_repeats_itself(const struct event *event);
bool is_repeated(uint8_t *count);

/* Its resource is 0 if this take is not recorded. `flags` are as for lock_used. */
struct taken_lock lock_identify(const struct event *event, jobject lock, int flags,
                                struct place *place);

/* The same, unless the thread repeats itself. */
struct taken_lock lock_find(const struct event *event, jobject lock, int flags,
                            struct place *place);

/* Both note a hold with those flags. The second also checks the order of the thread's locks. */
void task_takes_lock(struct task *task, int resource, const struct place *place, int flags);
void lock_take(struct thread *thread, struct taken_lock taken, const struct place *place,
               int flags);
void lock_give_up(struct thread *thread, uint64_t serial);

/* permits.c: the two halves of taking `resource` of the event's call. */
void acquire_begin(const struct event *event, int64_t timeout_ns);
void acquire_finish(const struct event *event, int flags);

/* futures.c: the future that a CompletableFuture's task will end, or NULL. */
jobject future_of_task(JNIEnv *env, jobject task);

void JNICALL on_monitor_contended(jvmtiEnv *jvmti_env, JNIEnv *env, jthread current, jobject lock);
void JNICALL on_monitor_entered(jvmtiEnv *jvmti_env, JNIEnv *env, jthread current, jobject lock);

/* dispatch.c: the hooks' native methods. */
bool hooks_define(JNIEnv *env);
