/* Compares two dumps of one JVM. Progress clears a pool only if all its workers already waited in
 * the earlier dump: any pool that has just frozen was making progress before that. */
#include "analysis.h"

struct trends {
    const struct dump *earlier;
    const struct dump *latest;
    GPtrArray *groups; /* of the earlier dump */
    GHashTable *groups_by_worker;
    GHashTable *virtual_groups;
    GHashTable *by_number; /* the earlier threads */
    bool saw_collection;
    bool saw_helper; /* a thread that may have done what others waited for */
};

static const struct thread *find_twin(const struct dump *dump, const struct thread *thread)
{
    return g_hash_table_lookup(dump->threads_by_key, thread->key);
}

static bool has_cpu(const struct thread *before, const struct thread *now)
{
    return before->cpu_ms >= 0 && now->cpu_ms >= 0;
}

static bool has_other_object(const struct thread *before, const struct thread *now)
{
    return before->awaited != NULL && now->awaited != NULL &&
           strcmp(before->awaited, now->awaited) != 0;
}

/* Compares the outermost `count` frames, which both stacks must have. */
static bool has_same_base(const struct trends *trends, const struct thread *before,
                          const struct thread *now, unsigned count)
{
    for (unsigned i = 1; i <= count; i++) {
        if (strcmp(thread_frame(trends->earlier, before, before->frame_count - i)->text,
                   thread_frame(trends->latest, now, now->frame_count - i)->text) != 0) {
            return false;
        }
    }
    return true;
}

static bool has_same_stack(const struct trends *trends, const struct thread *before,
                           const struct thread *now)
{
    return before->frame_count == now->frame_count &&
           has_same_base(trends, before, now, now->frame_count);
}

/* A collection shows as an object that moved while its waiter slept, or in the collector's time. */
static bool shows_collection(const struct thread *before, const struct thread *now)
{
    if (!has_cpu(before, now)) {
        return false;
    }
    if (now->cpu_ms == before->cpu_ms) {
        return has_other_object(before, now);
    }
    return g_str_has_prefix(now->name, "GC Thread#") || g_str_has_prefix(now->name, "ZWorker");
}

static bool is_at_work(const struct thread *before, const struct thread *now)
{
    return now->site != NULL && now->activity >= JVM_RUNNING && now->activity <= JVM_SLEEPING &&
           now->pool_kind != JVM_NO_POOL && (!has_cpu(before, now) || now->cpu_ms > before->cpu_ms);
}

static enum jvm_trend worker_trend(const struct trends *trends, const struct thread *before)
{
    const struct thread *now = find_twin(trends->latest, before);
    if (now == NULL) {
        return trends->latest->is_complete ? JVM_TREND_MOVED : JVM_TREND_SAME_SITE;
    }
    if (before->is_polling && now->is_polling) {
        return JVM_TREND_RETRYING;
    }
    if (!has_same_stack(trends, before, now)) {
        /* A retry loop may have several waits in it. */
        bool is_retry = before->is_timed && now->awaited != NULL && before->awaited != NULL &&
                        !has_other_object(before, now);
        return is_retry ? JVM_TREND_RETRYING : JVM_TREND_MOVED;
    }
    /* Identity hashes, unlike addresses, survive a collection. */
    if (trends->latest->format != FORMAT_JSTACK && has_other_object(before, now)) {
        return !now->is_timed || trends->saw_helper ? JVM_TREND_MOVED : JVM_TREND_RETRYING;
    }
    if (!has_cpu(before, now)) {
        return JVM_TREND_SAME_SITE;
    }
    /* The JVM wakes one waiter of a contended monitor now and then, to look. */
    if (now->cpu_ms <= before->cpu_ms || now->state == THREAD_BLOCKED) {
        return JVM_TREND_STILL;
    }
    /* A timeout also costs CPU time, and a retry may wait for a new task. So it takes a new
     * object, and another pool at work, to show that the wait succeeded. */
    bool is_new_wait =
        has_other_object(before, now) && !trends->saw_collection && trends->saw_helper;
    return !now->is_timed || is_new_wait ? JVM_TREND_MOVED : JVM_TREND_RETRYING;
}

static bool has_waited(const struct thread *worker)
{
    return thread_is_stuck(worker) || thread_is_on_unseen_lock(worker) || worker->is_pinned ||
           worker->activity == JVM_CARRYING;
}

static bool all_waited(const struct group *group)
{
    for (unsigned i = 0; i < group->workers->len; i++) {
        if (!has_waited(group->workers->pdata[i])) {
            return false;
        }
    }
    return true;
}

static bool has_virtual_workers(const struct group *group)
{
    return ((const struct thread *)group->workers->pdata[0])->is_virtual;
}

static const char *identity(const struct group *group)
{
    const struct thread *worker = group->workers->pdata[0];
    return group->kind == JVM_VIRTUAL && worker->container != NULL ? worker->container
                                                                   : group->name;
}

