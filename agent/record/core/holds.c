/* What a task holds: a list, shared between all who hold the same things in the same order. */
#include "core/task.h"

#include <string.h>

/* Fills `chain` from the outermost in, and returns its length. */
static int unfold(int held, int chain[MAX_HOLDS])
{
    int depth = 0;
    for (int id = held; id != 0; id = (int)facts.holds[id].outer) {
        depth++;
    }
    for (int id = held, at = depth; id != 0; id = (int)facts.holds[id].outer) {
        chain[--at] = id;
    }
    return depth;
}

static int extend(int outer, struct log_hold hold)
{
    bool is_new = false;
    uint64_t key = HASH_OF(outer, hold.resource, hold.site, hold.permits,
                           hold.timeout_ns == LOG_NO_TIMEOUT, hold.flags);
    int id = fact_find(LOG_HOLD, key, &is_new);
    if (is_new) {
        hold.id = id;
        hold.outer = outer;
        facts.holds[id] = hold;
        fact_write(LOG_HOLD, id);
    }
    return id;
}

static int find_latest(const int *chain, int depth, int64_t resource)
{
    int at = depth - 1;
    while (at >= 0 && facts.holds[chain[at]].resource != resource) {
        at--;
    }
    return at;
}

static void note(struct task *task, enum step_action action, int64_t site, int target)
{
    task_step(task,
              (struct log_step){
                  .action = action, .site = site, .target = target, .timeout_ns = LOG_NO_TIMEOUT});
}

void task_acquired(struct task *task, struct log_hold hold)
{
    int chain[MAX_HOLDS];
    int depth = unfold(task->held, chain);
    int same = find_latest(chain, depth, hold.resource);
    bool is_lock = facts.resources[hold.resource].log.type == RESOURCE_LOCK;
    if (same >= 0 && (is_lock || depth == MAX_HOLDS)) {
        task->reentries[same]++;
    } else if (depth < MAX_HOLDS) {
        task->reentries[depth] = 0;
        task->held = extend(task->held, hold);
        note(task, ACTION_ACQUIRE, hold.site, 0);
    }
}

/* Returns how many permits it gave up, which is 0 if it holds none. */
static int64_t release_latest(struct task *task, int resource)
{
    int chain[MAX_HOLDS] = {0};
    int depth = unfold(task->held, chain);
    int at = find_latest(chain, depth, resource);
    if (at < 0) {
        return 0;
    }
    const struct log_hold *hold = &facts.holds[chain[at]];
    if (task->reentries[at] > 0) {
        task->reentries[at]--;
        return hold->permits;
    }
    task->held = (int)hold->outer;
    for (int i = at + 1; i < depth; i++) {
        task->held = extend(task->held, facts.holds[chain[i]]);
        task->reentries[i - 1] = task->reentries[i];
    }
    note(task, ACTION_RELEASE, hold->site, resource);
    return hold->permits;
}

void task_release(struct task *task, int resource, int permits)
{
    for (int64_t left = permits; left > 0;) {
        int64_t released = release_latest(task, resource);
        if (released == 0) {
            if (facts.resources[resource].log.type != RESOURCE_LOCK) {
                note(task, ACTION_GIVE, 0, resource);
            }
            return;
        }
        left -= released;
    }
}

int64_t task_permits_held(const struct task *task, int resource)
{
    int64_t permits = 0;
    for (int id = task->held; id != 0; id = (int)facts.holds[id].outer) {
        permits += facts.holds[id].resource == resource ? facts.holds[id].permits : 0;
    }
    return permits;
}
