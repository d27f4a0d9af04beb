/* What each step of a stage does. */
#include "steps.h"

#include "compute.h"
#include "probes.h"
#include "steer/steering.h"

#include "probe/mask.h"

static bool goes_on(const struct task *task)
{
    return task->failure == NULL && !task->run->ledger.is_stopping;
}

static const char *stage_name(const struct task *task, const struct step *step)
{
    return task->run->scenario->stages[step->stage].name;
}

static const struct step_state *state_of(const struct task *task, const struct step *step)
{
    int stage = task->origin.stage;
    return &task->run->stages[stage].steps[step - task->run->scenario->stages[stage].steps];
}

/* Fails the task for a status that the scenario's rules allow, and the run for any other.
 * `object` is the stage, permit or URL that the step names. */
static void check(struct task *task, const struct step *step, const char *object, lg_status status)
{
    const char *verb = verb_name(step->verb);
    if (status == LG_FAILED || status == LG_CANCELLED) {
        task->failure = g_strdup_printf("%s failed", object);
    } else if (status == LG_REJECTED) {
        task->failure = g_strdup_printf("a full pool rejected %s", object);
    } else if (status == LG_TIMED_OUT) {
        task->failure = g_strdup_printf("timed out waiting for %s", object);
    } else if (status == LG_DEADLOCK) {
        task->failure = g_strdup_printf("deadlock at '%s: %s'", verb, object);
    } else if (status != LG_OK) {
        ledger_fail(&task->run->ledger, "%s:%d: this %s step cannot go on: %s",
                    task->run->scenario->file, step->line, verb, lg_status_text(status));
    }
}

static int64_t duration_of(struct task *task, const struct span *span)
{
    return steering_duration(task->run->steering, draw_duration(&task->origin.draws, span));
}

static int64_t time_limit(struct task *task, const struct step *step)
{
    return step->timeout.given ? duration_of(task, &step->timeout) : LG_FOREVER;
}

/* Permits */

static void hold(struct task *task, int permit)
{
    if (task->held == NULL) {
        task->held = g_array_new(FALSE, FALSE, sizeof(int));
    }
    g_array_append_val(task->held, permit);
}

/* The index in `held` of the latest such permit, or -1. */
static int find_held(const struct task *task, int permit)
{
    int index = task->held != NULL ? (int)task->held->len - 1 : -1;
    while (index >= 0 && g_array_index(task->held, int, index) != permit) {
        index--;
    }
    return index;
}

static void let_go(struct task *task, int permit, bool for_good)
{
    int index = find_held(task, permit);
    if (index >= 0) {
        g_array_remove_index(task->held, index);
        task_record_permit(task, permit, -1, for_good);
        (for_good ? lg_permits_forfeit : lg_permits_release)(task->run->permits[permit]);
    }
}

static void acquire(struct task *task, const struct step *step)
{
    lg_status status = lg_permits_acquire_at(task->run->permits[step->permit],
                                             time_limit(task, step), &state_of(task, step)->site);
    if (status == LG_OK) {
        hold(task, step->permit);
        task_record_permit(task, step->permit, 1, false);
    }
    check(task, step, task->run->scenario->permits[step->permit].name, status);
}

/* Children */

static struct origin child_origin(struct task *task, const struct step *step)
{
    return (struct origin){
        .stage = step->stage,
        .site = &state_of(task, step)->child,
        .parent = task->id,
        .load = SCENARIO_NONE,
        .request = task->origin.request,
        .draws = draws_split(&task->origin.draws),
        .hand_over = SCENARIO_NONE,
    };
}

static void release_child(void *element)
{
    const struct child *child = element;
    lg_future_release(child->future);
}

static void keep_child(struct task *task, struct child child)
{
    if (task->children == NULL) {
        task->children = g_array_new(FALSE, FALSE, sizeof child);
        g_array_set_clear_func(task->children, release_child);
    }
    g_array_append_val(task->children, child);
}

static void submit(struct task *task, const struct step *step)
{
    struct origin origin = child_origin(task, step);
    int handed = find_held(task, step->permit);
    if (handed >= 0) {
        origin.hand_over = step->permit;
        task_record_permit(task, step->permit, -1, false);
    }
    origin.due_ns = task_deadline(task->run, &task->origin.draws, &step->after);

    struct child child = {.stage = step->stage};
    bool is_kept = state_of(task, step)->is_awaited;
    lg_status status = task_submit(task->run, &origin, is_kept ? &child.future : NULL);
    if (status == LG_OK && is_kept) {
        keep_child(task, child);
    }
    if (handed >= 0 && status == LG_OK) {
        g_array_remove_index(task->held, handed);
    } else if (handed >= 0) {
        task_record_permit(task, step->permit, 1, false);
    }
    check(task, step, stage_name(task, step), status == LG_TOO_LATE ? LG_OK : status);
}

/* Takes out the children of one stage. A failed wait ends the task, so none is waited for twice. */
static GPtrArray *take_awaited(struct task *task, int stage)
{
    GPtrArray *awaited = g_ptr_array_new_with_free_func((GDestroyNotify)lg_future_release);
    lg_future *once = task_of_once_stage(task->run, stage);
    if (once != NULL) {
        g_ptr_array_add(awaited, lg_future_retain(once));
    }
    g_autoptr(GArray) children = g_steal_pointer(&task->children);
    for (guint i = 0; children != NULL && i < children->len; i++) {
        struct child *child = &g_array_index(children, struct child, i);
        if (child->stage == stage) {
            g_ptr_array_add(awaited, child->future);
        } else {
            keep_child(task, *child);
        }
        child->future = NULL;
    }
    return awaited;
}

