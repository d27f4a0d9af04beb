/* The workloads that only lifeguard, or lifeguard and the JDK, can run. See `workloads` below. */
#include "lifeguard/lifeguard.h"
#include "measure.h"
#include "must.h"

#include <malloc.h>
#include <semaphore.h>
#include <stdio.h>
#include <string.h>

#define MILLION 1000000
#define SAMPLES 500

static lg_pool *pool;
static lg_future *futures[MILLION];
static double samples[SAMPLES];
static const char *variant;

static lg_result nothing(void *arg)
{
    return lg_value(arg);
}

static void wait_and_release(lg_future *future)
{
    must(lg_future_wait(future, LG_FOREVER));
    lg_future_release(future);
}

static double timers_round(void)
{
    bool is_shuffled = strcmp(variant, "shuffled") == 0;
    const lg_task task = {.run = nothing, .site = LG_SITE("timer")};
    int64_t start_ns = now_ns();
    for (long i = 0; i < TIMER_COUNT; i++) {
        lg_schedule when = {.delay_ns = 1000 * timer_delay_us(i, is_shuffled)};
        must(lg_pool_schedule(pool, &task, &when, &futures[i]));
    }
    for (long i = 0; i < TIMER_COUNT; i++) {
        must(lg_future_cancel(futures[i]));
        lg_future_release(futures[i]);
    }
    return 1e3 * TIMER_COUNT / (double)(now_ns() - start_ns);
}

static void timers(void)
{
    must(lg_pool_create(NULL, &pool));
    printf("%g\n", median_of_rounds(timers_round));
}

static lg_result note_time(void *time_ns)
{
    *(int64_t *)time_ns = now_ns();
    return lg_value(NULL);
}

static void lateness(void)
{
    must(lg_pool_create(NULL, &pool));
    for (int i = 0; i < SAMPLES; i++) {
        int64_t ran_ns = 0;
        int64_t due_ns = now_ns() + LG_MS(1);
        must(lg_pool_schedule(pool, &(lg_task){.run = note_time, .arg = &ran_ns},
                              &(lg_schedule){.delay_ns = LG_MS(1)}, &futures[0]));
        wait_and_release(futures[0]);
        samples[i] = (double)(ran_ns - due_ns) / 1e3;
    }
    printf("%g %g\n", percentile(samples, SAMPLES, 0.5), percentile(samples, SAMPLES, 0));
}

/* Returns the seconds from making the pool to the last task's end. */
static double run_virtual(lg_pool_options options, long count, lg_task_fn run, void *arg)
{
    options.on_wait = LG_ON_WAIT_SUSPEND;
    int64_t start_ns = now_ns();
    must(lg_pool_create(&options, &pool));
    for (long i = 0; i < count; i++) {
        must(lg_submit(pool, run, arg, NULL));
    }
    must(lg_pool_shutdown(pool, LG_FOREVER));
    double seconds = (double)(now_ns() - start_ns) / 1e9;
    lg_pool_destroy(pool);
    return seconds;
}

static lg_result use_permit(void *permits)
{
    must(lg_permits_acquire(permits, LG_FOREVER));
    must(lg_sleep(LG_MS(10)));
    must(lg_permits_release(permits));
    return lg_value(NULL);
}

static void share_permits(void)
{
    lg_permits *permits = NULL;
    must(lg_permits_create(&(lg_permits_options){.size = 1000}, &permits));
    double seconds = run_virtual((lg_pool_options){0}, 100000, use_permit, permits);
    printf("%g %g\n", seconds, peak_resident_bytes() / 1e6);
}

#define CHAINS 100
#define LINKS 10000

static lg_result count_link(void *count)
{
    ++*(long *)count;
    return lg_value(NULL);
}

