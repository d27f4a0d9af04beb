/* What scraping ten times a second costs a pool that keeps every processor busy.
 *
 * Usage: bench_monitor_scraping THREADS SPINS PAIRS
 * For each pair of 100 ms windows, one with a scrape and one without, it prints the tasks a second
 * with and without, and the processor time in microseconds that the scrape took. Neighbouring
 * windows share the machine's moods, which are far larger than the cost. The client runs in this
 * process, so its work counts too. */
#include <curl/curl.h>
#include <glib.h>
#include <lifeguard/lifeguard.h>
#include <lifeguard/monitor.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#define WINDOW_NS LG_MS(100)
#define CHAINS 1024

struct load {
    lg_pool *pool;
    long spins;
};

/* Each task submits the next, so the queue never empties and no producer takes a processor. */
static lg_result work(void *arg)
{
    const struct load *load = arg;
    for (volatile long spin = 0; spin < load->spins; spin++) {
    }
    lg_status status = lg_submit(load->pool, work, arg, NULL);
    return lg_error(status != LG_OK && status != LG_SHUT_DOWN);
}

/* The server calls this in each scrape, on its own thread. */
static void find_server_clock(lg_metrics *metrics, void *clock)
{
    (void)metrics;
    pthread_getcpuclockid(pthread_self(), clock);
}

static int64_t read_clock(clockid_t clock)
{
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return LG_SECONDS(time.tv_sec) + time.tv_nsec;
}

static size_t discard(char *bytes, size_t size, size_t count, void *context)
{
    (void)bytes;
    (void)context;
    return size * count;
}

static void scrape(CURL *client)
{
    if (curl_easy_perform(client) != CURLE_OK) {
        g_error("a scrape failed");
    }
}

static uint64_t completed(lg_pool *pool)
{
    lg_pool_stats stats;
    lg_pool_get_stats(pool, &stats);
    return stats.completed;
}

/* Returns the tasks a second. `client` is NULL for a window with no scrape. */
static double run_window(lg_pool *pool, CURL *client)
{
    int64_t start_ns = lg_clock_now(NULL);
    uint64_t before = completed(pool);
    if (client != NULL) {
        scrape(client);
    }
    int64_t left_ns = start_ns + WINDOW_NS - lg_clock_now(NULL);
    g_usleep((gulong)MAX(left_ns, 0) / 1000);
    return (double)(completed(pool) - before) * 1e9 / (double)(lg_clock_now(NULL) - start_ns);
}

static void run_pairs(lg_pool *pool, CURL *client, clockid_t server_clock, long pairs)
{
    for (long pair = 0; pair < pairs; pair++) {
        int64_t cpu_ns = read_clock(server_clock) + read_clock(CLOCK_THREAD_CPUTIME_ID);
        double rates[2];
        for (long turn = pair; turn < pair + 2; turn++) {
            rates[turn % 2] = run_window(pool, turn % 2 == 0 ? client : NULL);
        }
        cpu_ns = read_clock(server_clock) + read_clock(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
        printf("%.0f %.0f %.0f\n", rates[0], rates[1], (double)cpu_ns / 1000);
    }
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        g_error("usage: bench_monitor_scraping THREADS SPINS PAIRS");
    }
    struct load load = {.spins = strtol(argv[2], NULL, 10)};
    clockid_t server_clock = CLOCK_THREAD_CPUTIME_ID;
    const lg_pool_options pool = {.sizes.threads = (int32_t)strtol(argv[1], NULL, 10)};
    const lg_monitor_options options = {
        .address = "0", .add_metrics = find_server_clock, .context = &server_clock};
    lg_monitor *monitor = NULL;
    if (lg_pool_create(&pool, &load.pool) != LG_OK ||
        lg_monitor_create(&options, &monitor, NULL) != LG_OK) {
        g_error("cannot start");
    }
    for (int chain = 0; chain < CHAINS; chain++) {
        work(&load);
    }

    g_autofree char *url = g_strconcat(lg_monitor_url(monitor), "/metrics", NULL);
    CURL *client = curl_easy_init();
    curl_easy_setopt(client, CURLOPT_URL, url);
    curl_easy_setopt(client, CURLOPT_PROXY, "");
    curl_easy_setopt(client, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(client, CURLOPT_WRITEFUNCTION, discard);
    run_window(load.pool, client);
    run_pairs(load.pool, client, server_clock, strtol(argv[3], NULL, 10));

    curl_easy_cleanup(client);
    lg_monitor_destroy(monitor);
    lg_pool_shutdown_now(load.pool, NULL, NULL);
    lg_pool_destroy(load.pool);
    return 0;
}