static void wait_for_children(struct task *task, const struct step *step)
{
    g_autoptr(GPtrArray) awaited = take_awaited(task, step->stage);
    if (awaited->len > 0) {
        check(task, step, stage_name(task, step),
              lg_future_wait_all_at((lg_future **)awaited->pdata, awaited->len,
                                    time_limit(task, step), &state_of(task, step)->site));
    }
}

static void call(struct task *task, const struct step *step)
{
    struct origin origin = child_origin(task, step);
    check(task, step, stage_name(task, step), task_call(task->run, &origin));
}

/* Probes */

static void probe(struct task *task, const struct step *step)
{
    g_autoptr(ProbeResult) result = NULL;
    ProbeUrl *url = state_of(task, step)->url;
    lg_status status = probes_fetch(task->run->probes, url, &result);
    g_autofree char *target = probe_mask_listed(step->text[0] == '/' ? url->path : url->text);
    if (status == LG_OK) {
        task_record(task,
                    (struct run_event){.kind = RUN_EVENT_PROBE, .target = target, .probe = result});
    }
    check(task, step, target, status);
}

/* Taking steps */

/* A schedule says when work ends, so under one all work is a sleep on its clock. */
static enum verb verb_to_play(const struct task *task, const struct step *step)
{
    bool is_work = step_computes(step) || step_does_io(step);
    return is_work && steering_is_active(task->run->steering) ? VERB_SLEEP : step->verb;
}

static void perform(struct task *task, const struct step *step, enum verb verb)
{
    switch (verb) {
    case VERB_SLEEP:
        check(task, step, "sleep", lg_sleep(duration_of(task, &step->duration)));
        break;
    case VERB_COMPUTE:
        compute_for(task->run, &task->run->scenario->stages[task->origin.stage],
                    duration_of(task, &step->duration));
        break;
    case VERB_PROBE:
        probe(task, step);
        break;
    case VERB_SUBMIT:
        submit(task, step);
        break;
    case VERB_WAIT:
        wait_for_children(task, step);
        break;
    case VERB_CALL:
        call(task, step);
        break;
    case VERB_ACQUIRE:
        acquire(task, step);
        break;
    case VERB_RELEASE:
        let_go(task, step->permit, false);
        break;
    case VERB_LEAK:
        let_go(task, step->permit, true);
        break;
    case VERB_FAIL:
        task->failure = g_strdup(step->text);
        break;
    }
}

/* A pin would also pin a child that caller-runs puts on this thread. So a submit is pinned only if
 * it can block, which is the one case where a pin matters. */
static bool needs_pin(const struct task *task, const struct step *step)
{
    if (!step->pinned || !step_submits(step)) {
        return step->pinned || step_computes(step);
    }
    const Scenario *scenario = task->run->scenario;
    int pool = scenario->stages[step->stage].pool;
    return pool != SCENARIO_NONE && scenario->pools[pool].spec.when_full == LG_WHEN_FULL_BLOCK;
}

static _Atomic int64_t *timed_count(Run *run, bool is_pinned)
{
    int pool = run_present_pool(run);
    bool suspends = !is_pinned && pool != SCENARIO_NONE &&
                    run->scenario->pools[pool].spec.on_wait == LG_ON_WAIT_SUSPEND;
    return suspends ? &run->timed_off_thread[pool] : &run->timed_on_thread;
}

static void take_step(struct task *task, const struct step *step)
{
    struct ledger *ledger = &task->run->ledger;
    enum verb verb = verb_to_play(task, step);
    bool is_timed = verb_table[verb].waits_for == WAITS_FOR_IO || step->timeout.given;
    bool is_pinned = needs_pin(task, step);
    _Atomic int64_t *timed = timed_count(task->run, is_pinned);
    if (is_timed) {
        ++*timed;
        ledger->activity++;
    }
    if (is_pinned) {
        lg_thread_pin();
    }
    perform(task, step, verb);
    if (is_pinned) {
        lg_thread_unpin();
    }
    ledger->activity++;
    if (is_timed) {
        --*timed;
    }
}

/* Waits for the task's turn if it is steered, and says whether to take the step or leave it out. */
static bool decide(struct task *task, const struct step *step)
{
    struct steering *steering = task->run->steering;
    const struct cue *cue = steering_await_cue(steering, task);
    while (cue != NULL && cue->kind == CUE_HELP) {
        /* The wait step reads the outcome later, when all the children have ended. */
        G_GNUC_UNUSED lg_status ended = lg_future_wait_at(steering_future(steering, cue->helped),
                                                          LG_FOREVER, &state_of(task, step)->site);
        cue = steering_await_cue(steering, task);
    }
    return cue != NULL ? cue->kind == CUE_STEP : draw_chance(&task->origin.draws, step->chance);
}

void steps_take_all(struct task *task)
{
    const struct stage *stage = &task->run->scenario->stages[task->origin.stage];
    if (task->origin.hand_over != SCENARIO_NONE) {
        hold(task, task->origin.hand_over);
    }
    for (int i = 0; i < stage->step_count; i++) {
        const struct step *step = &stage->steps[i];
        for (int32_t done = 0; done < step->count && goes_on(task); done++) {
            if (decide(task, step)) {
                take_step(task, step);
            }
        }
    }
    ledger_note_steps_over(&task->run->ledger, task->origin.stage);
    while (task->held != NULL && task->held->len > 0) {
        steering_await_cue(task->run->steering, task);
        let_go(task, g_array_index(task->held, int, task->held->len - 1), false);
    }
    steering_await_cue(task->run->steering, task);
}
