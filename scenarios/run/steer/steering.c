/* Steers real threads through a schedule. */
#include "steering.h"

#include "arrivals.h"

#include <sched.h>

struct seat {
    lg_future *future;
    lg_future *gate; /* while the task waits there; the task owns it */
};

struct steering {
    Run *run;
    GArray *cues;
    uint64_t task_count;
    _Atomic guint next_cue;
    atomic_bool is_active; /* written under the lock */
    int64_t clock_moved_ns;
    pthread_mutex_t lock;
    struct seat *seats; /* lock: by each task's number */
};

struct steering *steering_create(Run *run, const GArray *schedule)
{
    struct steering *steering = g_new(struct steering, 1);
    *steering = (struct steering){.run = run, .is_active = true, .lock = PTHREAD_MUTEX_INITIALIZER};
    steering->cues = cues_from_schedule(run->scenario, schedule, &steering->task_count);
    steering->seats = g_new0(struct seat, steering->task_count + 1);
    return steering;
}

void steering_destroy(struct steering *steering)
{
    for (uint64_t task = 1; task <= steering->task_count; task++) {
        lg_future_release(steering->seats[task].future);
    }
    pthread_mutex_destroy(&steering->lock);
    g_array_unref(steering->cues);
    g_free(steering->seats);
    g_free(steering);
}

bool steering_is_active(const struct steering *steering)
{
    return steering != NULL && steering->is_active;
}

static const struct cue *present_cue(const struct steering *steering)
{
    return &g_array_index(steering->cues, struct cue, steering->next_cue - 1);
}

int64_t steering_duration(const struct steering *steering, int64_t natural_ns)
{
    if (!steering_is_active(steering)) {
        return natural_ns;
    }
    guint lasts = present_cue(steering)->lasts;
    return lasts > 0 ? lasts : steering->cues->len + natural_ns;
}

void steering_note_future(struct steering *steering, uint64_t task, lg_future *future)
{
    if (steering_is_active(steering) && task <= steering->task_count) {
        pthread_mutex_lock(&steering->lock);
        steering->seats[task].future = lg_future_retain(future);
        pthread_mutex_unlock(&steering->lock);
    }
}

lg_future *steering_future(struct steering *steering, uint64_t task)
{
    pthread_mutex_lock(&steering->lock);
    lg_future *future = steering->seats[task].future;
    pthread_mutex_unlock(&steering->lock);
    return future;
}

/* Returns false if tasks are no longer held. */
static bool set_gate(struct steering *steering, uint64_t task, lg_future *gate)
{
    pthread_mutex_lock(&steering->lock);
    bool is_active = steering->is_active;
    steering->seats[task].gate = is_active ? gate : NULL;
    pthread_mutex_unlock(&steering->lock);
    return is_active;
}

const struct cue *steering_await_cue(struct steering *steering, struct task *task)
{
    if (!steering_is_active(steering) || task->id > steering->task_count) {
        return NULL;
    }
    lg_future *gate = NULL;
    if (lg_promise_create(NULL, &gate) != LG_OK) {
        ledger_fail(&task->run->ledger, "cannot hold a task back: there is no memory");
        return NULL;
    }
    if (set_gate(steering, task->id, gate)) {
        task_wait_at_gate(task, gate);
        set_gate(steering, task->id, NULL);
    }
    const struct cue *cue = lg_future_result(gate).value;
    lg_future_release(gate);
    return cue;
}

/* Returns false if the task is not at its gate. */
static bool open_gate(struct steering *steering, uint64_t task, const struct cue *cue)
{
    pthread_mutex_lock(&steering->lock);
    lg_future *gate = steering->seats[task].gate;
    if (gate != NULL) {
        lg_future_retain(gate);
    }
    pthread_mutex_unlock(&steering->lock);
    if (gate == NULL) {
        return false;
    }
    lg_promise_complete(gate, lg_value((void *)cue));
    lg_future_release(gate);
    return true;
}

/* Lowers the pool's maximum for a moment, which sends an idle thread away. */
static bool retire_thread(lg_pool *pool)
{
    lg_pool_stats stats;
    lg_pool_get_stats(pool, &stats);
    lg_pool_sizes usual = stats.sizes;
    lg_pool_sizes smaller = usual;
    smaller.max_threads = stats.threads - 1;
    if (stats.active == stats.threads || lg_pool_resize(pool, &smaller) != LG_OK) {
        return false;
    }
    while (stats.threads > smaller.max_threads) {
        sched_yield();
        lg_pool_get_stats(pool, &stats);
    }
    return lg_pool_resize(pool, &usual) == LG_OK;
}

/* Returns false if the pools are not in a state that allows it. */
static bool give_cue(struct steering *steering, const struct cue *cue)
{
    Run *run = steering->run;
    switch (cue->kind) {
    case CUE_ARRIVE:
        arrivals_send_one(run->arrivals, (int)cue->subject);
        return true;
    case CUE_RETIRE:
        return retire_thread(run->pools[cue->subject]);
    case CUE_TICK:
        return true;
    case CUE_STEP:
    case CUE_SKIP:
    case CUE_HELP:
        break;
    }
    return open_gate(steering, cue->subject, cue);
}

static void let_go(struct steering *steering)
{
    pthread_mutex_lock(&steering->lock);
    steering->is_active = false;
    pthread_mutex_unlock(&steering->lock);
    steering->clock_moved_ns = lg_clock_now(NULL);
    for (uint64_t task = 1; task <= steering->task_count; task++) {
        open_gate(steering, task, NULL);
    }
}

static void follow_real_time(struct steering *steering)
{
    int64_t now_ns = lg_clock_now(NULL);
    lg_clock_advance(steering->run->clock, now_ns - steering->clock_moved_ns);
    steering->clock_moved_ns = now_ns;
}

bool steering_play(struct steering *steering)
{
    Run *run = steering->run;
    if (!steering->is_active) {
        follow_real_time(steering);
        return false;
    }
    /* The rest of the schedule knows nothing of a wait that was failed or rescued. */
    if (steering->next_cue == steering->cues->len || run->ledger.has_remedied) {
        let_go(steering);
        return false;
    }
    steering->next_cue++;
    lg_clock_advance(run->clock, 1);
    bool was_given = give_cue(steering, present_cue(steering));
    /* If the policy breaks deadlocks, one was just broken and its event has not come yet. */
    if (!was_given && run->options.on_deadlock == LG_ON_DEADLOCK_REPORT) {
        ledger_fail(&run->ledger,
                    "the real pool cannot make move %u of the schedule, which the model allows; "
                    "this is a fault in lifeguard",
                    steering->next_cue);
    }
    run_settle(run);
    return true;
}
