/* Chooses the model's moves: each step at once, and each of the others when its time has come. */
#include "engine.h"

#include "base/error.h"

#define MOVES_BETWEEN_POLLS 16384
/* The load has stopped well before this, so only tasks that start tasks can pass it. */
#define TOO_MANY_TASKS (2 * SIMULATE_MAX_TASKS)

__attribute__((noinline)) static void poll_limits(struct engine *engine)
{
    const struct simulate_options *options = engine->options;
    if (engine->error != NULL) {
        return;
    }
    if (engine->model->unfinished > TOO_MANY_TASKS) {
        error_set(&engine->error,
                  "%s: more than %d tasks are unfinished at once; lower a 'count' or the load",
                  engine->scenario->file, TOO_MANY_TASKS);
    } else if (options->goes_on != NULL &&
               !options->goes_on(options->watcher, sources_headway(engine))) {
        error_set(&engine->error, "interrupted");
    }
}

static inline void apply(struct engine *engine, struct move move)
{
    if (engine->options->on_move != NULL) {
        engine->options->on_move(engine->options->context, engine->now_ns, move);
    }
    model_apply(engine->model, move);
    if (++engine->moves % MOVES_BETWEEN_POLLS == 0) {
        poll_limits(engine);
    }
}

/* Threads above core */

static void time_retirement(struct engine *engine, int pool, int64_t due_ns)
{
    engine->extras[pool].has_timer = true;
    timers_add(&engine->timers, pool, due_ns);
}

static void note_idle_thread(struct engine *engine, int pool, int32_t above_core)
{
    const struct pool_spec *spec = &engine->scenario->pools[pool].spec;
    GArray *idle_since_ns = engine->extras[pool].idle_since_ns;
    g_array_set_size(idle_since_ns, MAX(idle_since_ns->len, (guint)above_core));
    g_array_index(idle_since_ns, int64_t, above_core - 1) = engine->now_ns;
    if (!engine->extras[pool].has_timer) {
        time_retirement(engine, pool, engine->now_ns + spec->keep_alive_ns);
    }
}

static void retire_threads(struct engine *engine, int pool)
{
    const struct pool_spec *spec = &engine->scenario->pools[pool].spec;
    const struct move retire = {MOVE_RETIRE, .subject = pool};
    engine->extras[pool].has_timer = false;
    while (model_allows(engine->model, retire)) {
        int32_t highest = engine->model->pools[pool].threads - spec->threads - 1;
        int64_t due_ns = g_array_index(engine->extras[pool].idle_since_ns, int64_t, highest) +
                         spec->keep_alive_ns;
        if (due_ns > engine->now_ns) {
            time_retirement(engine, pool, due_ns);
            return;
        }
        apply(engine, retire);
        gauge_add(&engine->pools[pool].size, engine->now_ns, -1);
    }
}

/* Tasks */

static void time_processor(struct engine *engine, int replica)
{
    int32_t owner = engine->scenario->pool_count + replica;
    int64_t due_ns = processor_next_ns(&engine->processors[replica]);
    timers_cancel(&engine->timers, owner);
    if (due_ns != INT64_MAX) {
        timers_add(&engine->timers, owner, due_ns);
    }
}

static void time_task(struct engine *engine, TaskId id, const struct span *span)
{
    timers_add(&engine->timers, engine->first_task_timer + id,
               engine->now_ns + draw_duration(&engine->notes[id].draws, span));
}

static void start_work(struct engine *engine, TaskId id)
{
    const struct step *step = model_step(engine->model, id);
    if (!step_computes(step) || engine->processors == NULL) {
        /* Work that ends at one instant ends one by one, in any order. Real threads do not stay in
         * step, and a design can look much faster if they do. */
        struct draws *draws = &engine->notes[id].draws;
        int64_t due_ns = engine->now_ns + draw_duration(draws, &step->duration);
        timers_add_ranked(&engine->timers, engine->first_task_timer + id, due_ns,
                          (uint32_t)draws_split(draws).state);
        return;
    }
    int replica = engine->scenario->stages[engine->model->tasks[id].stage].lineage.replica;
    processor_start(&engine->processors[replica], engine->now_ns, id,
                    draw_duration(&engine->notes[id].draws, &step->duration));
    time_processor(engine, replica);
}

