/* What the rounds know about one URL. */
#include "watch.h"

struct watch *watch_create(ProbeUrl *url)
{
    struct watch *watch = g_new0(struct watch, 1);
    watch->url = probe_url_retain(url);
    watch->latencies_ns = g_array_new(FALSE, FALSE, sizeof(int64_t));
    return watch;
}

void watch_destroy(struct watch *watch)
{
    g_clear_pointer(&watch->latest, probe_result_destroy);
    g_array_unref(watch->latencies_ns);
    probe_url_release(watch->url);
    g_free(watch);
}

void watch_count(struct watch *watch, enum probe_outcome outcome, int64_t total_ns)
{
    watch->probes++;
    watch->successes += outcome == PROBE_OK;
    watch->failures_in_a_row = outcome == PROBE_OK ? 0 : watch->failures_in_a_row + 1;
    /* The time that a failure took is our limit, or a refusal's speed, and not a latency. */
    if (outcome != PROBE_FAILED) {
        uint64_t place = watch->replies++ % WATCH_LATENCIES;
        g_array_set_size(watch->latencies_ns, (guint)MIN(watch->replies, WATCH_LATENCIES));
        g_array_index(watch->latencies_ns, int64_t, place) = total_ns;
    }
}

static int compare_latencies(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left;
    int64_t b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

/* By nearest rank, so that it is a latency that was measured. */
static int64_t percentile(const GArray *sorted, guint percent)
{
    guint rank = (sorted->len * percent + 99) / 100;
    return rank > 0 ? g_array_index(sorted, int64_t, rank - 1) : 0;
}

struct watch_figures watch_figures(const struct watch *watch, int down_after)
{
    if (watch->probes == 0) {
        return (struct watch_figures){.state = WATCH_UNKNOWN};
    }
    g_autoptr(GArray) sorted = g_array_copy(watch->latencies_ns);
    g_array_sort(sorted, compare_latencies);
    bool is_down = watch->failures_in_a_row >= (uint64_t)down_after;
    enum watch_state unwell = is_down ? WATCH_DOWN : WATCH_FAILING;
    return (struct watch_figures){
        .state = watch->failures_in_a_row == 0 ? WATCH_UP : unwell,
        .availability_percent = 100 * (double)watch->successes / (double)watch->probes,
        .p50_ns = percentile(sorted, 50),
        .p95_ns = percentile(sorted, 95),
        .p99_ns = percentile(sorted, 99),
    };
}
