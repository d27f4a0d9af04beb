/* Records a C program that links the shared liblifeguard. The loader puts these functions in front
 * of the library's own, and a pool's observer tells of its tasks. */
#include "core/task.h"

#include <lifeguard/lifeguard.h>

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The library's own function. */
#define REAL(name)                                                                                 \
    __extension__({                                                                                \
        static _Atomic(void *) found;                                                              \
        (__typeof__(&(name)))find_real(&found, #name);                                             \
    })

#define SLOTS 32
/* In `resources`, which cannot forget a key. */
#define DESTROYED 1

struct watched_pool {
    lg_observer observer; /* the program's */
    int resource;
};

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_key_t thread_end;
static bool is_recording;
static struct map resources; /* by address: a struct watched_pool, or the id of permits */
static _Thread_local struct task *current;
static _Thread_local const lg_schedule *scheduling;

static void *find_real(_Atomic(void *) *found, const char *name)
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
        current = NULL;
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
    is_recording = facts_open() && pthread_key_create(&thread_end, end_thread) == 0;
    if (is_recording) {
        pthread_atfork(NULL, NULL, stop_recording);
        watchdog_start();
    }
}

/* Takes the facts' lock, if the result is true. */
static bool begin(void)
{
    pthread_once(&once, start_recording);
    if (!is_recording) {
        return false;
    }
    facts_lock();
    return true;
}

/* The same, and then `current` is set. */
static bool begin_step(void)
{
    if (!begin()) {
        return false;
    }
    if (current == NULL) {
        current = task_begin(NULL, NULL);
        pthread_setspecific(thread_end, current);
    }
    if (current == NULL) {
        facts_unlock();
    }
    return current != NULL;
}

__attribute__((destructor)) static void flush(void)
{
    if (is_recording && begin()) {
        facts_flush();
        facts_unlock();
    }
}

static void note_gap(const char *text)
{
    if (begin()) {
        fact_gap(text);
        facts_unlock();
    }
}

static struct place place_of(const lg_site *site)
{
    const char *file = site != NULL && site->file != NULL ? site->file : "";
    const char *label = site != NULL && site->label != NULL ? site->label : "task";
    struct place place = {.site = fact_site(ORIGIN_APPLICATION, label, basename(file),
                                            site != NULL ? site->line : 0)};
    place.path = facts.sites[place.site].hash;
    if (task_has_entries(current)) {
        place.is_harness = place.is_driver = gettid() == getpid();
        place.entry = fact_site(ORIGIN_APPLICATION, place.is_harness ? "main" : "thread", "", 0);
    }
    return place;
}

static struct object *object_for(const void *future)
{
    return object_add(NULL, NULL, (uintptr_t)future);
}

static struct object *new_object(uintptr_t address)
{
    struct object *object = object_add(NULL, NULL, address);
    object_reset(object);
    return object;
}

static void note_submit(const lg_trace_event *event, int pool)
{
    struct submission submission = {.place = place_of(event->site), .pool = pool};
    if (scheduling != NULL) {
        submission.flags = scheduling->repeat != LG_REPEAT_NEVER ? STAGE_PERIODIC : 0;
        submission.delay_ns = scheduling->delay_ns;
    }
    struct object *object = new_object(event->task_id);
    object->ticket = task_submit(current, &submission);
    facts.stages[object->ticket.stage].log.title = submission.place.site;
    ticket_promise(&object->ticket, object);
}

static void note_run(const lg_trace_event *event)
{
    struct object *object = object_find(NULL, NULL, event->task_id);
    if (event->kind == LG_TRACE_START && object != NULL && object->ticket.stage != 0) {
        object->ticket.is_started = true;
        struct task *task = task_begin(&object->ticket, current);
        if (task != NULL) {
            task->address = event->task_id;
            current = task;
        }
    } else if (event->kind == LG_TRACE_END && current != NULL &&
               current->address == event->task_id) {
        current = task_end(current);
    }
}

static void observe(const lg_trace_event *event, void *context)
{
    const struct watched_pool *pool = context;
    if (event->kind == LG_TRACE_SUBMIT && begin_step()) {
        note_submit(event, pool->resource);
        facts_unlock();
    } else if (event->task_id != 0 && begin()) {
        note_run(event);
        facts_unlock();
    }
    if (pool->observer.observe != NULL) {
        pool->observer.observe(event, pool->observer.context);
    }
}