/* Each chain is built whole behind a promise, and runs while the next is built. */
static double chains_round(void)
{
    static long counts[CHAINS][8];
    memset(counts, 0, sizeof counts);
    int64_t start_ns = now_ns();
    for (int i = 0; i < CHAINS; i++) {
        const lg_task link = {.run = count_link, .arg = counts[i], .site = LG_SITE("link")};
        lg_future *head = NULL;
        must(lg_promise_create(NULL, &head));
        futures[i] = lg_future_retain(head);
        for (int j = 0; j < LINKS; j++) {
            lg_future *before = futures[i];
            must(lg_future_then(before, pool, &link, &futures[i]));
            lg_future_release(before);
        }
        must(lg_promise_complete(head, lg_value(NULL)));
        lg_future_release(head);
    }
    for (int i = 0; i < CHAINS; i++) {
        wait_and_release(futures[i]);
        require(counts[i][0] == LINKS, "a chain's count");
    }
    return (double)(now_ns() - start_ns) / 1e6;
}

static void chains(void)
{
    must(lg_pool_create(&(lg_pool_options){.sizes.threads = 2}, &pool));
    printf("%g\n", median_of_rounds(chains_round));
}

#define ROUND_TRIPS 200000

/* Completes the even promises and waits for the odd ones, or the other way round. */
static lg_result take_turns(void *first)
{
    size_t own = (size_t)((lg_future **)first - futures);
    for (size_t i = 0; i < (size_t)2 * ROUND_TRIPS; i++) {
        must(i % 2 == own ? lg_promise_complete(futures[i], lg_value(NULL))
                          : lg_future_wait(futures[i], LG_FOREVER));
    }
    return lg_value(NULL);
}

static double turns_round(void)
{
    int64_t start_ns = now_ns();
    for (int i = 0; i < 2 * ROUND_TRIPS; i++) {
        must(lg_promise_create(NULL, &futures[i]));
    }
    lg_future *players[2];
    for (int i = 0; i < 2; i++) {
        must(lg_submit(pool, take_turns, (void *)&futures[i], &players[i]));
    }
    wait_and_release(players[0]);
    wait_and_release(players[1]);
    for (int i = 0; i < 2 * ROUND_TRIPS; i++) {
        lg_future_release(futures[i]);
    }
    return (double)(now_ns() - start_ns) / 1e6;
}

static void turns(void)
{
    lg_pool_options options = {.sizes.threads = 2, .on_wait = LG_ON_WAIT_SUSPEND};
    must(lg_pool_create(&options, &pool));
    printf("%g\n", median_of_rounds(turns_round));
}

static lg_result wait_for_child(void *arg)
{
    lg_future *child = NULL;
    must(lg_submit(pool, nothing, arg, &child));
    wait_and_release(child);
    return lg_value(NULL);
}

static lg_result wait_for_children_in_turn(void *arg)
{
    for (int i = 0; i < 100; i++) {
        wait_for_child(arg);
    }
    return lg_value(NULL);
}

/* One carrier makes every wait park, and leaves no contention to hide the detector's share. */
static void detector_cost(void)
{
    const lg_pool_options on = {.sizes.threads = 1};
    const lg_pool_options off = {
        .sizes.threads = 1, .on_deadlock = LG_ON_DEADLOCK_IGNORE, .ignore_hazards = true};
    const int rounds = 41;
    for (int i = 0; i < rounds; i++) {
        double with = run_virtual(on, 200, wait_for_children_in_turn, NULL);
        samples[i] = 100 * (with / run_virtual(off, 200, wait_for_children_in_turn, NULL) - 1);
    }
    printf("%g\n", percentile(samples, rounds, 0.5));
}

static sem_t gate;
static int64_t blocked_ns;

static lg_result block_last_thread(void *arg)
{
    lg_future *child = NULL;
    must(lg_submit(pool, nothing, arg, &child));
    blocked_ns = now_ns();
    require(lg_future_wait(child, LG_FOREVER) == LG_DEADLOCK, "the detector");
    lg_future_release(child);
    return lg_value(NULL);
}

static lg_result wait_at_gate(void *then)
{
    sem_wait(&gate);
    return then == NULL ? lg_value(NULL) : (*(lg_task_fn *)then)(NULL);
}

static void note_report(const lg_event *event, void *sample)
{
    if (event->kind == LG_EVENT_DEADLOCK) {
        *(double *)sample = (double)(now_ns() - blocked_ns) / 1e3;
    }
}

