/* One answer of the agent: the JVM's threads, and the objects that they lead to. It is read while
 * the program runs, so its parts may be of different instants. */
#pragma once

#include "rules.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The bits of a thread's state, as JVMTI defines them. */
enum {
    STATE_ALIVE = 0x1,
    STATE_RUNNABLE = 0x4,
    STATE_UNTIMED = 0x10,
    STATE_TIMED = 0x20,
    STATE_SLEEPING = 0x40,
    STATE_PARKED = 0x200,
    STATE_BLOCKED = 0x400,
    STATE_INTERRUPTED = 0x200000,
};

enum field_kind {
    FIELD_NUMBER,
    FIELD_TEXT,
    FIELD_REFERENCE, /* an array's elements are all called "[]" */
    FIELD_CAPTURED,  /* a task's reference, named for its declared type */
};

struct field {
    enum field_kind kind;
    const char *name;
    int64_t number; /* or the id of `object` */
    const char *text;
    struct object *object; /* NULL if the look was cut short before it */
};

struct object {
    int64_t id; /* the same in every look of a session */
    enum object_kind kind;
    const char *class_name;
    const char *body; /* for a lambda, the method that it calls, or NULL */
    struct field *fields;
    size_t field_count;
    struct look_thread *thread; /* if it is a live platform thread */
};

/* An object that a frame refers to. */
struct local {
    int64_t id;
    char *frame; /* a GRefString */
};

/* What a loop that a thread is in asks again and again. Each is a letter of the protocol. */
enum poll_kind {
    POLLS_NOTHING = '\0',
    POLLS_MEMORY = 'm', /* which only a thread of this JVM can change */
    POLLS_LOCK = 'l',
    POLLS_FUTURE = 'f',
    POLLS_CALL = 'c', /* of a method, which may ask another process */
};

struct look_thread {
    struct object *object;
    int64_t id;
    const char *name;
    int state;
    int64_t cpu_before_ns; /* before any object was read; -1 once the thread has ended */
    int64_t cpu_after_ns;
    GPtrArray *frames; /* GRefStrings, the innermost first, or NULL */
    GArray *locals;    /* struct local, or NULL */
    bool is_in_loop;   /* in one of the program's innermost frames */
    bool keeps_alive;  /* it waits on an object that it made and gave to nobody */
    enum poll_kind poll;
    const char *poll_frame; /* the one that has the loop */

    /* Set by look_follow. */
    bool is_still; /* it has not run from the start of the look before to the end of this one */
    int64_t still_since_ns;
    bool is_abandoned; /* it is still where abandoned_search found that nothing can wake it */

    /* Set by polling_follow: since when it has been in this loop, in the same task. */
    int64_t polls_since_ns;

    /* Set by executors_find. */
    struct executor *executor;
    const struct object *worker;
};

typedef struct {
    GPtrArray *threads;
    GPtrArray *objects;
    GHashTable *by_id;
    GArray *fields;
    GStringChunk *strings;
    int64_t jvm_now_ns; /* System.nanoTime */
    int64_t taken_ns;   /* by our own clock */
    bool is_deep;
    bool is_partial;
} Look;

void look_free(Look *look);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Look, look_free)

/* Reads the lines of an answer, which it changes. Lines that make no sense are left out. */
Look *look_parse(char *text);

/* Marks the threads that have not run since `earlier`, and lends them its stacks and locals. */
void look_follow(Look *look, const Look *earlier);

struct object *look_object(const Look *look, int64_t id);
struct look_thread *look_thread(const Look *look, int64_t id);

/* Each of these takes NULL for `object`, and gives NULL, 0 or false if the field is null or was not
 * read. */
bool object_has(const struct object *object, const char *field);
bool object_is(const struct object *object, enum object_kind kind);
struct object *object_get(const struct object *object, const char *field);
const char *object_text(const struct object *object, const char *field);

/* Also of an AtomicInteger or an AtomicLong in that field. */
int64_t object_number(const struct object *object, const char *field);

/* Appends what an array holds. */
void object_add_elements(const struct object *array, GPtrArray *elements);

/* Whether a frame of the thread contains the text. */
bool thread_has_frame(const struct look_thread *thread, const char *part);
