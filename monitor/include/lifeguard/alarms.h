/* What the monitor warns of. An alarm is raised once for each episode, and cleared once. */
#pragma once

#include "lifeguard/status.h"

typedef enum lg_alarm_kind {
    LG_ALARM_DEADLOCK,    /* the detector found one that involves the pool */
    LG_ALARM_QUEUE_FULL,  /* a bounded queue is nearly full */
    LG_ALARM_REJECTIONS,  /* tasks found the pool full */
    LG_ALARM_LONG_QUEUE,  /* a task has been queued for too long */
    LG_ALARM_LONG_TASK,   /* a task has held its thread for too long */
    LG_ALARM_LONG_WAIT,   /* a task has held its thread in one wait for too long */
    LG_ALARM_NO_PROGRESS, /* work is queued and nothing ends: a suspicion, not a proof */
} lg_alarm_kind;

/* Zero means the default. LG_FOREVER turns an alarm off. */
typedef struct lg_alarm_limits {
    int32_t queue_percent;  /* of the bound; default 80 */
    int64_t queued_ns;      /* default 5 s */
    int64_t task_ns;        /* default 60 s */
    int64_t wait_ns;        /* default 30 s */
    int64_t no_progress_ns; /* default 10 s */
    int64_t calm_ns; /* an episode ends once its cause has been gone this long; default 5 s */
} lg_alarm_limits;

/* Valid only while the callback runs. */
typedef struct lg_alarm {
    lg_alarm_kind kind;
    bool raised; /* false when the episode has ended */
    const char *pool;
    const char *text; /* one line for people, with no newline */
} lg_alarm;

/* "queue_full", "no_progress" and so on, as in metrics and log lines. */
LG_API const char *lg_alarm_name(lg_alarm_kind kind);