static lg_result wait_for_argument(void *future)
{
    must(lg_future_wait(future, LG_FOREVER));
    return lg_value(NULL);
}

/* 199 threads wait for the last, which then waits for a task in the queue. */
static void report_delay(void)
{
    const int rounds = 51;
    lg_task_fn last = block_last_thread;
    for (int i = 0; i < rounds; i++) {
        lg_events_set_handler((lg_event_handler){note_report, &samples[i]});
        must(lg_pool_create(&(lg_pool_options){.sizes.threads = 200}, &pool));
        must(lg_submit(pool, wait_at_gate, &last, &futures[0]));
        for (int j = 1; j < 200; j++) {
            must(lg_submit(pool, wait_for_argument, futures[0], NULL));
        }
        lg_pool_stats stats;
        for (lg_pool_get_stats(pool, &stats); stats.waiting < 199;
             lg_pool_get_stats(pool, &stats)) {
            pause_us(200);
        }
        sem_post(&gate);
        lg_pool_destroy(pool);
        lg_future_release(futures[0]);
    }
    printf("%g\n", percentile(samples, rounds, 0.5));
}

static void memory(void)
{
    bool has_futures = strcmp(variant, "futures") == 0;
    memset((void *)futures, 1, sizeof futures);
    must(lg_pool_create(&(lg_pool_options){.sizes.threads = 1}, &pool));
    must(lg_submit(pool, wait_at_gate, NULL, NULL));
    pause_us(10000);
    double before = resident_bytes();
    for (long i = 0; i < MILLION; i++) {
        must(lg_submit(pool, nothing, NULL, has_futures ? &futures[i] : NULL));
    }
    double burst = resident_bytes() - before;
    sem_post(&gate);
    for (long i = 0; i < MILLION && has_futures; i++) {
        wait_and_release(futures[i]);
    }
    pause_us(MILLION);
    /* glibc keeps small freed blocks for reuse until it is asked, or until a large request. */
    if (has_futures) {
        malloc_trim(0);
    }
    printf("%g %g\n", burst / MILLION, 100 * (resident_bytes() - before) / burst);
}

static void cpu(void)
{
    must(lg_pool_create(NULL, &pool));
    double before = cpu_seconds();
    int64_t start_ns = now_ns();
    for (int64_t i = 1; i <= 1000; i++) {
        must(lg_submit(pool, nothing, NULL, NULL));
        pause_us((start_ns + LG_MS(i) - now_ns()) / 1000);
    }
    double light_load = cpu_seconds() - before;
    must(lg_pool_settle(pool, LG_FOREVER));

    /* The sleeping caller's own cost is not the pool's. */
    double others_before = cpu_seconds() - own_cpu_seconds();
    pause_us(MILLION);
    printf("%g %g\n", 100 * light_load, 100 * (cpu_seconds() - own_cpu_seconds() - others_before));
}

static const struct workload {
    const char *name;
    void (*run)(void);
} workloads[] = {
    {"timers", timers},         /* ordered or shuffled: millions scheduled and cancelled a second */
    {"lateness", lateness},     /* p50 and the least, in microseconds */
    {"permits", share_permits}, /* seconds, and peak megabytes */
    {"chains", chains},         /* milliseconds */
    {"turns", turns},           /* milliseconds */
    {"detector", detector_cost}, /* percent */
    {"report", report_delay},    /* microseconds */
    {"memory", memory}, /* plain or futures: bytes a task, and the percent kept afterwards */
    {"cpu", cpu},       /* percent of a core at 1,000 tasks a second, and when idle */
};

int main(int argc, char **argv)
{
    variant = argc > 2 ? argv[2] : "";
    sem_init(&gate, 0, 0);
    for (size_t i = 0; argc > 1 && i < sizeof workloads / sizeof workloads[0]; i++) {
        if (strcmp(argv[1], workloads[i].name) == 0) {
            workloads[i].run();
            return 0;
        }
    }
    require(false, "the workload's name");
}
