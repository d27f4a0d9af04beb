/* Which job goes next: a queue for each host, and the hosts in order of their claim. */
#include "schedule.h"

#include "base/duration.h"

#include <curl/curl.h>
#include <string.h>

/* While the redirects that wait are larger than this, no new job begins until half have gone. */
#define MAX_REDIRECT_BYTES ((size_t)16 << 20)

/* It exists while it has jobs waiting or out, or is paused. */
struct host {
    char *name;
    int active;
    GQueue waiting;
    GSequenceIter *entry; /* in `ready`, if it is there */
    GSequenceIter *pause; /* in `paused_hosts`, if it is there */
    int64_t paused_until_ns;
    bool turns_jobs_away; /* the pause is too long to wait out */
    struct lookup *lookup;
};

struct schedule {
    int per_host;
    const ProbeProxies *proxies;
    struct resolver resolver;
    uint64_t next_order;
    GHashTable *hosts;
    GSequence *ready;        /* of hosts that have a job and room for it */
    GSequence *paused;       /* of jobs, by `due_ns` */
    GSequence *paused_hosts; /* by `paused_until_ns` */
    int64_t max_pause_ns;
    size_t redirect_bytes;
    bool is_overfull;
    GQueue new_jobs; /* those that have not begun, oldest first */
};

static void host_free(void *data)
{
    struct host *host = data;
    lookup_release(host->lookup);
    g_free(host->name);
    g_free(host);
}

struct schedule *schedule_create(const struct probe_options *options,
                                 const struct resolver *resolver)
{
    struct schedule *schedule = g_new(struct schedule, 1);
    *schedule = (struct schedule){
        .per_host = options->per_host,
        .proxies = options->proxies,
        .resolver = *resolver,
        .hosts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, host_free),
        .ready = g_sequence_new(NULL),
        .paused_hosts = g_sequence_new(NULL),
        .max_pause_ns = options->max_pause_ns,
        .paused = g_sequence_new(NULL),
    };
    return schedule;
}

void schedule_destroy(struct schedule *schedule)
{
    g_hash_table_unref(schedule->hosts);
    g_sequence_free(schedule->ready);
    g_sequence_free(schedule->paused);
    g_sequence_free(schedule->paused_hosts);
    g_free(schedule);
}

static struct job *first_job(const struct host *host)
{
    return host->waiting.head->data;
}

static int compare_claims(const void *left, const void *right, void *unused)
{
    (void)unused;
    const struct host *a = left;
    const struct host *b = right;
    if (a->active != b->active) {
        return a->active - b->active;
    }
    return (first_job(a)->order > first_job(b)->order) -
           (first_job(a)->order < first_job(b)->order);
}

static int compare_due(const void *left, const void *right, void *unused)
{
    (void)unused;
    const struct job *a = left;
    const struct job *b = right;
    return (a->due_ns > b->due_ns) - (a->due_ns < b->due_ns);
}

/* After any change to the host's first job or its count. It may free the host. */
static void place_host(struct schedule *schedule, struct host *host)
{
    bool is_ready = host->waiting.length > 0 && (host->pause == NULL || host->turns_jobs_away) &&
                    host->active < schedule->per_host &&
                    (!schedule->is_overfull || first_job(host)->has_begun);
    if (is_ready && host->entry != NULL) {
        /* Sorting is slow even with nothing to compare, and a list of one site is common. */
        if (g_hash_table_size(schedule->hosts) > 1) {
            g_sequence_sort_changed(host->entry, compare_claims, NULL);
        }
    } else if (is_ready) {
        host->entry = g_sequence_insert_sorted(schedule->ready, host, compare_claims, NULL);
    } else {
        g_clear_pointer(&host->entry, g_sequence_remove);
    }
    if (host->waiting.length == 0 && host->active == 0 && host->pause == NULL) {
        g_hash_table_remove(schedule->hosts, host->name);
    }
}

static void place_all_hosts(struct schedule *schedule)
{
    g_autoptr(GList) hosts = g_hash_table_get_values(schedule->hosts);
    for (GList *at = hosts; at != NULL; at = at->next) {
        place_host(schedule, at->data);
    }
}

void schedule_set_per_host(struct schedule *schedule, int per_host)
{
    schedule->per_host = per_host;
    place_all_hosts(schedule);
}

static size_t redirect_bytes(const struct job *job)
{
    size_t bytes = job->result.redirects > 0 ? probe_url_bytes(job->result.final_url) : 0;
    for (const struct curl_slist *cookie = job->cookies; cookie != NULL; cookie = cookie->next) {
        bytes += strlen(cookie->data);
    }
    return bytes;
}

static void count_bytes(struct schedule *schedule, struct job *job, size_t bytes)
{
    schedule->redirect_bytes += bytes - job->counted_bytes;
    job->counted_bytes = bytes;
    bool was_overfull = schedule->is_overfull;
    schedule->is_overfull = schedule->redirect_bytes > MAX_REDIRECT_BYTES / (was_overfull ? 2 : 1);
    if (schedule->is_overfull != was_overfull) {
        place_all_hosts(schedule);
    }
}

static void enqueue(struct schedule *schedule, struct job *job)
{
    const char *name = job->result.final_url->host;
    struct host *host = g_hash_table_lookup(schedule->hosts, name);
    if (host == NULL) {
        host = g_new0(struct host, 1);
        host->name = g_strdup(name);
        g_hash_table_insert(schedule->hosts, host->name, host);
    }
    job->host = host;
    if (job->has_begun) {
        g_queue_push_head_link(&host->waiting, &job->host_link);
    } else {
        job->order = schedule->next_order++;
        g_queue_push_tail_link(&host->waiting, &job->host_link);
        g_queue_push_tail_link(&schedule->new_jobs, &job->new_link);
    }
    if (first_job(host) == job) {
        place_host(schedule, host);
    }
    count_bytes(schedule, job, redirect_bytes(job));
}

