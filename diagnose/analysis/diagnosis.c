/* Judges each pool, and the JVM as a whole. */
#include "analysis.h"

/* Of a pool's workers. */
struct wait_counts {
    unsigned timed; /* among the stuck */
    unsigned deadlocked;
    unsigned on_unseen_lock;
    unsigned pinned;
    unsigned pinned_waiting; /* for something that another thread must do */
};

/* What the pools of one dump are judged by. Either may be NULL. */
struct comparison {
    struct trends *own;
    struct trends *witness;
};

static const char *keep(struct jvm_diagnosis *diagnosis, const char *text)
{
    return text != NULL ? g_string_chunk_insert_const(diagnosis->strings, text) : NULL;
}

static struct wait_counts count_workers(const struct group *group, struct jvm_pool *pool)
{
    struct wait_counts counts = {0};
    for (unsigned i = 0; i < group->workers->len; i++) {
        const struct thread *worker = group->workers->pdata[i];
        const struct thread *last = worker->last_holder;
        bool is_stuck = thread_is_stuck(worker);
        pool->doing[worker->activity]++;
        pool->stuck += is_stuck;
        counts.timed += is_stuck && (worker->is_timed || (last != NULL && last->is_timed));
        counts.deadlocked += last != NULL && last->is_in_cycle && !worker->is_timed;
        counts.on_unseen_lock += thread_is_on_unseen_lock(worker);
        counts.pinned += worker->is_pinned;
        counts.pinned_waiting += worker->is_pinned && worker->activity >= JVM_ON_INPUT;
    }
    return counts;
}

static int by_site(const void *a, const void *b)
{
    const struct thread *first = *(struct thread *const *)a;
    const struct thread *second = *(struct thread *const *)b;
    int order = (int)second->activity - (int)first->activity;
    return order != 0 ? order : g_strcmp0(first->site, second->site);
}

static int by_workers(const void *a, const void *b)
{
    unsigned first = ((const struct jvm_site *)a)->workers;
    unsigned second = ((const struct jvm_site *)b)->workers;
    return (first < second) - (first > second);
}

static GArray *list_sites(struct jvm_diagnosis *diagnosis, const struct group *group)
{
    g_autoptr(GPtrArray) workers = g_ptr_array_copy(group->workers, NULL, NULL);
    g_ptr_array_sort(workers, by_site);
    GArray *sites = g_array_new(FALSE, FALSE, sizeof(struct jvm_site));
    for (unsigned i = 0; i < workers->len; i++) {
        const struct thread *worker = workers->pdata[i];
        if (i == 0 || by_site(&workers->pdata[i - 1], &workers->pdata[i]) != 0) {
            struct jvm_site site = {worker->activity, keep(diagnosis, worker->site), 0};
            g_array_append_val(sites, site);
        }
        g_array_index(sites, struct jvm_site, sites->len - 1).workers++;
    }
    g_array_sort(sites, by_workers);
    return sites;
}

static const char *outside_holder(const struct group *group)
{
    for (unsigned i = 0; i < group->workers->len; i++) {
        const struct thread *last = ((struct thread *)group->workers->pdata[i])->last_holder;
        if (last != NULL) {
            return g_ptr_array_find(group->workers, last, NULL) ? NULL : last->name;
        }
    }
    return NULL;
}

/* That of a named fault comes first, since the advice will be about that fault. */
static const char *first_evidence(const struct group *group)
{
    const char *evidence = NULL;
    for (unsigned i = 0; i < group->workers->len; i++) {
        const struct thread *worker = group->workers->pdata[i];
        if (worker->fault != JVM_FAULT_UNNAMED) {
            return worker->evidence;
        }
        evidence = evidence != NULL ? evidence : worker->evidence;
    }
    return evidence;
}

/* An executor of virtual threads cannot run out of them, so only a common wait is a sign. */
static bool are_stuck_alike(const struct jvm_pool *pool)
{
    unsigned places = 0;
    for (unsigned i = 0; i < pool->sites->len; i++) {
        places += g_array_index(pool->sites, struct jvm_site, i).activity != JVM_ON_LOCK;
    }
    return pool->workers > 1 && places <= 1;
}

