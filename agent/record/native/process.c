/* Starting to record, each thread's task, and the names of places and resources. */
#include "native/native.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define SLOTS 32

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_key_t task_key;
static bool is_recording;

void *find_real(_Atomic(void *) *found, const char *name)
{
    if (*found == NULL) {
        *found = dlsym(dlopen(LIFEGUARD_SONAME, RTLD_LAZY | RTLD_NOLOAD), name);
    }
    return *found;
}

static void end_thread(void *task)
{
    if (is_recording) {
        facts_lock();
        task_end(task);
        facts_unlock();
    }
}

/* A child of fork would write other facts under the same ids. */
static void stop_recording(void)
{
    is_recording = false;
}

static void start_recording(void)
{
    is_recording = facts_open() && pthread_key_create(&task_key, end_thread) == 0;
    if (is_recording) {
        pthread_atfork(NULL, NULL, stop_recording);
        watchdog_start();
    }
}

struct task *current_task(void)
{
    pthread_once(&once, start_recording);
    return is_recording ? pthread_getspecific(task_key) : NULL;
}

void set_current_task(struct task *task)
{
    pthread_setspecific(task_key, task);
}

bool begin_note(void)
{
    pthread_once(&once, start_recording);
    if (!is_recording) {
        return false;
    }
    facts_lock();
    return true;
}

struct task *begin_step(void)
{
    if (!begin_note()) {
        return NULL;
    }
    if (current_task() == NULL) {
        set_current_task(task_begin(NULL, NULL));
    }
    if (current_task() == NULL) {
        facts_unlock();
    }
    return current_task();
}

__attribute__((destructor)) static void flush(void)
{
    if (is_recording && begin_note()) {
        watchdog_doubt_unfinished();
        facts_flush();
        facts_unlock();
    }
}

struct place place_of(const struct task *task, const lg_site *site)
{
    const char *file = site != NULL && site->file != NULL ? site->file : "";
    const char *label = site != NULL && site->label != NULL ? site->label : "task";
    struct place place = {.site = fact_site(ORIGIN_APPLICATION, label, basename(file),
                                            site != NULL ? site->line : 0)};
    place.path = facts.sites[place.site].hash;
    if (task_has_entries(task)) {
        place.is_harness = place.is_driver = gettid() == getpid();
        place.entry = fact_site(ORIGIN_APPLICATION, place.is_harness ? "main" : "thread", "", 0);
    }
    return place;
}

struct object *object_for(const void *address)
{
    return object_add(NULL, NULL, (uintptr_t)address);
}

struct object *new_object(uintptr_t address)
{
    struct object *object = object_add(NULL, NULL, address);
    object_reset(object);
    return object;
}

/* Those that are alike and never open together are one resource. */
int add_resource(const char *name, struct log_resource log)
{
    const struct task *maker = current_task();
    bool is_in_task = maker != NULL && facts.stages[maker->stage].log.pool != 0;
    log.flags |= is_in_task && log.type != RESOURCE_PERMITS ? RESOURCE_OWN : 0;
    for (int slot = 0;; slot++) {
        bool is_new = false;
        int id = fact_find(LOG_RESOURCE,
                           HASH_OF((int64_t)hash_text(name), log.type, log.size, log.max_threads,
                                   log.queue, log.when_full, log.flags, slot),
                           &is_new);
        struct resource *resource = &facts.resources[id];
        if (is_new) {
            log.id = id;
            resource->log = log;
            snprintf(resource->name, NAME_BYTES, "%s", name);
            fact_write(LOG_RESOURCE, id);
        }
        if (is_new || resource->is_closed || slot == SLOTS) {
            resource->is_closed = false;
            return id;
        }
    }
}
