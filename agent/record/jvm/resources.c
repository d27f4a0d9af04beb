/* Pools, permits and locks. Each has a JVMTI tag, which holds its id and who made it.
 *
 * Objects that are made in one way share a few ids. A new pool takes the first that no open pool
 * has, so the pools of a hundred tests are one pool, while two that are open together stay two. */
#include "jvm/jvm.h"

#include <stdio.h>
#include <string.h>

#define SLOTS 32
#define LOCKS_PER_SITE 4

/* Below the maker's serial, or a lock's own. */
enum tag_bits {
    TAG_ID = 0xffff,
    TAG_MAY_BE_OWN = 1 << 16,
    TAG_LOCAL = 1 << 17,
    TAG_UNDER_MAIN = 1 << 18,
    TAG_IGNORED = 1 << 19,
    TAG_SERIAL_SHIFT = 20,
};

/* Under the facts' lock: how many objects were made in each way, and each resource's maker. */
static struct map made;
static jmethodID makers[LOG_MAX_ID + 1];

static jlong tag_of(jobject object)
{
    jlong tag = 0;
    (*jvmti)->GetTag(jvmti, object, &tag);
    return tag;
}

int resource_of(jobject object)
{
    return (int)(tag_of(object) & TAG_ID);
}

static bool is_maker(const struct thread *thread, jlong tag)
{
    return thread->task != NULL && thread->task->ticket.serial == (uint64_t)tag >> TAG_SERIAL_SHIFT;
}

static int take_slot(uint64_t way, struct log_resource log)
{
    uint64_t count = map_get(&made, way);
    map_put(&made, way, count + 1);
    for (int slot = 0;; slot++) {
        bool is_new = false;
        log.key = (int64_t)(hash_mix(way, slot < SLOTS ? (uint64_t)slot : count % SLOTS) >> 1);
        int id = fact_find(LOG_RESOURCE, (uint64_t)log.key, &is_new);
        struct resource *resource = &facts.resources[id];
        if (is_new) {
            log.id = id;
            resource->log = log;
            fact_write(LOG_RESOURCE, id);
        }
        if (is_new || resource->is_closed || slot == SLOTS) {
            resource->is_closed = false;
            resource->first_task = 0;
            return id;
        }
    }
}

void resource_made(JNIEnv *env, struct thread *thread, jobject object, enum resource_type type,
                   int size)
{
    struct birth birth = birth_here(env);
    struct task *task = thread_task(thread);
    bool is_own = birth.may_be_own && task != NULL;
    struct log_resource log = {
        .type = type, .site = birth.place.site, .initializer = birth.initializer, .size = size};
    if (birth.is_for_jvm && type == RESOURCE_SUSPENDING_POOL) {
        log = (struct log_resource){.type = RESOURCE_CARRIERS, .size = size};
        birth.place.path = 0;
    }
    facts_lock();
    int id = take_slot(HASH_OF((int64_t)birth.place.path, log.type, size, is_own), log);
    makers[id] = birth.method;
    /* Nothing closes a semaphore or a queue, and those of different requests need not be told
     * apart. */
    facts.resources[id].is_closed =
        type >= RESOURCE_PERMITS && is_own && birth.is_local && !birth.is_under_main;
    facts_unlock();
    uint64_t tag = (uint64_t)id | (is_own ? TAG_MAY_BE_OWN : 0) | (birth.is_local ? TAG_LOCAL : 0) |
                   (birth.is_under_main ? TAG_UNDER_MAIN : 0) |
                   (task != NULL ? task->ticket.serial << TAG_SERIAL_SHIFT : 0);
    (*jvmti)->SetTag(jvmti, object, birth.is_for_jvm ? TAG_IGNORED : (jlong)tag);
}

static void set_own(int id)
{
    facts_lock();
    if ((facts.resources[id].log.flags & RESOURCE_OWN) == 0) {
        facts.resources[id].log.flags |= RESOURCE_OWN;
        fact_write(LOG_RESOURCE, id);
    }
    facts_unlock();
}

static bool claim_first_use(int id)
{
    facts_lock();
    bool is_first = !facts.resources[id].is_used;
    facts.resources[id].is_used = true;
    facts_unlock();
    return is_first && id != 0;
}

