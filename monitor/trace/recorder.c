/* Keeps the latest steps of tasks in a ring. */
#include "lifeguard/recorder.h"

#include "recording.h"

#include <glib.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

/* Names past the last id share it, so that a program that keeps making names stays bounded. */
#define LAST_NAME_ID UINT16_MAX

struct lg_recorder {
    size_t capacity; /* fixed at create */
    pthread_mutex_t lock;
    struct step *ring; /* lock */
    uint64_t recorded; /* lock: steps so far */
    GPtrArray *names;  /* lock: only grows, and its strings never move */
    GHashTable *ids;   /* lock: name -> its index */
};

static name_id intern_locked(lg_recorder *recorder, const char *name)
{
    if (name == NULL || name[0] == '\0') {
        return 0;
    }
    unsigned id = GPOINTER_TO_UINT(g_hash_table_lookup(recorder->ids, name));
    if (id != 0) {
        return (name_id)id;
    }
    id = recorder->names->len;
    if (id > LAST_NAME_ID) {
        return LAST_NAME_ID;
    }
    char *copy = g_strdup(id < LAST_NAME_ID ? name : "(too many names)");
    g_ptr_array_add(recorder->names, copy);
    g_hash_table_insert(recorder->ids, copy, GUINT_TO_POINTER(id));
    return (name_id)id;
}

static void observe(const lg_trace_event *event, void *context)
{
    lg_recorder *recorder = context;
    struct step step = {
        .time_ns = event->time_ns,
        .task_id = event->task_id != 0 ? event->task_id : (uintptr_t)event->arg,
        .number = event->number,
        .line = event->site->line,
        .thread = event->thread_pool != NULL ? event->thread : (uint32_t)gettid(),
        .kind = (uint8_t)event->kind,
        .status = (uint8_t)event->status,
    };
    pthread_mutex_lock(&recorder->lock);
    step.label = intern_locked(recorder, event->site->label);
    step.file = intern_locked(recorder, event->site->file);
    step.pool = intern_locked(recorder, event->pool);
    step.thread_pool = intern_locked(recorder, event->thread_pool);
    if (event->kind == LG_TRACE_WAIT) {
        step.need = (uint8_t)event->wait->need;
        step.target = intern_locked(recorder, event->wait->target.label);
        step.target_number = event->wait->target.number;
        step.resource = intern_locked(recorder, event->wait->resource);
        step.suspends = event->thread_pool != NULL && event->wait->thread == 0;
    }
    recorder->ring[recorder->recorded++ % recorder->capacity] = step;
    pthread_mutex_unlock(&recorder->lock);
}

lg_status lg_recorder_create(size_t max_steps, lg_recorder **recorder)
{
    size_t capacity = max_steps > 0 ? max_steps : LG_RECORDER_DEFAULT_STEPS;
    struct step *ring = g_try_new(struct step, capacity);
    if (ring == NULL) {
        return LG_NO_MEMORY;
    }
    *recorder = g_new(lg_recorder, 1);
    **recorder = (lg_recorder){
        .capacity = capacity,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .ring = ring,
        .names = g_ptr_array_new_with_free_func(g_free),
        .ids = g_hash_table_new(g_str_hash, g_str_equal),
    };
    g_ptr_array_add((*recorder)->names, g_strdup(""));
    return LG_OK;
}

void lg_recorder_destroy(lg_recorder *recorder)
{
    if (recorder == NULL) {
        return;
    }
    g_hash_table_unref(recorder->ids);
    g_ptr_array_unref(recorder->names);
    g_free(recorder->ring);
    pthread_mutex_destroy(&recorder->lock);
    g_free(recorder);
}

lg_observer lg_recorder_observer(lg_recorder *recorder)
{
    return (lg_observer){observe, recorder};
}

static uint64_t dropped_locked(const lg_recorder *recorder)
{
    return recorder->recorded - MIN(recorder->recorded, recorder->capacity);
}

uint64_t lg_recorder_dropped(lg_recorder *recorder)
{
    pthread_mutex_lock(&recorder->lock);
    uint64_t dropped = dropped_locked(recorder);
    pthread_mutex_unlock(&recorder->lock);
    return dropped;
}

lg_status lg_recorder_write(lg_recorder *recorder, int64_t now_ns, FILE *stream)
{
    /* The pools wait only for this copy, not for the stream. */
    g_autofree struct step *steps = g_try_new(struct step, recorder->capacity);
    if (steps == NULL) {
        return LG_NO_MEMORY;
    }
    pthread_mutex_lock(&recorder->lock);
    g_autofree const char **names =
        g_memdup2(recorder->names->pdata, recorder->names->len * sizeof *names);
    const struct recording recording = {
        .steps = steps,
        .step_count = MIN(recorder->recorded, recorder->capacity),
        .dropped = dropped_locked(recorder),
        .names = names,
        .name_count = recorder->names->len,
    };
    size_t oldest = recording.dropped % recorder->capacity;
    size_t to_end = recording.step_count - oldest;
    memcpy(steps, recorder->ring + oldest, to_end * sizeof *steps);
    memcpy(steps + to_end, recorder->ring, oldest * sizeof *steps);
    pthread_mutex_unlock(&recorder->lock);

    chrome_trace_write(&recording, now_ns, stream);
    return fflush(stream) == 0 && !ferror(stream) ? LG_OK : LG_FAILED;
}
