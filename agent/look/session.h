/* One connection from `lifeguard`, and the parts that answer it. The agent knows no class by name:
 * `lifeguard` says which fields to read. docs/jvm-agent.md gives the protocol. */
#pragma once

#include <jvmti.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define MAX_RULES 256

/* An object's tag is its id, under the number of the latest look that met it. */
#define ID_BITS 40
#define LOOK_NUMBERS (1 << 21)
#define ID_MASK ((INT64_C(1) << ID_BITS) - 1)

struct rule {
    char *class_name;
    const char *fields; /* each between spaces, in the same allocation */
};

struct field {
    jfieldID id;
    char type;     /* the first letter of its signature */
    bool is_deep;  /* only a deep look reads it */
    bool is_line;  /* it leads along a queue, of which only the start may be read */
    bool is_named; /* by a rule. Otherwise it is a task's, and `name` is its declared type */
    char *name;
};

struct class_info {
    char *name;
    char *body; /* the method that a lambda calls, or NULL */
    int rule;   /* the first that applies, or -1 */
    struct field *fields;
    size_t field_count;
    int64_t told_in; /* the latest look that described it */
};

/* How many fields of each sort in a row led to an object. */
struct path {
    int wrappers; /* a task's */
    int links;    /* a queue's */
};

struct visit {
    jobject object; /* a global reference */
    int64_t id;
    size_t class_index;
    struct path path;
};

struct session {
    JNIEnv *jni;
    jvmtiEnv *jvmti;
    FILE *out;
    struct rule rules[MAX_RULES];
    int rule_count;
    struct class_info *classes;
    size_t class_count;
    int64_t last_id;
    int reach; /* how many entries of each queue to read */

    /* The look under way. */
    int64_t look;
    bool is_deep;
    bool is_partial; /* a limit or a lack of memory left something out */
    struct visit *visits;
    size_t visit_count;
    struct frame_slot *frames;
    size_t frame_count;
};

/* session.c: answers on the socket until it closes, and closes it. Call it on a new thread. */
void session_serve(JavaVM *vm, int socket_fd);

/* session.c: makes room for one more item in an array that only this function has grown. */
bool session_grow(struct session *session, void **items, size_t count, size_t item_bytes);

/* session.c: writes the text, with spaces for control characters. */
void session_write_text(struct session *session, const char *text);

static inline void session_deallocate(struct session *session, void *memory)
{
    (*session->jvmti)->Deallocate(session->jvmti, memory);
}

/* classes.c: the index in `classes`, or -1. */
int64_t class_index_of(struct session *session, jobject object);

/* classes.c: "java.lang.Thread" or "[I", to be freed, or NULL. */
char *class_name(struct session *session, jclass klass);
void classes_free(struct session *session);

/* objects.c: gives the object an id, and puts it in line to be described. With `only_if_ruled`, or
 * past the limit, it may return 0. */
int64_t object_meet(struct session *session, jobject object, struct path path, bool only_if_ruled);

/* objects.c: meets those of the objects with these tags that are still alive and have a rule. */
void objects_meet_tagged(struct session *session, const jlong *tags, size_t count);

/* objects.c: describes all that are in line, and all that they lead to. */
void objects_describe(struct session *session);

/* stacks.c */
void stacks_describe(struct session *session, const jthread *threads, jint count);
void stacks_describe_locals(struct session *session);

struct poll {
    char letter;      /* what it polls, as the protocol has it, or 0 if it does not */
    jint depth;       /* of the frame that has the loop */
    bool is_in_loop;  /* of any kind */
    bool keeps_alive; /* it waits for ever on purpose */
};

/* polls.c */
struct poll polls_find(struct session *session, const jvmtiFrameInfo *frames, jint depth);

/* heap.c: takes "THREAD... 0 BLOCKER...", and names each blocker that something else can reach. */
void heap_search(struct session *session, char *request);
