/* What the rounds know about one URL. */
#include "watch.h"

struct watch *watch_create(ProbeUrl *url, struct tally *tally)
{
    struct watch *watch = g_new0(struct watch, 1);
    watch->url = probe_url_retain(url);
    watch->tally = tally;
    return watch;
}

void watch_destroy(struct watch *watch)
{
    g_clear_pointer(&watch->latest, probe_result_destroy);
    probe_url_release(watch->url);
    g_free(watch);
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
    const struct tally *tally = watch->tally;
    if (tally->probes == 0) {
        return (struct watch_figures){.state = WATCH_UNKNOWN};
    }
    g_autoptr(GArray) sorted = g_array_copy(tally->latencies_ns);
    g_array_sort(sorted, compare_latencies);
    bool is_down = tally->failures_in_a_row >= (uint64_t)down_after;
    enum watch_state unwell = is_down ? WATCH_DOWN : WATCH_FAILING;
    return (struct watch_figures){
        .state = tally->failures_in_a_row == 0 ? WATCH_UP : unwell,
        .availability_percent = 100 * (double)tally->successes / (double)tally->probes,
        .p50_ns = percentile(sorted, 50),
        .p95_ns = percentile(sorted, 95),
        .p99_ns = percentile(sorted, 99),
    };
}