static const struct group *earlier_group(const struct trends *trends, const struct group *group)
{
    for (unsigned i = 0; i < group->workers->len; i++) {
        const struct thread *worker = group->workers->pdata[i];
        const struct group *earlier = g_hash_table_lookup(trends->groups_by_worker, worker->key);
        if (earlier != NULL && earlier->kind == group->kind) {
            return earlier;
        }
    }
    /* Virtual threads come and go, so their executor may have no thread left in common. */
    return has_virtual_workers(group) ? g_hash_table_lookup(trends->virtual_groups, identity(group))
                                      : NULL;
}

enum jvm_trend trends_of(const struct trends *trends, const struct group *group)
{
    if (trends == NULL) {
        return JVM_TREND_UNKNOWN;
    }
    const struct group *earlier = earlier_group(trends, group);
    if (earlier == NULL || !all_waited(earlier)) {
        return JVM_TREND_NEW;
    }
    enum jvm_trend trend = JVM_TREND_STILL;
    for (unsigned i = 0; i < earlier->workers->len; i++) {
        const struct thread *worker = earlier->workers->pdata[i];
        enum jvm_trend own = worker_trend(trends, worker);
        enum jvm_trend holders =
            worker->last_holder != NULL ? worker_trend(trends, worker->last_holder) : own;
        trend = MAX(trend, MAX(own, holders));
    }
    /* A pool that had room to grow was not yet frozen. */
    bool has_grown = group->kind != JVM_VIRTUAL && group->workers->len > earlier->workers->len;
    return has_grown ? JVM_TREND_NEW : trend;
}

enum jvm_trend trends_of_thread(const struct trends *trends, const struct thread *thread)
{
    if (trends == NULL) {
        return JVM_TREND_UNKNOWN;
    }
    const struct thread *before = find_twin(trends->earlier, thread);
    if (before == NULL || before->activity != thread->activity) {
        return JVM_TREND_NEW;
    }
    enum jvm_trend own = worker_trend(trends, before);
    enum jvm_trend holders =
        before->last_holder != NULL ? worker_trend(trends, before->last_holder) : own;
    return MAX(own, holders);
}

bool trends_stayed_in_place(const struct trends *trends, const struct thread *thread)
{
    const struct thread *before = find_twin(trends->earlier, thread);
    unsigned count = thread->frame_count - thread_site_depth(trends->latest, thread);
    return before != NULL &&
           before->frame_count - thread_site_depth(trends->earlier, before) == count &&
           has_same_base(trends, before, thread, count);
}

bool trends_ran_in_place(const struct trends *trends, const struct thread *thread)
{
    const struct thread *before = find_twin(trends->earlier, thread);
    return trends_stayed_in_place(trends, thread) &&
           (!has_cpu(before, thread) || thread->cpu_ms > before->cpu_ms);
}

bool trends_vouch_for(const struct trends *trends, const struct group *group)
{
    bool has_moved = false;
    for (unsigned i = 0; trends != NULL && i < group->workers->len; i++) {
        const struct thread *worker = group->workers->pdata[i];
        const struct thread *before = g_hash_table_lookup(trends->by_number, &worker->number);
        if (before == NULL || strcmp(before->name, worker->name) != 0 || !has_waited(before)) {
            return false;
        }
        has_moved |= worker_trend(trends, before) == JVM_TREND_MOVED;
    }
    return has_moved;
}

static void index_group(struct trends *trends, struct group *group)
{
    for (unsigned i = 0; i < group->workers->len; i++) {
        const struct thread *worker = group->workers->pdata[i];
        g_hash_table_insert(trends->groups_by_worker, (void *)worker->key, group);
    }
    if (has_virtual_workers(group)) {
        g_hash_table_insert(trends->virtual_groups, (void *)identity(group), group);
    }
}

struct trends *trends_create(const struct dump *earlier, const struct dump *latest)
{
    struct trends *trends = g_new0(struct trends, 1);
    trends->earlier = earlier;
    trends->latest = latest;
    trends->groups = dump_pools_group(earlier);
    trends->groups_by_worker = g_hash_table_new(dump_hash_text, g_str_equal);
    trends->virtual_groups = g_hash_table_new(dump_hash_text, g_str_equal);
    trends->by_number = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (unsigned i = 0; i < trends->groups->len; i++) {
        index_group(trends, trends->groups->pdata[i]);
    }
    for (unsigned i = 0; i < earlier->threads->len; i++) {
        struct thread *before = earlier->threads->pdata[i];
        g_hash_table_insert(trends->by_number, &before->number, before);
        const struct thread *now = find_twin(latest, before);
        trends->saw_collection |= now != NULL && shows_collection(before, now);
        trends->saw_helper |= now != NULL && is_at_work(before, now);
    }
    return trends;
}

void trends_destroy(struct trends *trends)
{
    if (trends != NULL) {
        g_ptr_array_unref(trends->groups);
        g_hash_table_unref(trends->groups_by_worker);
        g_hash_table_unref(trends->virtual_groups);
        g_hash_table_unref(trends->by_number);
        g_free(trends);
    }
}
