/* What is wrong with a pool now, in words. Each call returns NULL if nothing of its kind is. */
#pragma once

#include "lifeguard/alarms.h"
#include "sampling/sample.h"

#define ALARM_KINDS (LG_ALARM_NO_PROGRESS + 1)

/* What earlier samples showed. */
struct pool_past {
    uint64_t deadlocks;
    uint64_t rejected;
    int64_t quiet_ns;     /* since a task last ended */
    int64_t quiet_cpu_ns; /* the processor time that the pool has used in that time */
};

/* The limits with their defaults filled in. Fails if one is out of range. */
bool alarm_limits_resolve(lg_alarm_limits *limits, GError **error);

/* The sentence follows the pool's name. */
char *symptom_text(lg_alarm_kind kind, const struct pool_sample *pool, const struct pool_past *past,
                   const lg_alarm_limits *limits);

/* Why the pool should be sent no more work. */
char *saturation_text(const struct pool_sample *pool, const lg_alarm_limits *limits);
