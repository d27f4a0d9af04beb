/* Clocks, percentiles and other things that every pool benchmark needs. */
#include "measure.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#define ROUNDS 5

static int64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

int64_t now_ns(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

double cpu_seconds(void)
{
    return (double)read_clock(CLOCK_PROCESS_CPUTIME_ID) / 1e9;
}

double own_cpu_seconds(void)
{
    return (double)read_clock(CLOCK_THREAD_CPUTIME_ID) / 1e9;
}

void pause_us(long duration_us)
{
    nanosleep(&(struct timespec){duration_us / 1000000, duration_us % 1000000 * 1000}, NULL);
}

void stay_busy(int64_t duration_ns)
{
    if (duration_ns > 0) {
        int64_t end_ns = now_ns() + duration_ns;
        while (now_ns() < end_ns) {
        }
    }
}

static int compare_doubles(const void *a, const void *b)
{
    double left = *(const double *)a;
    double right = *(const double *)b;
    return (left > right) - (left < right);
}

double percentile(double *values, size_t count, double fraction)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return values[(size_t)(fraction * (double)count)];
}

double median_of_rounds(double (*round)(void))
{
    double figures[ROUNDS];
    round();
    for (int i = 0; i < ROUNDS; i++) {
        figures[i] = round();
    }
    return percentile(figures, ROUNDS, 0.5);
}

int64_t timer_delay_us(long index, bool is_shuffled)
{
    /* The multiplier shares no factor with the count, so this permutes the indices. */
    return 600000000 + 100 * (is_shuffled ? index * 618033 % TIMER_COUNT : index);
}

double resident_bytes(void)
{
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    require(file != NULL && fgets(line, sizeof line, file) != NULL, "reading /proc/self/statm");
    fclose(file);
    return strtod(line + strcspn(line, " "), NULL) * (double)sysconf(_SC_PAGESIZE);
}

double peak_resident_bytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss * 1024;
}

void require(bool condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "The benchmark failed: %s\n", what);
        _exit(2);
    }
}
