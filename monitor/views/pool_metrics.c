/* The metrics of pools, permits and the process. Those that start with executor_ have the names
 * and meanings of Micrometer's, so that dashboards made for the JVM work. */
#include "pool_metrics.h"

#include "exposition.h"

#include <math.h>

static double seconds(int64_t duration_ns)
{
    return (double)duration_ns / 1e9;
}

struct figure {
    const char *name;
    const char *help;
    double value; /* NAN leaves it out */
};

#define MAX_FIGURES 24

/* One owner's figures, always the same ones in the same order. */
struct figures {
    const char *owner; /* the `name` label, or NULL */
    struct figure each[MAX_FIGURES + 1];
};

static double queue_remaining(const lg_pool_stats *stats)
{
    return MAX((double)stats->sizes.queue - (double)stats->ready, 0);
}

static double kept(bool is_kept, double value)
{
    return is_kept ? value : NAN;
}

static struct figures pool_figures(const struct pool_sample *pool)
{
    const lg_pool_stats *stats = pool->stats;
    const bool own = pool->foreign == NULL;
    const bool queue = own || pool->foreign->keeps_queue;
    const bool completed = own || pool->foreign->keeps_completed;
    // clang-format off
    return (struct figures){pool->name, {
        {"executor_active_threads", "Threads that hold a task.", stats->active},
        {"executor_pool_size_threads", "Threads in the pool.", stats->threads},
        {"executor_pool_core_threads", "Threads that the pool keeps.", stats->sizes.threads},
        {"executor_pool_max_threads", "The most threads that the pool may have.",
         stats->sizes.max_threads},
        {"executor_queued_tasks", "Tasks that are queued, due or not.",
         kept(queue, (double)(stats->ready + stats->delayed))},
        {"executor_queue_remaining_tasks", "Free places in the queue.",
         kept(queue, queue_remaining(stats))},
        {"executor_completed_tasks_total", "Runs that have ended, failed ones included.",
         kept(completed, (double)stats->completed)},
        {"lifeguard_waiting_threads", "Threads whose task is in a wait or a sleep.",
         stats->waiting},
        {"lifeguard_ready_tasks", "Queued tasks that lack only a thread.",
         kept(queue, (double)stats->ready)},
        {"lifeguard_delayed_tasks", "Tasks that are not yet due.",
         kept(queue, (double)stats->delayed)},
        {"lifeguard_suspended_tasks", "Virtual threads that wait without a carrier.",
         kept(own, (double)stats->suspended)},
        {"lifeguard_blocked_submitters", "Callers that wait for room in the queue.",
         kept(own, (double)stats->blocked)},
        {"lifeguard_oldest_queued_seconds", "The age of the task at the head of the queue.",
         kept(queue, seconds(stats->oldest_queued_ns))},
        {"lifeguard_rejected_tasks_total", "Tasks that found the pool full.",
         kept(own, (double)stats->rejected)},
        {"lifeguard_cancelled_tasks_total", "Tasks that were cancelled before they ran.",
         kept(own, (double)stats->cancelled)},
        {"lifeguard_failed_tasks_total", "Runs that ended with an error.",
         kept(own, (double)stats->failed)},
        {"lifeguard_deadlocks_total", "Deadlocks that involved the pool.",
         (double)stats->deadlocks},
        {"lifeguard_hazards_total", "Waits that enough load could turn into a deadlock.",
         kept(own, (double)stats->hazards)},
        {"lifeguard_deadlocked", "1 while the pool is frozen in a deadlock.", pool->deadlocked},
        {"lifeguard_cpu_seconds_total", "Processor time of the pool's threads.",
         seconds(pool->times.cpu_ns)},
        {"lifeguard_run_queue_delay_seconds_total",
         "Time that the pool's threads were ready to run but had no processor.",
         kept(own, seconds(pool->times.delay_ns))},
    }};
    // clang-format on
}

