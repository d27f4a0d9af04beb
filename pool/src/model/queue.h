/* The pool's first-in, first-out queue.
 *
 * It has two ends with a lock each. Submitters add to the back. Workers take from the front, and
 * only when that is empty do they take both locks and move the whole back over, so the two sides
 * share a cache line once for each batch and not once for each task.
 *
 * A task that nobody can refer to is stored by value in a slot, which needs no allocation. All
 * else is a linked job, which can leave from the middle. Each job notes how many slots were pushed
 * before it, and that merges the two kinds in order. */
#pragma once

#include "job.h"
#include "lifeguard/task.h"
#include "system/internal.h"

#include <stdalign.h>

struct slot {
    lg_task_fn run;
    void *arg;
    const lg_site *site;
    int64_t queued_ns;
};

#define SEGMENT_BYTES 32768
#define SEGMENT_SLOTS (SEGMENT_BYTES / sizeof(struct slot) - 1)

struct segment {
    struct slot slots[SEGMENT_SLOTS];
    struct segment *next;
};

/* The segments form one chain: spent ones, then the front's, up to the back's. */
struct queue_back {
    struct segment *segment;
    size_t used; /* of that segment */
    uint32_t slots;
    atomic_uint announced; /* pushes that idle workers should come for. They poll it, as a hint */
    struct list jobs;
    size_t pushed; /* of both kinds */
    struct segment *oldest;
    struct segment *spent_until; /* the front's segment at the last refill */
};

struct queue_front {
    struct segment *segment;
    size_t used;
    uint32_t slots;
    uint32_t visible_slots;
    struct list jobs;
    size_t removed; /* of both kinds */
};

struct queue {
    alignas(CACHE_LINE_BYTES) struct queue_back back;
    alignas(CACHE_LINE_BYTES) struct queue_front front;
};

INTERNAL void queue_init(struct queue *queue);
INTERNAL void queue_destroy(struct queue *queue);

/* With the back's lock. */
INTERNAL bool queue_push_slot(struct queue *queue, const struct slot *slot,
                              int64_t queued_ns); /* false: no memory */
INTERNAL void queue_push_job(struct queue *queue, struct job *job);

/* The same for a job that a worker which polls need not hurry to. */
INTERNAL void queue_push_job_quietly(struct queue *queue, struct job *job);

/* With the front's lock. If the next entry is a job, queue_next_job shows it. Otherwise
 * queue_pop_slot takes it, or returns false because the front is empty. */
INTERNAL struct job *queue_next_job(const struct queue *queue);
INTERNAL bool queue_pop_slot(struct queue *queue, struct slot *slot);

/* With both locks, or with the front's for a job that queue_next_job showed. */
INTERNAL void queue_remove_job(struct queue *queue, struct job *job);

/* With both locks. */
INTERNAL void queue_refill(struct queue *queue);
INTERNAL size_t queue_length(const struct queue *queue);

/* With both locks, after a refill: when the entry with `skipped` others before it was queued. */
INTERNAL int64_t queue_time_at(const struct queue *queue, size_t skipped);

/* With both locks: whether more than one spent segment waits for reuse, and unmapping a few. */
INTERNAL bool queue_has_spares(const struct queue *queue);
INTERNAL void queue_trim(struct queue *queue);
