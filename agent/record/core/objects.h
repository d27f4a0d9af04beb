/* What is known of the program's recent tasks, futures, latches and queued items.
 *
 * The table has a fixed size and forgets its least useful rows, so memory does not grow with the
 * load. A task that is forgotten goes unrecorded, which loses nothing when a million like it ran.
 */
#pragma once

#include "core/facts.h"

#define MAX_CAUSES 64

/* A row, for as long as it is not given to another object. Zeroed, it is no row. */
struct handle {
    uint32_t row;
    uint32_t generation;
};

/* A task of this process's that wrote to a connection, and the step that it had got to. */
struct answer {
    int stage;
    int upto;
    uint64_t serial;
};

/* What a task needs to know of its submit. */
struct ticket {
    int stage;
    int held;         /* of a fork: what its forker held */
    bool is_fork;     /* it is a part of the task that made it, and shares its stage and serial */
    bool is_callback; /* a fork that stands for the end of that task, and runs in another */
    bool is_started;
    uint64_t serial; /* in the order of submission */
    uint64_t parent;
    int handed;          /* the permits of which it was given one, or 0 */
    struct answer heard; /* what a network client is passing on to whoever asked for it */
};

/* Why a wait on an object can end: a task's signal, or the end of another future. */
struct cause {
    int stage;
    int upto;
    bool has_signalled;
    bool is_answer;
    uint64_t serial;
    struct handle source;
};

struct object {
    void *identity;
    uint32_t generation;
    int cause_count;
    struct cause *causes;
    struct ticket ticket;
    uint64_t seen_done_by; /* the serial of a task that has asked, and so will not wait */
    uint64_t taken_by;     /* of an item: the serial of the task that has it; of a queue: not 0 */
    int64_t timeout_ns;    /* after which a timer ends it, or 0 */
    int64_t puts;          /* of a queue */
    int stock; /* of a queue: the permits that stand for its items, if it may be lending them */
    bool needs_any;         /* one of its sources is enough */
    const void *group_site; /* of a C group: where it was begun */
    /* Of a future whose task is submitted later: who asked for that, and where. */
    int asker;
    int asker_site;
    uint64_t asker_path;
    struct handle server; /* of the future of a call to this process: the row of its port */
};

/* How a runtime tells its objects apart when their keys are equal. `context` is passed through. */
struct identities {
    void *(*keep)(void *context, void *thing);
    bool (*matches)(void *context, void *identity, void *thing);
    void (*drop)(void *context, void *identity);
};

/* Without this call, equal keys mean the same object. */
void objects_identify_by(const struct identities *identities);

/* NULL if it is not known. */
struct object *object_find(void *context, void *thing, uint64_t key);
struct object *object_add(void *context, void *thing, uint64_t key);
struct object *object_at(struct handle handle);
struct handle object_handle(const struct object *object);

/* Makes the row as new, for a runtime that uses an address again. */
void object_reset(struct object *object);

/* A cause replaces an earlier one of the same stage. */
void object_add_cause(struct object *object, struct cause cause);

/* Says that a callback of `source` signals the object. */
void object_add_source(struct object *object, struct handle source);

struct causes {
    struct cause of[MAX_CAUSES];
    int count;
};

/* Adds the tasks that the object's end needs, through its sources, which come first. Returns the
 * time after which a timer ends it, or 0. */
int64_t object_gather(const struct object *object, struct causes *causes);

/* Adds the tasks that `parent` submitted and that have not started. It reads the whole table. */
void objects_gather_queued(uint64_t parent, struct causes *causes);