static struct figures permits_figures(const struct permits_sample *permits)
{
    const lg_permits_stats *stats = permits->stats;
    // clang-format off
    return (struct figures){permits->name, {
        {"lifeguard_permits", "Permits in the set.", (double)stats->size},
        {"lifeguard_permits_in_use", "Permits that are held.", (double)stats->in_use},
        {"lifeguard_permit_waiters", "Callers that wait for a permit.", (double)stats->waiters},
        {"lifeguard_permits_lost_total", "Permits that were forfeited.", (double)stats->lost},
    }};
    // clang-format on
}

/* The format wants each family's samples together. */
static void write_figures(lg_metrics *metrics, const struct figures *owners, size_t count)
{
    for (size_t i = 0; count > 0 && owners[0].each[i].name != NULL; i++) {
        const struct figure *first = &owners[0].each[i];
        bool is_counter = g_str_has_suffix(first->name, "_total");
        bool has_heading = false;
        for (size_t k = 0; k < count; k++) {
            if (isnan(owners[k].each[i].value)) {
                continue;
            }
            if (!has_heading) {
                lg_metrics_family(metrics, first->name,
                                  is_counter ? LG_METRIC_COUNTER : LG_METRIC_GAUGE, first->help);
                has_heading = true;
            }
            const char *labels[] = {"name", owners[k].owner, NULL};
            lg_metrics_sample(metrics, owners[k].owner != NULL ? labels : NULL,
                              owners[k].each[i].value);
        }
    }
}

static void write_process(lg_metrics *metrics, const Sample *sample)
{
    struct process_usage usage = sample_usage(sample);
    // clang-format off
    const struct figures process = {NULL, {
        {"lifeguard_process_deadlocked", "1 while any wait is frozen, in a pool or outside one.",
         sample->snapshot->deadlock != NULL},
        {"process_cpu_seconds_total", "Processor time of the process.", seconds(usage.cpu_ns)},
        {"process_resident_memory_bytes", "Memory in RAM.", (double)usage.resident_bytes},
    }};
    const struct figures heap = {NULL, {
        {"jemalloc_allocated_bytes", "Heap that the program holds.", (double)usage.heap_allocated},
        {"jemalloc_active_bytes", "Heap pages in use.", (double)usage.heap_active},
        {"jemalloc_resident_bytes", "Heap in RAM, at most.", (double)usage.heap_resident},
        {"jemalloc_mapped_bytes", "Heap that is mapped.", (double)usage.heap_mapped},
    }};
    // clang-format on
    write_figures(metrics, &process, 1);
    write_figures(metrics, &heap, usage.has_heap ? 1 : 0);
}

/* The time `part` of the way through a slice. The last bucket has no end, so it gives its start. */
static double time_in_slice(size_t slice, double part)
{
    size_t bucket = slice / LG_BUCKET_SLICES;
    double lower = bucket > 0 ? seconds(lg_histogram_bound_ns(bucket - 1)) : 0;
    double upper =
        bucket + 1 < LG_HISTOGRAM_BUCKETS ? seconds(lg_histogram_bound_ns(bucket)) : lower;
    return lower + (upper - lower) * ((double)(slice % LG_BUCKET_SLICES) + part) / LG_BUCKET_SLICES;
}

/* The middle of a slice is within a sixteenth of any time in it. NaN if nothing was counted. */
static double quantile(const uint64_t *slices, double share)
{
    uint64_t count = 0;
    for (size_t i = 0; i < LG_HISTOGRAM_SLICES; i++) {
        count += slices[i];
    }
    uint64_t below = 0;
    for (size_t i = 0; i < LG_HISTOGRAM_SLICES; i++) {
        below += slices[i];
        if (below > 0 && (double)below >= share * (double)count) {
            return time_in_slice(i, 0.5);
        }
    }
    return NAN;
}

static double longest(const uint64_t *slices)
{
    for (size_t i = LG_HISTOGRAM_SLICES; i > 0; i--) {
        if (slices[i - 1] > 0) {
            return time_in_slice(i - 1, 1);
        }
    }
    return 0;
}

/* One of the two times of a task, as a summary and as a histogram. */
struct timer {
    const char *summary;
    const char *max;
    const char *histogram;
    const char *help;
    bool is_queue_time;
};

static const lg_histogram *all_times(const struct timer *timer, const struct pool_sample *pool)
{
    return timer->is_queue_time ? &pool->stats->queue_time : &pool->stats->run_time;
}

