/* The workloads that every C and C++ pool runs. Executors.java has the same for the JDK's.
 *
 *   fire PRODUCERS WORKERS BOUND TASK_NS   prints millions of tasks a second
 *   batch                                  prints microseconds for 1,000 futures
 *   round-trip                             prints p50 and p99 in microseconds */
#include "measure.h"
#include "peer.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_PRODUCERS 16
#define ROUND_NS 100000000
#define BATCHES 1000
#define ROUND_TRIPS 20000

static long producers;
static long tasks_each = 250;
static long total;

static void *produce(void *arg)
{
    peer_produce(tasks_each);
    return arg;
}

static double fire_round(void)
{
    pthread_t threads[MOST_PRODUCERS];
    int64_t start_ns = now_ns();
    for (long i = 0; i < producers; i++) {
        require(pthread_create(&threads[i], NULL, produce, NULL) == 0, "starting a producer");
    }
    for (long i = 0; i < producers; i++) {
        pthread_join(threads[i], NULL);
    }
    total += producers * tasks_each;
    peer_await(total);
    return 1e3 * (double)(producers * tasks_each) / (double)(now_ns() - start_ns);
}

/* The pools differ a thousandfold, so each gets as many tasks as fill a round. */
static void fire(void)
{
    while (1e3 * (double)(producers * tasks_each) / fire_round() < ROUND_NS / 2.0) {
        tasks_each *= 2;
    }
    printf("%g\n", median_of_rounds(fire_round));
}

static void batch(void)
{
    static double times_us[BATCHES];
    for (int i = 0; i < 2 * BATCHES; i++) {
        int64_t start_ns = now_ns();
        peer_batch(1000);
        times_us[i % BATCHES] = (double)(now_ns() - start_ns) / 1e3;
    }
    printf("%g\n", percentile(times_us, BATCHES, 0.5));
}

static void round_trip(void)
{
    static double times_us[ROUND_TRIPS];
    for (int i = 0; i < 2 * ROUND_TRIPS; i++) {
        int64_t start_ns = now_ns();
        peer_round_trip();
        times_us[i % ROUND_TRIPS] = (double)(now_ns() - start_ns) / 1e3;
    }
    printf("%g %g\n", percentile(times_us, ROUND_TRIPS, 0.5),
           percentile(times_us, ROUND_TRIPS, 0.99));
}

int main(int argc, char **argv)
{
    if (argc == 6 && strcmp(argv[1], "fire") == 0) {
        producers = strtol(argv[2], NULL, 10);
        require(producers >= 1 && producers <= MOST_PRODUCERS, "the number of producers");
        peer_start((int)strtol(argv[3], NULL, 10), (int)strtol(argv[4], NULL, 10),
                   strtol(argv[5], NULL, 10));
        fire();
    } else if (argc == 2 && strcmp(argv[1], "batch") == 0) {
        peer_start(2, 0, 0);
        batch();
    } else {
        require(argc == 2 && strcmp(argv[1], "round-trip") == 0, "the workload's name");
        peer_start(2, 0, 0);
        round_trip();
    }
    return 0;
}