/* Those that are alike and never open together are one resource. */
static int add_resource(const char *name, struct log_resource log)
{
    bool is_in_task = current != NULL && facts.stages[current->stage].log.pool != 0;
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

static struct log_resource describe_pool(const lg_pool_options *options)
{
    const lg_pool_sizes *sizes = &options->sizes;
    int64_t threads = sizes->threads != 0 ? sizes->threads : REAL(lg_cpu_count)();
    bool has_bound = sizes->queue != 0 && sizes->queue != LG_UNLIMITED;
    return (struct log_resource){
        .type = RESOURCE_POOL,
        .size = threads,
        .max_threads = sizes->max_threads == LG_UNLIMITED ? LOG_UNLIMITED
                       : sizes->max_threads != 0          ? sizes->max_threads
                                                          : threads,
        .queue = sizes->queue == LG_HAND_OFF ? 0
                 : has_bound                 ? sizes->queue
                                             : LOG_UNLIMITED,
        .when_full = options->on_full != NULL ? FULL_UNKNOWN : (int64_t)options->when_full,
        .flags = RESOURCE_INSTANT_WAKE | (options->on_wait == LG_ON_WAIT_HELP ? RESOURCE_HELPS : 0),
    };
}

lg_status lg_pool_create(const lg_pool_options *options, lg_pool **pool)
{
    lg_pool_options observed = options != NULL ? *options : (lg_pool_options){0};
    struct watched_pool *watched = NULL;
    struct log_resource log = describe_pool(&observed);
    if (observed.on_wait == LG_ON_WAIT_SUSPEND) {
        note_gap("The tasks of a C pool of virtual threads are not recorded.");
    } else if (begin()) {
        watched = malloc(sizeof *watched);
        if (watched != NULL) {
            *watched = (struct watched_pool){
                observed.observer,
                add_resource(observed.name != NULL ? observed.name : "pool", log)};
            observed.observer = (lg_observer){observe, watched};
        }
        facts_unlock();
    }
    lg_status status = REAL(lg_pool_create)(&observed, pool);
    if (status == LG_OK && begin()) {
        map_put(&resources, (uintptr_t)*pool, watched != NULL ? (uintptr_t)watched : DESTROYED);
        facts_unlock();
    } else {
        free(watched);
    }
    return status;
}

static int64_t limit_of(int64_t timeout_ns)
{
    return timeout_ns == LG_FOREVER ? LOG_NO_TIMEOUT : timeout_ns;
}

lg_status lg_pool_schedule(lg_pool *pool, const lg_task *task, const lg_schedule *when,
                           lg_future **future)
{
    scheduling = when;
    lg_status status = REAL(lg_pool_schedule)(pool, task, when, future);
    scheduling = NULL;
    return status;
}

lg_status lg_pool_submit(lg_pool *pool, const lg_task *task, lg_future **future)
{
    if (task != NULL && task->hand_over != NULL) {
        note_gap("A C task's hand_over is not recorded.");
    }
    return REAL(lg_pool_submit)(pool, task, future);
}

static struct wait begin_wait(int resource, const void *future, int64_t timeout_ns,
                              const lg_site *site)
{
    struct wait wait = {.timeout_ns = limit_of(timeout_ns)};
    if (timeout_ns != 0 && begin_step()) {
        wait.place = place_of(site);
        task_block(current, resource, future != NULL ? object_for(future) : NULL, &wait);
        facts_unlock();
    }
    return wait;
}

static void end_wait(lg_future *const *futures, size_t count, const struct wait *wait)
{
    if (wait->timeout_ns != 0 && begin_step()) {
        task_resume(current);
        for (size_t i = 0; futures != NULL && i < count; i++) {
            task_waited(current, object_for(futures[i]), wait);
        }
        facts_unlock();
    }
}

lg_status lg_future_wait_at(lg_future *future, int64_t timeout_ns, const lg_site *site)
{
    struct wait wait = begin_wait(0, future, timeout_ns, site);
    lg_status status = REAL(lg_future_wait_at)(future, timeout_ns, site);
    end_wait(&future, 1, &wait);
    return status;
}

lg_status lg_future_wait_all_at(lg_future *const *futures, size_t count, int64_t timeout_ns,
                                const lg_site *site)
{
    struct wait wait = begin_wait(0, NULL, timeout_ns, site);
    wait.flags = STEP_ALL;
    lg_status status = REAL(lg_future_wait_all_at)(futures, count, timeout_ns, site);
    end_wait(futures, count, &wait);
    return status;
}

static void note_sources(lg_future *derived, lg_future *const *futures, size_t count,
                         bool needs_any)
{
    if (begin()) {
        struct object *object = new_object((uintptr_t)derived);
        object->needs_any = needs_any;
        for (size_t i = 0; i < count; i++) {
            object_add_cause(object, (struct cause){.source = object_handle(object_find(
                                                        NULL, NULL, (uintptr_t)futures[i]))});
        }
        facts_unlock();
    }
}

lg_status lg_future_all_at(lg_future *const *futures, size_t count, lg_future **all,
                           const lg_site *site)
{
    lg_status status = REAL(lg_future_all_at)(futures, count, all, site);
    if (status == LG_OK) {
        note_sources(*all, futures, count, false);
    }
    return status;
}

lg_status lg_future_any_at(lg_future *const *futures, size_t count, lg_future **any,
                           const lg_site *site)
{
    lg_status status = REAL(lg_future_any_at)(futures, count, any, site);
    if (status == LG_OK) {
        note_sources(*any, futures, count, true);
    }
    return status;
}

lg_status lg_future_then(lg_future *before, lg_pool *pool, const lg_task *task, lg_future **future)
{
    lg_status status = REAL(lg_future_then)(before, pool, task, future);
    if (status == LG_OK && future != NULL && begin()) {
        object_add_cause(object_for(*future),
                         (struct cause){.source = object_handle(object_for(before))});
        facts_unlock();
    }
    return status;
}

lg_status lg_promise_create(const lg_site *site, lg_future **promise)
{
    lg_status status = REAL(lg_promise_create)(site, promise);
    if (status == LG_OK) {
        note_sources(*promise, NULL, 0, false);
    }
    return status;
}

lg_status lg_promise_complete(lg_future *promise, lg_result result)
{
    if (begin_step()) {
        task_signal(current, object_for(promise), false);
        facts_unlock();
    }
    return REAL(lg_promise_complete)(promise, result);
}

lg_status lg_future_wait_any_at(lg_future *const *futures, size_t count, int64_t timeout_ns,
                                size_t *index, const lg_site *site)
{
    note_gap("lg_future_wait_any is not recorded.");
    return REAL(lg_future_wait_any_at)(futures, count, timeout_ns, index, site);
}

lg_status lg_group_join(lg_group *group, lg_result *failure)
{
    note_gap("lg_group_join is not recorded.");
    return REAL(lg_group_join)(group, failure);
}

lg_status lg_parallel_for_at(lg_pool *pool, size_t count, size_t grain, lg_range_fn run, void *arg,
                             lg_result *failure, const lg_site *site)
{
    note_gap("lg_parallel_for is not recorded.");
    return REAL(lg_parallel_for_at)(pool, count, grain, run, arg, failure, site);
}

lg_status lg_sleep(int64_t duration_ns)
{
    if (current != NULL && duration_ns > 0 && duration_ns != LG_FOREVER) {
        current->slept_ns += duration_ns;
    }
    return REAL(lg_sleep)(duration_ns);
}

void lg_pool_destroy(lg_pool *pool)
{
    uintptr_t address = (uintptr_t)pool;
    struct watched_pool *watched = NULL;
    if (begin()) {
        uint64_t known = map_get(&resources, address);
        watched = known != DESTROYED ? (struct watched_pool *)known : NULL;
        map_put(&resources, address, DESTROYED);
        facts_unlock();
    }
    REAL(lg_pool_destroy)(pool);
    if (watched != NULL && begin()) {
        facts.resources[watched->resource].is_closed = true;
        facts_unlock();
        free(watched);
    }
}

lg_status lg_permits_create(const lg_permits_options *options, lg_permits **permits)
{
    lg_status status = REAL(lg_permits_create)(options, permits);
    if (status == LG_OK && begin()) {
        struct log_resource log = {.type = RESOURCE_PERMITS, .size = (int64_t)options->size};
        map_put(&resources, (uintptr_t)*permits,
                (uint64_t)add_resource(options->name != NULL ? options->name : "permits", log));
        facts_unlock();
    }
    return status;
}

lg_status lg_permits_acquire_at(lg_permits *permits, int64_t timeout_ns, const lg_site *site)
{
    struct wait wait = begin_wait(0, NULL, timeout_ns, site);
    lg_status status = REAL(lg_permits_acquire_at)(permits, timeout_ns, site);
    if ((status == LG_OK || timeout_ns != 0) && begin_step()) {
        int resource = (int)map_get(&resources, (uintptr_t)permits);
        task_resume(current);
        task_acquired(current, (struct log_hold){.resource = resource,
                                                 .site = wait.place.site,
                                                 .permits = 1,
                                                 .timeout_ns = timeout_ns != 0 ? wait.timeout_ns
                                                                               : LOG_NO_TIMEOUT,
                                                 .flags = timeout_ns == 0 ? HOLD_TRIED : 0});
        if (status != LG_OK) {
            task_release(current, resource, 1);
        }
        facts_unlock();
    }
    return status;
}

lg_status lg_permits_release(lg_permits *permits)
{
    if (begin_step()) {
        task_release(current, (int)map_get(&resources, (uintptr_t)permits), 1);
        facts_unlock();
    }
    return REAL(lg_permits_release)(permits);
}