static enum full_policy read_policy(JNIEnv *env, jobject pool)
{
    static const char *const policies[] = {[FULL_ABORT] = "$AbortPolicy",
                                           [FULL_CALLER_RUNS] = "$CallerRunsPolicy",
                                           [FULL_BLOCK] = "$CallerBlocksPolicy",
                                           [FULL_DISCARD] = "$DiscardPolicy",
                                           [FULL_DISCARD_OLDEST] = "$DiscardOldestPolicy"};
    char name[CLASS_NAME_BYTES];
    object_class_name(
        env, object_field(env, pool, "handler", "Ljava/util/concurrent/RejectedExecutionHandler;"),
        name);
    enum full_policy policy = FULL_ABORT;
    while (policy < FULL_UNKNOWN && strstr(name, policies[policy]) == NULL) {
        policy++;
    }
    return policy;
}

static int64_t bound(int64_t size)
{
    return size >= INT32_MAX / 2 ? LOG_UNLIMITED : size;
}

static void read_shape(JNIEnv *env, jobject pool, struct log_resource *log)
{
    log->queue = LOG_UNLIMITED;
    if (is_a(env, pool, CLASS_FORK_JOIN_POOL)) {
        log->size = call_number(env, pool, "getParallelism", "()I");
    } else if (is_a(env, pool, CLASS_THREAD_POOL)) {
        log->size = int_field(env, pool, "corePoolSize");
    } else {
        /* Tomcat's and Jetty's pools grow before they queue. Jetty lends threads to its acceptors.
         */
        jobject budget =
            object_field(env, pool, "_budget", "Lorg/eclipse/jetty/util/thread/ThreadPoolBudget;");
        log->size = int_field(env, pool, "maximumPoolSize") + int_field(env, pool, "_maxThreads") -
                    call_number(env, budget, "getLeasedThreads", "()I");
    }
    log->max_threads = log->size =
        log->size > 0 || is_a(env, pool, CLASS_THREAD_POOL) ? log->size : 1;
    if (is_a(env, pool, CLASS_THREAD_POOL) && !is_a(env, pool, CLASS_SCHEDULED_POOL)) {
        jobject queue =
            object_field(env, pool, "workQueue", "Ljava/util/concurrent/BlockingQueue;");
        log->max_threads = bound(int_field(env, pool, "maximumPoolSize"));
        log->queue = bound(call_number(env, queue, "remainingCapacity", "()I"));
        log->when_full = read_policy(env, pool);
    }
}

/* For an object whose making was not seen. Two threads may come to use it first together. */
static int adopt(jobject object, struct log_resource log)
{
    facts_lock();
    int id = resource_of(object);
    if (id == 0) {
        id = take_slot(HASH_OF(log.type, log.size, (int64_t)facts.sites[log.site].hash), log);
        (*jvmti)->SetTag(jvmti, object, id != 0 ? id : TAG_IGNORED);
    }
    facts_unlock();
    return id;
}

int pool_used(JNIEnv *env, struct thread *thread, jobject pool)
{
    jlong tag = tag_of(pool);
    int id = (int)(tag & TAG_ID);
    if (tag == 0) {
        bool is_common = is_a(env, pool, CLASS_FORK_JOIN_POOL);
        id = adopt(pool, (struct log_resource){.type = is_common ? RESOURCE_SUSPENDING_POOL
                                                                 : RESOURCE_POOL});
    }
    if ((tag & TAG_MAY_BE_OWN) != 0 && (tag & TAG_LOCAL) != 0 && is_maker(thread, tag)) {
        set_own(id);
    }
    if (claim_first_use(id)) {
        struct log_resource log = facts.resources[id].log;
        read_shape(env, pool, &log);
        facts_lock();
        log.flags = facts.resources[id].log.flags;
        facts.resources[id].log = log;
        fact_write(LOG_RESOURCE, id);
        facts_unlock();
    }
    return id;
}

/* Its threads' names are all that such a pool is known by. */
int unknown_pool_of(JNIEnv *env, jthread started)
{
    char name[NAME_BYTES] = "";
    jstring text = object_field(env, started, "name", "Ljava/lang/String;");
    const char *bytes = text != NULL ? (*env)->GetStringUTFChars(env, text, NULL) : NULL;
    if (bytes != NULL) {
        snprintf(name, sizeof name, "%s", bytes);
        (*env)->ReleaseStringUTFChars(env, text, bytes);
    }
    drop_thread_number(name);
    uint64_t way = HASH_OF(RESOURCE_UNKNOWN_POOL, (int64_t)hash_text(name));
    facts_lock();
    int id = take_slot(way, (struct log_resource){.type = RESOURCE_UNKNOWN_POOL});
    facts.resources[id].is_closed = true; /* so that the next thread of this name joins it */
    facts_unlock();
    if (claim_first_use(id)) {
        set_name(id, name);
    }
    return id;
}

