/* What the process has used. */
#include "process_usage.h"

#include "base/duration.h"

#include <fcntl.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Weak, because the allocator is the program's choice: a library must not bring one. */
extern int mallctl(const char *name, void *old_value, size_t *old_bytes, void *new_value,
                   size_t new_bytes) __attribute__((weak));

static bool read_heap_figure(const char *name, size_t *figure)
{
    size_t bytes = sizeof *figure;
    return mallctl(name, figure, &bytes, NULL, 0) == 0;
}

static bool read_heap(struct process_usage *usage)
{
    /* jemalloc's figures stand still until a write to "epoch" refreshes them. */
    uint64_t epoch = 1;
    return mallctl != NULL && mallctl("epoch", NULL, NULL, &epoch, sizeof epoch) == 0 &&
           read_heap_figure("stats.allocated", &usage->heap_allocated) &&
           read_heap_figure("stats.active", &usage->heap_active) &&
           read_heap_figure("stats.resident", &usage->heap_resident) &&
           read_heap_figure("stats.mapped", &usage->heap_mapped);
}

/* Reads the start of a file into `text`, which is all zeros. */
static bool read_start(const char *path, char *text, size_t bytes)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return false;
    }
    ssize_t length = read(fd, text, bytes - 1);
    close(fd);
    return length > 0;
}

bool proc_read_pair(const char *path, int64_t *first, int64_t *second)
{
    char text[64] = "";
    if (!read_start(path, text, sizeof text)) {
        return false;
    }
    char *rest = NULL;
    *first = g_ascii_strtoll(text, &rest, 10);
    *second = g_ascii_strtoll(rest, NULL, 10);
    return true;
}

bool process_thread_is_asleep(int64_t tid)
{
    g_autofree char *path = g_strdup_printf("/proc/self/task/%" G_GINT64_FORMAT "/stat", tid);
    char text[64] = "";
    /* "TID (NAME) STATE ...", where the name may have brackets of its own. */
    const char *name_end = read_start(path, text, sizeof text) ? strrchr(text, ')') : NULL;
    return name_end != NULL &&
           (g_str_has_prefix(name_end, ") S") || g_str_has_prefix(name_end, ") D"));
}

int64_t process_cpu_ns(void)
{
    struct timespec cpu = {0};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu);
    return cpu.tv_sec * NS_PER_S + cpu.tv_nsec;
}

static size_t resident_bytes(const char *statm)
{
    int64_t total_pages = 0;
    int64_t resident_pages = 0;
    proc_read_pair(statm, &total_pages, &resident_pages);
    return (size_t)(resident_pages * sysconf(_SC_PAGESIZE));
}

struct process_usage process_usage_read(void)
{
    struct process_usage usage = {.cpu_ns = process_cpu_ns(),
                                  .resident_bytes = resident_bytes("/proc/self/statm")};
    usage.has_heap = read_heap(&usage);
    return usage;
}

struct process_usage process_usage_of(int pid)
{
    clockid_t clock = 0;
    struct timespec cpu = {0};
    if (clock_getcpuclockid(pid, &clock) == 0) {
        clock_gettime(clock, &cpu);
    }
    g_autofree char *statm = g_strdup_printf("/proc/%d/statm", pid);
    return (struct process_usage){.cpu_ns = cpu.tv_sec * NS_PER_S + cpu.tv_nsec,
                                  .resident_bytes = resident_bytes(statm)};
}