/* From one dump alone. */
static enum jvm_pool_state read_state(const struct jvm_pool *pool, const struct wait_counts *counts)
{
    const unsigned all = pool->workers;
    if (pool->kind == JVM_NO_POOL) {
        return JVM_POOL_WORKING;
    }
    if (pool->kind == JVM_CARRIERS && counts->pinned == all) {
        return counts->pinned_waiting == all ? JVM_POOL_STARVED : JVM_POOL_PINNED;
    }
    bool all_wait = pool->stuck > 0 && pool->stuck + counts->on_unseen_lock == all;
    if (all_wait && (pool->kind != JVM_VIRTUAL || are_stuck_alike(pool))) {
        return counts->timed > 0 ? JVM_POOL_TIMED_WAITS : JVM_POOL_STARVED;
    }
    if (pool->doing[JVM_IDLE] == all) {
        return JVM_POOL_IDLE;
    }
    if (pool->kind == JVM_VIRTUAL) {
        return JVM_POOL_WORKING;
    }
    if (pool->stuck > 0 && pool->stuck + 1 == all) {
        return JVM_POOL_ONE_FROM_FREEZE;
    }
    return pool->doing[JVM_IDLE] == 0 ? JVM_POOL_SATURATED : JVM_POOL_WORKING;
}

static void apply_trend(struct jvm_pool *pool, const struct comparison *comparison,
                        const struct group *group)
{
    if (pool->state == JVM_POOL_STARVED || pool->state == JVM_POOL_TIMED_WAITS) {
        pool->trend = trends_vouch_for(comparison->witness, group)
                          ? JVM_TREND_MOVED
                          : trends_of(comparison->own, group);
        pool->state = pool->trend == JVM_TREND_MOVED ? JVM_POOL_PROGRESSING : pool->state;
    } else if (pool->doing[JVM_CARRYING] == pool->workers) {
        /* A virtual thread that keeps its carrier and uses no CPU time is pinned. */
        pool->trend = trends_of(comparison->own, group);
        pool->state = pool->trend == JVM_TREND_STILL ? JVM_POOL_STARVED : pool->state;
    }
}

static struct jvm_pool judge_pool(struct jvm_diagnosis *diagnosis,
                                  const struct comparison *comparison, const struct group *group)
{
    struct jvm_pool pool = {
        .name = keep(diagnosis, group->name),
        .kind = group->kind,
        .workers = group->workers->len,
        .sites = list_sites(diagnosis, group),
        .is_guessed = group->is_guessed,
        .evidence = keep(diagnosis, first_evidence(group)),
        .holder = keep(diagnosis, outside_holder(group)),
    };
    struct wait_counts counts = count_workers(group, &pool);
    pool.has_unseen_lock = counts.on_unseen_lock > 0;
    pool.is_behind_cycle = counts.deadlocked == pool.workers;
    if (pool.is_behind_cycle && !diagnosis->is_live) {
        pool.state = diagnosis->has_unproved_cycles ? JVM_POOL_STARVED : JVM_POOL_DEADLOCKED;
    } else {
        pool.state = read_state(&pool, &counts);
        apply_trend(&pool, comparison, group);
    }
    if (diagnosis->is_live) {
        looked_judge(&pool, group);
    }
    return pool;
}

static int worst_first(const void *a, const void *b)
{
    const struct jvm_pool *first = a;
    const struct jvm_pool *second = b;
    if (first->state != second->state) {
        return (int)second->state - (int)first->state;
    }
    return (first->workers < second->workers) - (first->workers > second->workers);
}

void dump_analyse(struct dump *dump)
{
    if (dump->cycles == NULL) {
        activity_classify(dump);
        locks_link(dump);
        initializers_judge(dump);
    }
}

static struct trends *compare(const struct dump_pair *dumps)
{
    if (dumps == NULL || dumps->earlier == NULL) {
        return NULL;
    }
    dump_analyse(dumps->earlier);
    dump_analyse(dumps->latest);
    return trends_create(dumps->earlier, dumps->latest);
}

static bool has_any_moved(const struct trends *trends, const struct group *group)
{
    for (unsigned i = 0; i < group->workers->len; i++) {
        if (trends_of_thread(trends, group->workers->pdata[i]) == JVM_TREND_MOVED) {
            return true;
        }
    }
    return false;
}

static void judge_pools(struct jvm_diagnosis *diagnosis, const struct dump_pair *dumps,
                        const struct dump_pair *witness)
{
    const struct comparison comparison = {compare(dumps), compare(witness)};
    g_autoptr(GPtrArray) groups = dump_pools_group(dumps->latest);
    for (unsigned i = 0; i < groups->len; i++) {
        struct jvm_pool pool = judge_pool(diagnosis, &comparison, groups->pdata[i]);
        suspects_judge(&pool, dumps->latest, groups->pdata[i], comparison.own);
        if (pool.state >= JVM_POOL_PARTLY_STUCK) {
            diagnosis->verdict = DUMP_SUSPECTED;
        }
        diagnosis->has_bare_waits |= bare_waits_may_starve(dumps->latest, groups->pdata[i]) &&
                                     !has_any_moved(comparison.own, groups->pdata[i]);
        diagnosis->has_loops |= loops_may_starve(dumps->latest, groups->pdata[i], comparison.own);
        /* The report of a cycle already names its threads. */
        bool is_news = pool.state == JVM_POOL_PARTLY_STUCK &&
                       (dumps->latest->cycles->len == 0 || diagnosis->is_live);
        if (pool.kind != JVM_NO_POOL || is_news) {
            g_array_append_val(diagnosis->pools, pool);
        } else {
            g_array_unref(pool.sites);
        }
    }
    g_array_sort(diagnosis->pools, worst_first);
    trends_destroy(comparison.own);
    trends_destroy(comparison.witness);
}

