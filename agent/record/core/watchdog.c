/* Notices a real freeze, so that `lifeguard record` can end a command that would never end.
 *
 * It starts from the tasks that have waited long with no time limit, and strikes out each that
 * could still be served. Any that remain wait only for each other. */
#include "core/task.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define SECOND_NS INT64_C(1000000000)
/* A test may freeze a pool on purpose, and then cancel its tasks. */
#define PATIENCE_NS (5 * SECOND_NS)
/* Anyone may count a latch down or release a permit, so there the freeze is only likely. */
#define PATIENCE_WITHOUT_PROOF_NS (10 * SECOND_NS)

static bool is_pinned(const struct task *task)
{
    int64_t flags = 0;
    for (int64_t id = task->held; id != 0; id = facts.holds[id].outer) {
        flags |= facts.holds[id].flags;
    }
    return (flags & HOLD_PINS) != 0 || (task->blockage.wait.flags & STEP_YIELDS) == 0;
}

static bool is_pool_stuck(int64_t id)
{
    const struct log_resource *pool = &facts.resources[id].log;
    if (id == 0 || (pool->flags & RESOURCE_HELPS) != 0 || pool->type == RESOURCE_UNKNOWN_POOL) {
        return false;
    }
    int64_t stuck = 0;
    for (const struct task *task = tasks_running(); task != NULL; task = task->next) {
        if (task->host != NULL || task->ticket.is_fork ||
            facts.stages[task->stage].log.pool != id) {
            continue;
        }
        if (pool->type == RESOURCE_POOL && !task->blockage.is_stuck) {
            return false;
        }
        stuck += task->blockage.is_stuck && (pool->type == RESOURCE_POOL || is_pinned(task));
    }
    return stuck > 0 && stuck >= pool->size;
}

static bool is_cause_stuck(const struct cause *cause)
{
    if (cause->has_signalled) {
        return false;
    }
    for (const struct task *task = tasks_running(); task != NULL; task = task->next) {
        if (task->ticket.serial == cause->serial && !task->ticket.is_fork) {
            return task->blockage.is_stuck;
        }
    }
    return is_pool_stuck(facts.stages[cause->stage].log.pool);
}

static bool is_resource_stuck(int resource)
{
    int64_t held = 0;
    for (const struct task *task = tasks_running(); task != NULL; task = task->next) {
        int64_t permits = task->ticket.is_fork ? 0 : task_permits_held(task, resource);
        if (permits > 0 && !task->blockage.is_stuck) {
            return false;
        }
        held += permits;
    }
    return held >= facts.resources[resource].log.size;
}

/* What the task waits for. Where nothing has promised to end the wait, that is taken to be its own
 * children, and the result is false. */
static bool find_awaited(const struct task *task, struct causes *causes)
{
    causes->count = 0;
    if (object_gather(object_at(task->blockage.object), causes) > 0) {
        causes->count = 0;
        return true;
    }
    for (int i = 0; i < causes->count; i++) {
        if (!causes->of[i].has_signalled) {
            return true;
        }
    }
    causes->count = 0;
    if (task->child_count > 0) {
        objects_gather_queued(task->ticket.serial, causes);
    }
    for (const struct task *child = tasks_running(); child != NULL; child = child->next) {
        if (child->ticket.parent == task->ticket.serial && causes->count < MAX_CAUSES) {
            causes->of[causes->count++] =
                (struct cause){child->stage, LOG_WHOLE_TASK, .serial = child->ticket.serial};
        }
    }
    return false;
}

static bool stays_stuck(const struct task *task, int64_t now)
{
    const struct blockage *blockage = &task->blockage;
    bool is_overdue = now - blockage->since_ns >= PATIENCE_WITHOUT_PROOF_NS;
    if (blockage->resource != 0) {
        return (is_overdue || facts.resources[blockage->resource].log.type == RESOURCE_LOCK) &&
               is_resource_stuck(blockage->resource);
    }
    struct causes causes;
    bool is_proved = find_awaited(task, &causes);
    int stuck = 0;
    for (int i = 0; i < causes.count; i++) {
        stuck += is_cause_stuck(&causes.of[i]);
    }
    return stuck > 0 && (is_proved || (is_overdue && stuck == causes.count));
}

/* The wait will never end, which is when it would have been noted. */
static void note_frozen_step(struct task *task)
{
    struct wait wait = task->blockage.wait;
    wait.flags |= STEP_FROZEN;
    if (task->blockage.resource == 0) {
        struct causes causes;
        find_awaited(task, &causes);
        task_waited_for(task, &causes, &wait);
        return;
    }
    resource_prove(task->blockage.resource);
    task_acquired(task, (struct log_hold){.resource = task->blockage.resource,
                                          .site = wait.place.site,
                                          .permits = 1,
                                          .timeout_ns = LOG_NO_TIMEOUT});
    facts.steps[task->last_step].flags |= STEP_FROZEN;
}

static bool has_waited_long(const struct blockage *blockage, int64_t now)
{
    return blockage->since_ns != 0 && now - blockage->since_ns >= PATIENCE_NS &&
           blockage->wait.timeout_ns == LOG_NO_TIMEOUT;
}

/* A thread outside any pool may well wait for a service's task for as long as the program runs. */
void watchdog_doubt_unfinished(void)
{
    for (const struct task *task = tasks_running(); task != NULL; task = task->next) {
        const struct blockage *blockage = &task->blockage;
        const struct site *site = &facts.sites[blockage->wait.place.site];
        bool holds_others_up = facts.stages[task->stage].log.pool != 0 || task->initializer != 0;
        struct causes causes;
        if (holds_others_up && has_waited_long(blockage, now_ns()) && blockage->resource == 0 &&
            site->log.origin == ORIGIN_APPLICATION && find_awaited(task, &causes) &&
            causes.count > 0) {
            char text[4 * NAME_BYTES];
            snprintf(text, sizeof text,
                     "The wait at %s had lasted over 5 s when the program ended. Its task may have "
                     "been held up by something that was not seen.",
                     site->place);
            fact_gap(text);
        }
    }
}

static bool find_freeze(void)
{
    int64_t now = now_ns();
    int stuck = 0;
    for (struct task *task = tasks_running(); task != NULL; task = task->next) {
        task->blockage.is_stuck = has_waited_long(&task->blockage, now);
        stuck += task->blockage.is_stuck;
    }
    for (int before = 0; stuck > 0 && stuck != before;) {
        before = stuck;
        for (struct task *task = tasks_running(); task != NULL; task = task->next) {
            if (task->blockage.is_stuck && !stays_stuck(task, now)) {
                task->blockage.is_stuck = false;
                stuck--;
            }
        }
    }
    return stuck > 0;
}

static void *watch(void *unused)
{
    for (bool is_frozen = false; !is_frozen;) {
        usleep(1000 * 1000);
        facts_lock();
        is_frozen = find_freeze();
        for (struct task *task = tasks_running(); is_frozen && task != NULL; task = task->next) {
            if (task->blockage.is_stuck) {
                note_frozen_step(task);
            }
        }
        if (is_frozen) {
            facts_declare_frozen();
        }
        facts_unlock();
    }
    return unused;
}

void watchdog_start(void)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    if (pthread_create(&thread, NULL, watch, NULL) == 0) {
        pthread_setname_np(thread, "lifeguard");
        pthread_detach(thread);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}
