/* The delayed queue. */
#include "wheel.h"

#include "lifeguard/status.h"

void wheel_add(struct wheel *wheel, struct job *job)
{
    int64_t due_ns = job->time_ns > wheel->base_ns ? job->time_ns : wheel->base_ns;
    uint64_t difference = (uint64_t)(due_ns ^ wheel->base_ns);
    int level = (63 - __builtin_clzll(difference | 1)) / WHEEL_DIGIT_BITS;
    int digit = (int)(due_ns >> (level * WHEEL_DIGIT_BITS)) & (WHEEL_DIGITS - 1);

    struct bucket *bucket = &wheel->buckets[level][digit];
    if ((wheel->in_use[level] & (UINT64_C(1) << digit)) == 0) {
        wheel->in_use[level] |= UINT64_C(1) << digit;
        list_init(&bucket->jobs);
    }
    if (list_is_empty(&bucket->jobs) || due_ns < bucket->earliest_ns) {
        bucket->earliest_ns = due_ns;
    }
    list_append(&bucket->jobs, &job->link);
}

static struct bucket *earliest_bucket(struct wheel *wheel, int *level)
{
    for (*level = 0; *level < WHEEL_LEVELS; ++*level) {
        uint64_t *in_use = &wheel->in_use[*level];
        for (; *in_use != 0; *in_use &= *in_use - 1) {
            struct bucket *bucket = &wheel->buckets[*level][__builtin_ctzll(*in_use)];
            if (!list_is_empty(&bucket->jobs)) {
                return bucket;
            }
        }
    }
    return NULL;
}

int64_t wheel_earliest_ns(struct wheel *wheel)
{
    int level = 0;
    const struct bucket *bucket = earliest_bucket(wheel, &level);
    return bucket == NULL ? LG_FOREVER : bucket->earliest_ns;
}

struct job *wheel_pop_due(struct wheel *wheel, int64_t now_ns)
{
    for (;;) {
        int level = 0;
        struct bucket *bucket = earliest_bucket(wheel, &level);
        if (bucket == NULL || bucket->earliest_ns > now_ns) {
            return NULL;
        }
        if (level == 0) {
            return job_of(list_pop(&bucket->jobs));
        }
        /* Each job now agrees with the base on this digit too, so it moves to a lower level. */
        wheel->base_ns = bucket->earliest_ns;
        while (!list_is_empty(&bucket->jobs)) {
            wheel_add(wheel, job_of(list_pop(&bucket->jobs)));
        }
    }
}