static GArray *copy_cycle(struct jvm_diagnosis *diagnosis, const struct thread *start)
{
    GArray *steps = g_array_new(FALSE, FALSE, sizeof(struct jvm_cycle_step));
    const struct thread *thread = start;
    do {
        g_autofree char *name = thread->name[0] != '\0'
                                    ? g_strdup(thread->name)
                                    : g_strdup_printf("#%" G_GUINT64_FORMAT, thread->number);
        const char *what = thread->await_kind == AWAIT_CLASS ? "the initialization of " : "a ";
        g_autofree char *lock = g_strconcat(what, thread->awaited_class, NULL);
        struct jvm_cycle_step step = {keep(diagnosis, name), keep(diagnosis, lock),
                                      keep(diagnosis, thread->site)};
        g_array_append_val(steps, step);
        thread = thread->holder;
    } while (thread != start);
    return steps;
}

static bool was_in(const struct dump *earlier, const struct thread *start)
{
    const struct thread *thread = start;
    do {
        const struct thread *before = g_hash_table_lookup(earlier->threads_by_key, thread->key);
        if (before == NULL || !before->is_in_cycle ||
            strcmp(before->awaited, thread->awaited) != 0) {
            return false;
        }
        thread = thread->holder;
    } while (thread != start);
    return true;
}

static void judge_cycles(struct jvm_diagnosis *diagnosis, const struct dump_pair *dumps)
{
    for (unsigned i = 0; i < dumps->latest->cycles->len; i++) {
        const struct thread *start = dumps->latest->cycles->pdata[i];
        g_ptr_array_add(diagnosis->cycles, copy_cycle(diagnosis, start));
        diagnosis->verdict = diagnosis->has_unproved_cycles ? DUMP_SUSPECTED : DUMP_DEADLOCK;
        diagnosis->has_lasting_cycle |= diagnosis->has_unproved_cycles && dumps->earlier != NULL &&
                                        was_in(dumps->earlier, start);
    }
}

static void clear_pool(void *pool)
{
    g_array_unref(((struct jvm_pool *)pool)->sites);
}

struct jvm_diagnosis *dump_diagnosis_create(const struct dump_pair *dumps,
                                            const struct dump_pair *witness)
{
    dump_analyse(dumps->latest);
    const struct dump *latest = dumps->latest;
    struct jvm_diagnosis *diagnosis = g_new0(struct jvm_diagnosis, 1);
    diagnosis->strings = g_string_chunk_new(1024);
    diagnosis->pools = g_array_new(FALSE, FALSE, sizeof(struct jvm_pool));
    g_array_set_clear_func(diagnosis->pools, clear_pool);
    diagnosis->cycles = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    diagnosis->source = keep(diagnosis, latest->source);
    diagnosis->threads = latest->threads->len;
    diagnosis->is_live = latest->format == FORMAT_LIVE;
    doubts_note(diagnosis, latest);
    diagnosis->has_unproved_report = latest->has_jvm_report && latest->cycles->len == 0;
    /* jstack stops every thread first. Thread.dump_to_file does not, so a thread may have let its
     * lock go before the next was read. */
    diagnosis->has_unproved_cycles = latest->format == FORMAT_TO_FILE && latest->cycles->len > 0;
    if (dumps->earlier != NULL) {
        dump_interval(dumps->earlier, latest, &diagnosis->interval_s);
    }
    judge_pools(diagnosis, dumps, witness);
    if (!diagnosis->is_live) {
        judge_cycles(diagnosis, dumps);
    }
    return diagnosis;
}

void dump_diagnosis_free(void *data)
{
    struct jvm_diagnosis *diagnosis = data;
    g_array_unref(diagnosis->pools);
    g_ptr_array_unref(diagnosis->cycles);
    g_free(diagnosis->report);
    g_free(diagnosis->scenario);
    g_string_chunk_free(diagnosis->strings);
    g_free(diagnosis);
}
