/* The pools of a look, with their real figures. */
#pragma once

#include "diagnose/diagnosis.h"
#include "look.h"

struct executor {
    const struct object *object;
    enum jvm_pool_kind kind;
    char *name; /* what its threads' names share: "pool-1-thread". No other pool's */
    struct jvm_sizes sizes;
    int32_t threads; /* by its own count, which includes any that are starting */
    int32_t peak_threads;
    int64_t completed; /* or JVM_NOT_KEPT */
    int64_t delayed;   /* of the queued tasks, those that are not yet due */
    bool is_shut_down;
    bool is_terminated;
    bool adds_thread; /* for the next task, so its queue cannot starve */
    bool could_grow;  /* once its queue is full */
    const struct object *queue;
    GPtrArray *workers;     /* struct look_thread */
    GPtrArray *tasks;       /* the queued objects, which only a deep look reads */
    bool counts_by_listing; /* its queue keeps no count */
    bool is_cut;            /* it has more of them than the look reached */
};

struct executor *executor_create(const struct object *object, enum jvm_pool_kind kind);
void executor_free(void *data);

/* Returns struct executor, and points each worker at its own. The look must outlive them. */
GPtrArray *executors_find(const Look *look);

/* queues.c: returns struct executor of the kind JVM_NO_POOL, for those of a class that has no rule.
 * Their workers are the threads that are seen to run their tasks, and do not point back. */
GPtrArray *queues_find_other_executors(const Look *look);

/* queues.c: each appends what the look reached, and returns whether there was more. */
bool queue_add_tasks(const Look *look, const struct object *queue, GPtrArray *tasks);
bool queue_add_array(const struct object *array, GPtrArray *tasks);

bool executor_has_idle_worker(const struct executor *executor);
bool worker_is_idle(const struct look_thread *worker);

/* "pool-1-thread" for "pool-1-thread-7", to be freed, with 7 in `number`, or else 0. */
char *thread_name_stem(const char *name, uint32_t *number);
