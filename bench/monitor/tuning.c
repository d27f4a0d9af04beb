/* A self-tuning pool beside a small and a large fixed one, under a load that steps up and down.
 *
 * Usage: bench_monitor_tuning blocking|computing
 * With `blocking`, all three pools get the same arrivals at once, of tasks that sleep for 10 ms.
 * With `computing`, the tuned pool alone gets more work than the processors can do.
 * For each pool it prints the name, the p99 of latency in ms, and the mean and peak of threads. */
#include <glib.h>
#include <lifeguard/lifeguard.h>
#include <lifeguard/monitor.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MOST_THREADS 64

struct request {
    int64_t arrival_ns;
    int64_t latency_ns;
};

struct contender {
    const char *name;
    int32_t threads;
    lg_pool *pool;
    struct request *requests;
    double thread_ns; /* threads multiplied by the time for which it had them */
};

struct phase {
    int64_t length_ns;
    double per_second;
};

static lg_result finish(struct request *request)
{
    request->latency_ns = lg_clock_now(NULL) - request->arrival_ns;
    return lg_value(NULL);
}

static lg_result block(void *request)
{
    g_usleep(10000);
    return finish(request);
}

static lg_result compute(void *request)
{
    struct timespec start;
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    do {
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    } while (LG_SECONDS(now.tv_sec - start.tv_sec) + now.tv_nsec - start.tv_nsec < LG_MS(2));
    return finish(request);
}

/* Seeded Poisson arrivals, as times from the start. */
static GArray *draw_arrivals(const struct phase *phases)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    GArray *arrivals = g_array_new(FALSE, FALSE, sizeof(int64_t));
    int64_t at_ns = 0;
    for (int64_t end_ns = 0; phases->length_ns > 0; phases++) {
        for (end_ns += phases->length_ns; at_ns < end_ns;) {
            g_array_append_val(arrivals, at_ns);
            at_ns += (int64_t)(-log(1 - g_rand_double(random)) / phases->per_second * 1e9);
        }
    }
    return arrivals;
}

static lg_pool_stats stats_of(const struct contender *contender)
{
    lg_pool_stats stats;
    lg_pool_get_stats(contender->pool, &stats);
    return stats;
}

/* Latency counts from when a request was due, so a late submitter hides nothing. */
static void offer(struct contender *contenders, size_t count, const GArray *arrivals,
                  lg_task_fn run)
{
    int64_t start_ns = lg_clock_now(NULL);
    int64_t last_ns = start_ns;
    for (size_t i = 0; i < arrivals->len; i++) {
        int64_t due_ns = start_ns + g_array_index(arrivals, int64_t, i);
        int64_t early_ns = due_ns - lg_clock_now(NULL);
        if (early_ns > 0) {
            g_usleep((gulong)early_ns / 1000);
        }
        for (struct contender *each = contenders; each < contenders + count; each++) {
            each->thread_ns += (double)(due_ns - last_ns) * stats_of(each).threads;
            each->requests[i].arrival_ns = due_ns;
            if (lg_submit(each->pool, run, &each->requests[i], NULL) != LG_OK) {
                g_error("a submit failed");
            }
        }
        last_ns = due_ns;
    }
}

static int by_latency(const void *a, const void *b)
{
    int64_t difference =
        ((const struct request *)a)->latency_ns - ((const struct request *)b)->latency_ns;
    return (difference > 0) - (difference < 0);
}

static void report(struct contender *contender, const GArray *arrivals)
{
    int32_t peak_threads = stats_of(contender).peak_threads;
    lg_pool_destroy(contender->pool);
    qsort(contender->requests, arrivals->len, sizeof(struct request), by_latency);
    const struct request *p99 = &contender->requests[arrivals->len * 99 / 100];
    printf("%s %.1f %.1f %d\n", contender->name, (double)p99->latency_ns / 1e6,
           contender->thread_ns / (double)g_array_index(arrivals, int64_t, arrivals->len - 1),
           peak_threads);
    g_free(contender->requests);
}

int main(int argc, char **argv)
{
    bool is_blocking = argc == 2 && g_str_equal(argv[1], "blocking");
    const struct phase steps[] = {{LG_SECONDS(2), 100}, {LG_SECONDS(2), 600}, {LG_SECONDS(2), 1500},
                                  {LG_SECONDS(2), 600}, {LG_SECONDS(6), 100}, {0, 0}};
    const struct phase overload[] = {{LG_SECONDS(2), 750.0 * lg_cpu_count()}, {0, 0}};
    g_autoptr(GArray) arrivals = draw_arrivals(is_blocking ? steps : overload);

    struct contender contenders[] = {{.name = "tuned", .threads = 1},
                                     {.name = "small", .threads = 8},
                                     {.name = "large", .threads = MOST_THREADS}};
    size_t count = is_blocking ? G_N_ELEMENTS(contenders) : 1;
    for (struct contender *each = contenders; each < contenders + count; each++) {
        const lg_pool_options options = {.name = each->name, .sizes.threads = each->threads};
        each->requests = g_new(struct request, arrivals->len);
        if (lg_pool_create(&options, &each->pool) != LG_OK) {
            g_error("cannot make a pool");
        }
    }
    const lg_monitor_options options = {.tunings = &(lg_tuning){"tuned", 1, MOST_THREADS},
                                        .tuning_count = 1};
    lg_monitor *monitor = NULL;
    if (lg_monitor_create(&options, &monitor, NULL) != LG_OK) {
        g_error("cannot start the monitor");
    }
    offer(contenders, count, arrivals, is_blocking ? block : compute);
    lg_monitor_destroy(monitor);
    for (size_t i = 0; i < count; i++) {
        report(&contenders[i], arrivals);
    }
    return 0;
}