static void make_ready(struct engine *engine, TaskId id)
{
    struct note *note = &engine->notes[id];
    if (!note->is_ready) {
        note->is_ready = true;
        note->next_ready = NO_TASK;
        *(engine->first_ready != NO_TASK ? &engine->notes[engine->last_ready].next_ready
                                         : &engine->first_ready) = id;
        engine->last_ready = id;
    }
}

static void note_birth(struct engine *engine, TaskId id)
{
    if (id >= engine->note_count) {
        engine->note_count = 2 * id + 16;
        engine->notes = g_renew(struct note, engine->notes, engine->note_count);
    }
    struct draws *parent =
        engine->stepping != NO_TASK ? &engine->notes[engine->stepping].draws : engine->load_draws;
    engine->notes[id] = (struct note){.draws = draws_split(parent), .born_ns = engine->now_ns};
}

static void start_delay(struct engine *engine, TaskId id)
{
    const struct task *task = &engine->model->tasks[id];
    time_task(engine, id,
              task->origin != NULL ? &task->origin->after
                                   : &engine->scenario->loads[task->load].after);
}

static void start_waiting(struct engine *engine, TaskId id)
{
    const struct step *step = model_step(engine->model, id);
    if (step_acquires(step)) {
        engine->notes[id].permit = (int16_t)step->permit;
        gauge_add(&engine->permits[step->permit].line, engine->now_ns, 1);
    }
    if (step->timeout.given) {
        time_task(engine, id, &step->timeout);
    }
}

static void stop_waiting(struct engine *engine, TaskId id, enum task_status status)
{
    if (status == TASK_ACQUIRING) {
        gauge_add(&engine->permits[engine->notes[id].permit].line, engine->now_ns, -1);
    }
    timers_cancel(&engine->timers, engine->first_task_timer + id);
}

static void count_in_queue(struct engine *engine, TaskId id, int change)
{
    gauge_add(&engine->pools[engine->model->tasks[id].pool].line, engine->now_ns, change);
}

static void leave_status(struct engine *engine, TaskId id, enum task_status status)
{
    if (status == TASK_UNUSED) {
        note_birth(engine, id);
    } else if (status == TASK_QUEUED) {
        count_in_queue(engine, id, -1);
    } else if (status == TASK_WAITING || status == TASK_ACQUIRING) {
        stop_waiting(engine, id, status);
    }
}

static void enter_status(struct engine *engine, TaskId id, enum task_status status)
{
    if (status == TASK_RUNNING) {
        make_ready(engine, id);
    } else if (status == TASK_WORKING) {
        start_work(engine, id);
    } else if (status >= TASK_ENDED) {
        figures_count_end(engine, id);
    } else if (status == TASK_QUEUED) {
        count_in_queue(engine, id, 1);
    } else if (status == TASK_WAITING || status == TASK_ACQUIRING) {
        start_waiting(engine, id);
    } else if (status == TASK_DELAYED) {
        start_delay(engine, id);
    }
}

/* Threads and permits */

static void take_thread(struct engine *engine, const struct event *event)
{
    struct meter *meter = &engine->pools[event->resource];
    meter->served++;
    gauge_add(&meter->used, engine->now_ns, 1);
    if (meter->used.level > meter->size.level) {
        gauge_add(&meter->size, engine->now_ns, 1);
    }
}

static void leave_thread(struct engine *engine, const struct event *event)
{
    int pool = event->resource;
    int32_t above_core =
        engine->pools[pool].used.level - engine->scenario->pools[pool].spec.threads;
    gauge_add(&engine->pools[pool].used, engine->now_ns, -1);
    if (above_core > 0) {
        note_idle_thread(engine, pool, above_core);
    }
}

static void take_permit(struct engine *engine, const struct event *event)
{
    engine->permits[event->resource].served++;
    gauge_add(&engine->permits[event->resource].used, engine->now_ns, 1);
}

static void part_with_permit(struct engine *engine, const struct event *event)
{
    gauge_add(&engine->permits[event->resource].used, engine->now_ns, -1);
}