static void dequeue(struct schedule *schedule, struct job *job, int64_t now_ns)
{
    g_queue_unlink(&job->host->waiting, &job->host_link);
    if (!job->has_begun) {
        g_queue_unlink(&schedule->new_jobs, &job->new_link);
    }
    job->result.times.queued_ns += MAX(now_ns - job->due_ns, 0);
    place_host(schedule, job->host);
    count_bytes(schedule, job, 0);
}

void schedule_add(struct schedule *schedule, struct job *job, int64_t now_ns, int64_t pause_ns)
{
    job->due_ns = now_ns + pause_ns;
    if (pause_ns > 0) {
        g_sequence_insert_sorted(schedule->paused, job, compare_due, NULL);
    } else {
        enqueue(schedule, job);
    }
}

static int compare_pauses(const void *left, const void *right, void *unused)
{
    (void)unused;
    const struct host *a = left;
    const struct host *b = right;
    return (a->paused_until_ns > b->paused_until_ns) - (a->paused_until_ns < b->paused_until_ns);
}

void schedule_pause_host(struct schedule *schedule, const struct job *job, int64_t now_ns,
                         int64_t pause_ns)
{
    struct host *host = job->host;
    if (schedule->max_pause_ns > 0 && now_ns + pause_ns > host->paused_until_ns) {
        g_clear_pointer(&host->pause, g_sequence_remove);
        host->paused_until_ns = now_ns + pause_ns;
        host->turns_jobs_away = pause_ns > schedule->max_pause_ns;
        host->pause = g_sequence_insert_sorted(schedule->paused_hosts, host, compare_pauses, NULL);
        place_host(schedule, host);
    }
}

static int64_t resume_hosts(struct schedule *schedule, int64_t now_ns)
{
    while (!g_sequence_is_empty(schedule->paused_hosts)) {
        struct host *host = g_sequence_get(g_sequence_get_begin_iter(schedule->paused_hosts));
        if (host->paused_until_ns > now_ns) {
            return host->paused_until_ns;
        }
        g_clear_pointer(&host->pause, g_sequence_remove);
        place_host(schedule, host);
    }
    return INT64_MAX;
}

int64_t schedule_resume(struct schedule *schedule, int64_t now_ns)
{
    int64_t next_host_ns = resume_hosts(schedule, now_ns);
    while (!g_sequence_is_empty(schedule->paused)) {
        GSequenceIter *first = g_sequence_get_begin_iter(schedule->paused);
        struct job *job = g_sequence_get(first);
        if (job->due_ns > now_ns) {
            return MIN(job->due_ns, next_host_ns);
        }
        g_sequence_remove(first);
        enqueue(schedule, job);
    }
    return next_host_ns;
}

bool schedule_has_ready(const struct schedule *schedule)
{
    return !g_sequence_is_empty(schedule->ready);
}

static struct host *first_host(const struct schedule *schedule)
{
    return g_sequence_get(g_sequence_get_begin_iter(schedule->ready));
}

struct job *schedule_take(struct schedule *schedule, int64_t now_ns)
{
    struct host *host = first_host(schedule);
    struct job *job = first_job(host);
    host->active++;
    dequeue(schedule, job, now_ns);
    job->has_begun = true;
    job->host_pause_s =
        host->pause != NULL ? (int)((host->paused_until_ns - now_ns) / NS_PER_S) + 1 : 0;
    job->is_hosts_last = host->waiting.length == 0;

    job->proxy = probe_proxy_for(schedule->proxies, job->result.final_url);
    if (!(job->proxy != NULL ? job->proxy->is_address : job->result.final_url->is_address)) {
        const char *name = job->proxy != NULL ? job->proxy->host : host->name;
        if (!lookup_serves(host->lookup, name)) {
            lookup_release(host->lookup);
            host->lookup = lookup_create(name, &schedule->resolver);
        }
        job->lookup = lookup_retain(host->lookup);
    }
    return job;
}

void schedule_release(struct schedule *schedule, struct job *job)
{
    g_clear_pointer(&job->lookup, lookup_release);
    job->host->active--;
    place_host(schedule, job->host);
}

int64_t schedule_oldest_new(const struct schedule *schedule)
{
    const GList *oldest = schedule->new_jobs.head;
    return oldest != NULL ? ((const struct job *)oldest->data)->due_ns : INT64_MAX;
}

void schedule_remove_new(struct schedule *schedule, int64_t added_by_ns, int64_t now_ns,
                         GQueue *removed)
{
    while (schedule->new_jobs.length > 0 && schedule_oldest_new(schedule) <= added_by_ns) {
        struct job *job = g_queue_peek_head(&schedule->new_jobs);
        dequeue(schedule, job, now_ns);
        g_queue_push_tail(removed, job);
    }
}

void schedule_remove_all(struct schedule *schedule, int64_t now_ns, GQueue *removed)
{
    schedule_resume(schedule, INT64_MAX);
    while (schedule_has_ready(schedule)) {
        struct job *job = first_job(first_host(schedule));
        dequeue(schedule, job, now_ns);
        g_queue_push_tail(removed, job);
    }
}
