/* The pool's first-in, first-out queue. */
#include "queue.h"

#include "system/platform.h"

#include <sys/mman.h>

#define SEGMENTS_PER_TRIM 16
#define PREFETCH_SLOTS 32

void queue_init(struct queue *queue)
{
    *queue = (struct queue){.back.used = SEGMENT_SLOTS};
    list_init(&queue->back.jobs);
    list_init(&queue->front.jobs);
}

static void unmap_oldest(struct queue_back *back)
{
    struct segment *oldest = back->oldest;
    back->oldest = oldest->next;
    munmap(oldest, SEGMENT_BYTES);
}

void queue_destroy(struct queue *queue)
{
    while (queue->back.oldest != NULL) {
        unmap_oldest(&queue->back);
    }
}

/* Segments are mapped, not allocated, so that trimming really returns their memory. */
static NOT_INLINED bool add_segment(struct queue_back *back)
{
    struct segment *segment = back->oldest;
    if (segment != back->spent_until) {
        back->oldest = segment->next;
    } else if ((segment = platform_map_pages(SEGMENT_BYTES)) == NULL) {
        return false;
    }
    segment->next = NULL;
    if (back->segment == NULL) {
        back->oldest = segment;
        back->spent_until = segment;
    } else {
        back->segment->next = segment;
    }
    back->segment = segment;
    back->used = 0;
    return true;
}

static void announce(struct queue_back *back)
{
    unsigned announced = atomic_load_explicit(&back->announced, memory_order_relaxed);
    atomic_store_explicit(&back->announced, announced + 1, memory_order_relaxed);
}

bool queue_push_slot(struct queue *queue, const struct slot *slot, int64_t queued_ns)
{
    struct queue_back *back = &queue->back;
    if (back->used == SEGMENT_SLOTS && !add_segment(back)) {
        return false;
    }
    /* Workers were the last to read this segment. Fetch its cache lines now, or each later submit
     * would wait for one. */
    if (back->used + PREFETCH_SLOTS < SEGMENT_SLOTS) {
        __builtin_prefetch(&back->segment->slots[back->used + PREFETCH_SLOTS], 1);
    }
    back->segment->slots[back->used++] = (struct slot){slot->run, slot->arg, slot->site, queued_ns};
    back->slots++;
    back->pushed++;
    announce(back);
    return true;
}

void queue_push_job_quietly(struct queue *queue, struct job *job)
{
    job->slots_before = queue->back.slots;
    job_set_phase(job, PHASE_QUEUED);
    list_append(&queue->back.jobs, &job->link);
    queue->back.pushed++;
}

void queue_push_job(struct queue *queue, struct job *job)
{
    queue_push_job_quietly(queue, job);
    announce(&queue->back);
}

struct job *queue_next_job(const struct queue *queue)
{
    struct job *job = job_of(list_first(&queue->front.jobs));
    return job != NULL && job->slots_before == queue->front.slots ? job : NULL;
}

bool queue_pop_slot(struct queue *queue, struct slot *slot)
{
    struct queue_front *front = &queue->front;
    if (front->slots == front->visible_slots) {
        return false;
    }
    if (front->used == SEGMENT_SLOTS) {
        front->segment = front->segment->next;
        front->used = 0;
    }
    *slot = front->segment->slots[front->used++];
    front->slots++;
    front->removed++;
    return true;
}

void queue_remove_job(struct queue *queue, struct job *job)
{
    link_remove(&job->link);
    queue->front.removed++;
}

void queue_refill(struct queue *queue)
{
    if (queue->front.segment == NULL) {
        queue->front.segment = queue->back.oldest;
    }
    queue->back.spent_until = queue->front.segment;
    queue->front.visible_slots = queue->back.slots;
    list_splice(&queue->front.jobs, &queue->back.jobs);
}

size_t queue_length(const struct queue *queue)
{
    return queue->back.pushed - queue->front.removed;
}

int64_t queue_time_at(const struct queue *queue, size_t skipped)
{
    const struct queue_front *front = &queue->front;
    size_t slots = 0;
    struct job *job = job_of(list_first(&front->jobs));
    for (;; skipped--) {
        bool is_job = job != NULL && job->slots_before == (uint32_t)(front->slots + slots);
        if (skipped == 0 && is_job) {
            return job->time_ns;
        }
        if (skipped == 0) {
            break;
        }
        job = is_job ? job_of(list_next(&front->jobs, &job->link)) : job;
        slots += is_job ? 0 : 1;
    }
    const struct segment *segment = front->segment;
    for (slots += front->used; slots >= SEGMENT_SLOTS; slots -= SEGMENT_SLOTS) {
        segment = segment->next;
    }
    return segment->slots[slots].queued_ns;
}

bool queue_has_spares(const struct queue *queue)
{
    const struct queue_back *back = &queue->back;
    return back->oldest != back->spent_until && back->oldest->next != back->spent_until;
}

void queue_trim(struct queue *queue)
{
    for (int i = 0; i < SEGMENTS_PER_TRIM && queue_has_spares(queue); i++) {
        unmap_oldest(&queue->back);
    }
}
