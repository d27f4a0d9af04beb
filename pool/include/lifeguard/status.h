/* What every part of the library shares: statuses, time and the export marks. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define LG_API extern "C" __attribute__((visibility("default")))
#else
#define LG_API __attribute__((visibility("default")))
#endif
#define LG_MUST_USE __attribute__((warn_unused_result))

/* A call that fails changes nothing and takes ownership of nothing, unless it says otherwise. */
typedef enum lg_status {
    LG_OK = 0,
    LG_PENDING,        /* the future has not ended */
    LG_FAILED,         /* the task or promise ended with an error of its own */
    LG_CANCELLED,      /* it was cancelled before it ran, or the caller's own task was */
    LG_DISCARDED,      /* a full pool dropped the task */
    LG_REJECTED,       /* the pool is full */
    LG_SHUT_DOWN,      /* the pool takes no more work */
    LG_TIMED_OUT,      /* the time limit passed */
    LG_DEADLOCK,       /* the wait could never end */
    LG_TOO_LATE,       /* the task has started, or the future has ended */
    LG_NOT_HELD,       /* the caller holds no such permit */
    LG_INVALID,        /* an argument breaks the call's contract */
    LG_NO_MEMORY,      /* an allocation failed */
    LG_NO_THREADS,     /* the system refused another thread */
    LG_NO_STACKS,      /* the system refused another virtual thread's stack */
    LG_BROKEN,         /* the future has ended because nobody can complete it any more */
    LG_NO_DESCRIPTORS, /* the system refused another descriptor, or to watch one */
} lg_status;

/* A phrase for people, such as "the pool is full". Never NULL. */
LG_API const char *lg_status_text(lg_status status);

/* Time is in nanoseconds on a monotonic clock. A limit of 0 never waits. */
#define LG_FOREVER INT64_MAX
#define LG_MS(count) ((int64_t)(count)*1000000)
#define LG_SECONDS(count) ((int64_t)(count)*1000000000)

/* For a number of threads or a queue's bound. It is Java's Integer.MAX_VALUE. */
#define LG_UNLIMITED INT32_MAX

/* Names are copied into fields of this size, and cut between characters if they are longer. */
#define LG_NAME_BYTES 72
