/* A checker's lifetime and its clocks. */
#include "checker.h"

#include "base/duration.h"

#include <time.h>

#define DEFAULT_TIMEOUT_NS (10 * NS_PER_S)
#define DEFAULT_MEMORY_BYTES ((size_t)1 << 30)
/* Two grants of the default timeout's share come to under a second, and a third is seldom made. */
#define SPARE_TIME_SHARE 25

Checker *checker_create(const struct check_options *options)
{
    Checker *checker = g_new0(Checker, 1);
    if (options != NULL) {
        checker->options = *options;
    }
    int64_t timeout_ns = checker->options.timeout_ns;
    size_t memory_bytes = checker->options.memory_bytes;
    checker->budget = (struct budget){
        g_get_monotonic_time() + (timeout_ns > 0 ? timeout_ns : DEFAULT_TIMEOUT_NS) / NS_PER_US,
        memory_bytes > 0 ? memory_bytes : DEFAULT_MEMORY_BYTES,
    };
    checker->linear = linear_create(checker->budget.memory_bytes);
    return checker;
}

void checker_destroy(Checker *checker)
{
    linear_destroy(checker->linear);
    g_free(checker);
}

static int64_t thread_time_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * NS_PER_S + now.tv_nsec;
}

static int64_t spare_ns(const Checker *checker, int grants)
{
    return MAX(checker->options.timeout_ns, DEFAULT_TIMEOUT_NS) / SPARE_TIME_SHARE * grants;
}

bool checker_can_spare(const Checker *checker, int grants)
{
    return g_get_monotonic_time() + spare_ns(checker, grants) / NS_PER_US <
           checker->budget.deadline_us;
}

void checker_grant_spare_time(Checker *checker, int grants)
{
    checker->spare_until_ns = thread_time_ns() + spare_ns(checker, grants);
}

bool checker_has_spare_time(Checker *checker)
{
    if (checker->spare_until_ns == 0) {
        checker_grant_spare_time(checker, 1);
    }
    return thread_time_ns() < checker->spare_until_ns && !budget_is_spent(&checker->budget);
}