void pool_shut_down(struct thread *thread, jobject pool)
{
    jlong tag = tag_of(pool);
    int id = (int)(tag & TAG_ID);
    facts_lock();
    facts.resources[id].is_closed = true;
    /* A pool that its first task shuts down was made for that one task. */
    bool is_for_one =
        thread->task != NULL && thread->task->ticket.serial == facts.resources[id].first_task;
    facts_unlock();
    if (is_for_one || ((tag & TAG_MAY_BE_OWN) != 0 && is_maker(thread, tag))) {
        set_own(id);
    }
}

int capacity_used(JNIEnv *env, struct thread *thread, jobject object)
{
    jlong tag = tag_of(object);
    int id = (int)(tag & TAG_ID);
    if (claim_first_use(id)) {
        name_after_field(env, id, object, makers[id]);
        if ((tag & TAG_MAY_BE_OWN) != 0 && (tag & TAG_LOCAL) != 0 &&
            ((tag & TAG_UNDER_MAIN) == 0 || is_maker(thread, tag))) {
            set_own(id);
        }
    }
    return id;
}

int connection_pool_used(JNIEnv *env, jobject pool)
{
    jlong tag = tag_of(pool);
    if (tag != 0) {
        return (int)(tag & TAG_ID);
    }
    jobject config = object_field(env, pool, "config", "Lcom/zaxxer/hikari/HikariConfig;");
    int64_t size = config != NULL ? call_number(env, config, "getMaximumPoolSize", "()I")
                                  : call_number(env, pool, "getMaxTotal", "()I");
    int id =
        size > 0 ? adopt(pool, (struct log_resource){.type = RESOURCE_PERMITS, .size = size}) : 0;
    if (claim_first_use(id)) {
        set_name(id, "connections");
    }
    return id;
}

int stock_of_queue(int site, int64_t size)
{
    struct log_resource log = {
        .type = RESOURCE_PERMITS, .site = site, .size = size, .flags = RESOURCE_UNPROVED};
    return take_slot(HASH_OF(RESOURCE_QUEUE, (int64_t)facts.sites[site].hash), log);
}

uint64_t lock_serial(jobject lock)
{
    return (uint64_t)tag_of(lock) >> TAG_SERIAL_SHIFT;
}

static int many_locks(uint64_t way, struct log_resource log)
{
    log.flags |= RESOURCE_MANY;
    int id = take_slot(hash_mix(way, RESOURCE_MANY), log);
    facts.resources[id].is_closed = true; /* so that the next lock joins it */
    return id;
}

/* The first few objects that a site locks are a resource each, and the rest share one. One of the
 * rest can still be among another site's first, unless what was held through a wait would then no
 * longer match it. */
struct held_lock lock_used(JNIEnv *env, jobject lock, int site, jmethodID user, int flags)
{
    static uint64_t serials;
    uint64_t way = HASH_OF(RESOURCE_LOCK, (int64_t)facts.sites[site].hash);
    struct log_resource log = {.type = RESOURCE_LOCK, .site = site, .size = 1, .flags = flags};
    facts_lock();
    jlong tag = tag_of(lock);
    struct held_lock held = {(uint64_t)tag >> TAG_SERIAL_SHIFT, (int)(tag & TAG_ID), site};
    const struct resource *known = &facts.resources[held.resource];
    bool is_free = tag == 0 || ((known->log.flags & RESOURCE_MANY) != 0 && !known->is_held_in_wait);
    bool is_new = is_free && map_get(&made, way) < LOCKS_PER_SITE;
    if (is_new || tag == 0) {
        held.resource = is_new ? take_slot(way, log) : many_locks(way, log);
        held.serial = tag == 0 ? ++serials : held.serial;
        (*jvmti)->SetTag(jvmti, lock, (jlong)(held.serial << TAG_SERIAL_SHIFT) | held.resource);
    }
    bool is_lock = facts.resources[held.resource].log.type == RESOURCE_LOCK;
    facts_unlock();
    if (is_new) {
        name_after_field(env, held.resource, lock, user);
    }
    return is_lock ? held : (struct held_lock){0};
}