static const uint64_t *recent_times(const struct timer *timer, const struct pool_sample *pool)
{
    return timer->is_queue_time ? pool->recent.queue_time : pool->recent.run_time;
}

static void write_summary(lg_metrics *metrics, const struct timer *timer,
                          const struct pool_sample *pool)
{
    static const double shares[] = {0.5, 0.95, 0.99};
    for (size_t i = 0; i < G_N_ELEMENTS(shares); i++) {
        struct number_text share = exposition_number(shares[i]);
        const char *labels[] = {"name", pool->name, "quantile", share.text, NULL};
        lg_metrics_sample(metrics, labels, quantile(recent_times(timer, pool), shares[i]));
    }
    const char *labels[] = {"name", pool->name, NULL};
    exposition_sample(metrics, "_sum", labels, (double)all_times(timer, pool)->sum_ns / 1e9);
    exposition_sample(metrics, "_count", labels, (double)all_times(timer, pool)->count);
}

static void write_histogram(lg_metrics *metrics, const char *pool, const lg_histogram *histogram)
{
    uint64_t below = 0;
    for (size_t i = 0; i < LG_HISTOGRAM_BUCKETS; i++) {
        below += histogram->buckets[i];
        bool is_last = i + 1 == LG_HISTOGRAM_BUCKETS;
        /* One bound for each doubling is enough, and each costs Prometheus a series. */
        if (i % 2 == 0 || is_last) {
            struct number_text bound =
                exposition_number(is_last ? INFINITY : seconds(lg_histogram_bound_ns(i)));
            const char *labels[] = {"name", pool, "le", bound.text, NULL};
            exposition_sample(metrics, "_bucket", labels, (double)below);
        }
    }
    const char *labels[] = {"name", pool, NULL};
    exposition_sample(metrics, "_sum", labels, (double)histogram->sum_ns / 1e9);
    exposition_sample(metrics, "_count", labels, (double)below);
}

static void write_timer(lg_metrics *metrics, const struct timer *timer, const Sample *sample)
{
    exposition_family(metrics, timer->summary, "summary", timer->help);
    for (size_t i = 0; i < sample->pool_count; i++) {
        write_summary(metrics, timer, &sample->pools[i]);
    }
    lg_metrics_family(metrics, timer->max, LG_METRIC_GAUGE,
                      "The longest recent time, rounded up by at most an eighth.");
    for (size_t i = 0; i < sample->pool_count; i++) {
        const char *labels[] = {"name", sample->pools[i].name, NULL};
        lg_metrics_sample(metrics, labels, longest(recent_times(timer, &sample->pools[i])));
    }
    exposition_family(metrics, timer->histogram, "histogram", timer->help);
    for (size_t i = 0; i < sample->pool_count; i++) {
        write_histogram(metrics, sample->pools[i].name, all_times(timer, &sample->pools[i]));
    }
}

void pool_metrics_write(lg_metrics *metrics, const Sample *sample)
{
    static const struct timer timers[] = {
        {"executor_seconds", "executor_seconds_max", "lifeguard_run_seconds",
         "Time from a task's start to its end.", false},
        {"executor_idle_seconds", "executor_idle_seconds_max", "lifeguard_queue_seconds",
         "Time that a task spent in the queue.", true},
    };
    g_autofree struct figures *pools = g_new(struct figures, sample->pool_count);
    for (size_t i = 0; i < sample->pool_count; i++) {
        pools[i] = pool_figures(&sample->pools[i]);
    }
    write_figures(metrics, pools, sample->pool_count);
    const bool has_times = sample->pool_count > 0 && sample->foreign == NULL;
    for (size_t i = 0; has_times && i < G_N_ELEMENTS(timers); i++) {
        write_timer(metrics, &timers[i], sample);
    }

    g_autofree struct figures *permits = g_new(struct figures, sample->permits_count);
    for (size_t i = 0; i < sample->permits_count; i++) {
        permits[i] = permits_figures(&sample->permits[i]);
    }
    write_figures(metrics, permits, sample->permits_count);
    write_process(metrics, sample);
}
