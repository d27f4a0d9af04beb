/* What the process has used, as the kernel and jemalloc count it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct process_usage {
    int64_t cpu_ns;
    size_t resident_bytes; /* 0 if /proc cannot be read */
    bool has_heap;         /* the program runs on jemalloc */
    size_t heap_allocated;
    size_t heap_active;
    size_t heap_resident;
    size_t heap_mapped;
};

struct process_usage process_usage_read(void);

/* Of another process, and so without its heap. */
struct process_usage process_usage_of(int pid);

/* The processor time of all its threads so far. */
int64_t process_cpu_ns(void);

/* Whether one of its threads sleeps in a system call. */
bool process_thread_is_asleep(int64_t tid);

/* Reads the first two numbers of a file under /proc. */
bool proc_read_pair(const char *path, int64_t *first, int64_t *second);
