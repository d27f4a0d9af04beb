/* The compute step. */
#include "compute.h"

#include "base/duration.h"

#include <time.h>

#define SLICE_NS NS_PER_MS

static int64_t thread_cpu_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * NS_PER_S + time.tv_nsec;
}

/* Lets real time pass until a slice that began at `since_ns` has had only its share of the quota.
 * The library does not see this sleep, so a throttled task keeps its thread, as under a cgroup. */
static void throttle(Run *run, const atomic_int *sharers, int64_t since_ns, int64_t slice_ns)
{
    while (!run->ledger.is_stopping) {
        double stretched_ns = (double)slice_ns * *sharers / run->scenario->cpu_quota;
        double left_ns = stretched_ns - (double)(lg_clock_now(NULL) - since_ns);
        if (left_ns <= 0) {
            return;
        }
        g_usleep((gulong)(MIN(left_ns, 10.0 * SLICE_NS) / NS_PER_US));
    }
}

void compute_for(Run *run, const struct stage *stage, int64_t duration_ns)
{
    atomic_int *sharers = &run->computing[stage->lineage.replica];
    ++*sharers;
    for (int64_t left_ns = duration_ns; left_ns > 0 && !run->ledger.is_stopping;
         left_ns -= SLICE_NS) {
        int64_t since_ns = lg_clock_now(NULL);
        int64_t slice_ns = MIN(left_ns, SLICE_NS);
        int64_t end_ns = thread_cpu_ns() + slice_ns;
        while (thread_cpu_ns() < end_ns) {
        }
        if (run->scenario->cpu_quota > 0) {
            throttle(run, sharers, since_ns, slice_ns);
        }
    }
    --*sharers;
}