__attribute__((flatten)) static void observe(void *context, const Model *model,
                                             const struct event *event)
{
    struct engine *engine = context;
    switch (event->kind) {
    case EVENT_STATUS:
        leave_status(engine, event->task, event->before);
        enter_status(engine, event->task, model->tasks[event->task].status);
        break;
    case EVENT_TOOK_THREAD:
        take_thread(engine, event);
        break;
    case EVENT_LEFT_THREAD:
        leave_thread(engine, event);
        break;
    case EVENT_TOOK_PERMIT:
        take_permit(engine, event);
        break;
    case EVENT_GAVE_PERMIT:
    case EVENT_LOST_PERMIT:
        part_with_permit(engine, event);
        break;
    }
}

/* A second observer, so that a design that cannot freeze pays nothing for the graph. */
static void observe_with_waits(void *context, const Model *model, const struct event *event)
{
    struct engine *engine = context;
    observe(engine, model, event);
    if (engine->waits != NULL) {
        waits_observe(engine->waits, event);
    }
}

/* The moves */

/* Returns whether that ended the task's work. */
static bool fire_task(struct engine *engine, TaskId id)
{
    enum task_status status = engine->model->tasks[id].status;
    if (status == TASK_ACQUIRING) {
        engine->permits[engine->notes[id].permit].served++;
    }
    enum move_kind kind = status == TASK_WORKING   ? MOVE_FINISH
                          : status == TASK_DELAYED ? MOVE_DUE
                                                   : MOVE_TIMEOUT;
    apply(engine, (struct move){kind, .subject = id});
    return kind == MOVE_FINISH;
}

void clock_send(struct engine *engine, int load, struct draws *draws)
{
    engine->load_draws = draws;
    apply(engine, (struct move){MOVE_ARRIVE, .subject = load});
}

void clock_fire(struct engine *engine)
{
    while (timers_next_ns(&engine->timers) <= engine->now_ns) {
        int32_t owner = timers_pop(&engine->timers);
        int replica = owner - engine->scenario->pool_count;
        if (owner >= engine->first_task_timer) {
            if (fire_task(engine, owner - engine->first_task_timer)) {
                return;
            }
        } else if (replica >= 0) {
            fire_task(engine, processor_finish(&engine->processors[replica], engine->now_ns));
            time_processor(engine, replica);
        } else {
            retire_threads(engine, owner);
        }
    }
}

/* As on a real thread, a task goes on until it blocks before one that it woke gets to start. */
void clock_settle(struct engine *engine)
{
    const Model *model = engine->model;
    while (engine->first_ready != NO_TASK) {
        TaskId id = engine->stepping = engine->first_ready;
        while (model->tasks[id].status == TASK_RUNNING && engine->error == NULL) {
            const struct step *step = model_step(model, id);
            bool skips = step != NULL && step->chance < 1 &&
                         !draw_chance(&engine->notes[id].draws, step->chance);
            apply(engine, (struct move){skips ? MOVE_SKIP : MOVE_STEP, .subject = id});
        }
        engine->notes[id].is_ready = false;
        engine->first_ready = engine->notes[id].next_ready;
    }
    engine->stepping = NO_TASK;
}

void clock_start(struct engine *engine)
{
    const Scenario *scenario = engine->scenario;
    engine->model->observer = engine->waits != NULL ? observe_with_waits : observe;
    engine->model->observer_context = engine;
    engine->first_ready = engine->stepping = NO_TASK;
    engine->timers.can_cancel = true;
    engine->extras = g_new0(struct extra_threads, scenario->pool_count);
    for (int i = 0; i < scenario->pool_count; i++) {
        engine->extras[i].idle_since_ns = g_array_new(FALSE, FALSE, sizeof(int64_t));
    }
    engine->processor_count = scenario->cpu_quota > 0 ? scenario->replicas + 1 : 0;
    engine->processors = g_new0(struct processor, engine->processor_count);
    for (int i = 0; i < engine->processor_count; i++) {
        engine->processors[i].cores = scenario->cpu_quota;
    }
    engine->first_task_timer = scenario->pool_count + engine->processor_count;
}

void clock_clear(struct engine *engine)
{
    for (int i = 0; i < engine->scenario->pool_count; i++) {
        g_array_unref(engine->extras[i].idle_since_ns);
    }
    for (int i = 0; i < engine->processor_count; i++) {
        timers_clear(&engine->processors[i].marks);
    }
    g_free(engine->extras);
    g_free(engine->processors);
    g_free(engine->notes);
    timers_clear(&engine->timers);
}
