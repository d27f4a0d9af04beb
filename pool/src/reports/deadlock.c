/* A deadlock report as data: folding like waits, and naming the cause. */
#include "lifeguard/deadlock.h"

#include <string.h>

#define MOST_LISTED_ALIKE 8

static bool are_alike(const lg_wait_info *a, const lg_wait_info *b)
{
    return a->need == b->need && a->pinned == b->pinned && a->timed == b->timed &&
           (a->thread == 0) == (b->thread == 0) && a->holds_count == b->holds_count &&
           strcmp(a->task.label, b->task.label) == 0 && strcmp(a->pool, b->pool) == 0 &&
           strcmp(a->target.label, b->target.label) == 0 && strcmp(a->resource, b->resource) == 0 &&
           strcmp(a->holds, b->holds) == 0;
}

/* By pool, then those that hold a thread, then by number. */
static bool comes_before(const lg_wait_info *a, const lg_wait_info *b)
{
    int by_pool = strcmp(a->pool, b->pool);
    if (by_pool != 0) {
        return by_pool < 0;
    }
    if (a->thread != b->thread) {
        return b->thread == 0 || (a->thread != 0 && a->thread < b->thread);
    }
    return a->task.number < b->task.number;
}

/* Removes the entries like `wait`, and adds their counts to it. */
static void fold_into(lg_wait_info *wait, lg_deadlock *report)
{
    size_t kept = 0;
    for (size_t i = 0; i < report->wait_count; i++) {
        if (are_alike(&report->waits[i], wait)) {
            wait->count += report->waits[i].count;
        } else {
            report->waits[kept++] = report->waits[i];
        }
    }
    report->wait_count = kept;
}

void lg_deadlock_add(lg_deadlock *report, const lg_wait_info *wait)
{
    lg_wait_info entry = *wait;
    entry.count = entry.count == 0 ? 1 : entry.count;
    size_t alike = entry.count;
    for (size_t i = 0; i < report->wait_count; i++) {
        alike += are_alike(&report->waits[i], &entry) ? report->waits[i].count : 0;
    }
    if (alike > MOST_LISTED_ALIKE || report->wait_count == LG_DEADLOCK_WAITS) {
        fold_into(&entry, report);
    }
    if (report->wait_count == LG_DEADLOCK_WAITS) {
        report->omitted_waits += entry.count;
        return;
    }
    size_t index = report->wait_count++;
    for (; index > 0 && comes_before(&entry, &report->waits[index - 1]); index--) {
        report->waits[index] = report->waits[index - 1];
    }
    report->waits[index] = entry;
}

/* Several may apply. The most particular wins, since its cure is the one that helps. */
lg_cause lg_deadlock_cause(const lg_deadlock *report)
{
    bool has_pool = false;
    bool has_permits = false;
    bool has_leak = false;
    for (size_t i = 0; i < report->resource_count; i++) {
        has_pool |= !report->resources[i].is_permits;
        has_permits |= report->resources[i].is_permits;
        has_leak |= report->resources[i].lost > 0;
    }
    bool has_pin = false;
    bool has_full_queue = false;
    for (size_t i = 0; i < report->wait_count; i++) {
        if (report->waits[i].need == LG_NEED_DROPPED_TASK) {
            return LG_CAUSE_DROPPED_TASK;
        }
        has_pin |= report->waits[i].pinned;
        has_full_queue |= report->waits[i].need == LG_NEED_ROOM;
    }
    if (has_leak) {
        return LG_CAUSE_LEAK;
    }
    if (has_pin && has_pool) {
        return LG_CAUSE_PINNED_CARRIERS;
    }
    if (has_full_queue) {
        return LG_CAUSE_FULL_QUEUE;
    }
    if (has_permits) {
        return LG_CAUSE_PERMITS_HELD;
    }
    return has_pool ? LG_CAUSE_STARVED_POOL : LG_CAUSE_WAIT_CYCLE;
}
