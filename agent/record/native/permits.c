/* Permits. */
#include "native/native.h"

static struct map ids; /* under the facts' lock: each resource, by the permits' address */

int resource_of_permits(const lg_permits *permits)
{
    return (int)map_get(&ids, (uintptr_t)permits);
}

lg_status lg_permits_create(const lg_permits_options *options, lg_permits **permits)
{
    lg_status status = REAL(lg_permits_create)(options, permits);
    if (status == LG_OK && begin_note()) {
        struct log_resource log = {.type = RESOURCE_PERMITS, .size = (int64_t)options->size};
        map_put(&ids, (uintptr_t)*permits,
                (uint64_t)add_resource(options->name != NULL ? options->name : "permits", log));
        facts_unlock();
    }
    return status;
}

/* What a pool's task destroys was its request's own. */
void lg_permits_destroy(lg_permits *permits)
{
    const struct task *task = current_task();
    if (permits != NULL && begin_note()) {
        int id = resource_of_permits(permits);
        facts.resources[id].is_closed = true;
        if (task != NULL && task->address != 0 &&
            (facts.resources[id].log.flags & RESOURCE_OWN) == 0) {
            facts.resources[id].log.flags |= RESOURCE_OWN;
            fact_write(LOG_RESOURCE, id);
        }
        facts_unlock();
    }
    REAL(lg_permits_destroy)(permits);
}

static struct log_hold begin_acquire(const lg_permits *permits, int64_t timeout_ns,
                                     const lg_site *site)
{
    struct log_hold hold = {0};
    struct task *task = begin_step();
    if (task != NULL) {
        bool is_timed = timeout_ns > 0 && timeout_ns != LG_FOREVER;
        struct wait wait = {.place = place_of(task, site),
                            .timeout_ns = is_timed ? timeout_ns : LOG_NO_TIMEOUT,
                            .flags = task->pins == 0 ? STEP_YIELDS : 0};
        hold = (struct log_hold){
            .resource = resource_of_permits(permits),
            .site = wait.place.site,
            .permits = 1,
            .timeout_ns = wait.timeout_ns,
            .flags = (timeout_ns <= 0 && timeout_ns != LG_FOREVER ? HOLD_TRIED : 0) |
                     (task->pins == 0 ? HOLD_YIELDS : 0),
        };
        task_block(task, (int)hold.resource, NULL, &wait);
        facts_unlock();
    }
    return hold;
}

lg_status lg_permits_acquire_at(lg_permits *permits, int64_t timeout_ns, const lg_site *site)
{
    struct log_hold hold = begin_acquire(permits, timeout_ns, site);
    lg_status status = REAL(lg_permits_acquire_at)(permits, timeout_ns, site);
    struct task *task = begin_step();
    if (task == NULL) {
        return status;
    }
    task_resume(task);
    /* One that timed out shows the same need as one that did not. */
    if (status == LG_OK || (hold.flags & HOLD_TRIED) == 0) {
        task_acquired(task, hold);
        task_release(task, (int)hold.resource, status != LG_OK);
    }
    facts_unlock();
    return status;
}

lg_status lg_permits_release(lg_permits *permits)
{
    struct task *task = begin_step();
    if (task != NULL) {
        /* One that was handed over is in the log already. */
        int resource = resource_of_permits(permits);
        task_release(task, resource, task_permits_held(task, resource) > 0);
        facts_unlock();
    }
    return REAL(lg_permits_release)(permits);
}
