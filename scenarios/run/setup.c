/* Builds the pools, permits and stages of a scenario, and takes them down again. */
#include "arrivals.h"
#include "base/error.h"
#include "probes.h"
#include "runner.h"
#include "steer/steering.h"
#include "task.h"

#include <string.h>

/* A virtual thread's stack must hold every stage, one called inside another. */
#define STACK_BYTES ((size_t)128 << 10)
#define STACK_BYTES_PER_STAGE ((size_t)4 << 10)

static bool created(lg_status status, const char *what, GError **error)
{
    return status == LG_OK ||
           error_set(error, "cannot create %s: %s", what, lg_status_text(status));
}

static bool add_pool(Run *run, lg_pool_options options, GError **error)
{
    options.dropped_tasks_hang = true;
    options.on_deadlock = run->options.on_deadlock;
    options.clock = run->clock;
    options.observer = (lg_observer){task_observe, run};
    if (!created(lg_pool_create(&options, &run->pools[run->pool_count]), options.name, error)) {
        return false;
    }
    run->pool_count++;
    return true;
}

static bool create_pools(Run *run, GError **error)
{
    for (int i = 0; i < run->scenario->pool_count; i++) {
        const struct scenario_pool *pool = &run->scenario->pools[i];
        lg_pool_options options = {
            .name = pool->name,
            .sizes = pool_spec_sizes(&pool->spec),
            .when_full = pool->spec.when_full,
            .on_wait = pool->spec.on_wait,
        };
        if (pool->spec.on_wait == LG_ON_WAIT_SUSPEND) {
            int depth = MIN(run->scenario->stage_count, SCENARIO_MAX_STAGES);
            options.stack_bytes = STACK_BYTES + depth * STACK_BYTES_PER_STAGE;
        }
        if (run->steering != NULL) {
            /* A thread retires only when the schedule says so. */
            options.sizes.keep_alive_ns += run->options.schedule->len;
        }
        if (!add_pool(run, options, error)) {
            return false;
        }
        g_hash_table_insert(run->pool_slots, run->pools[i], &run->pools[i]);
    }
    return true;
}

static bool needs_own_threads(const Run *run)
{
    const Scenario *scenario = run->scenario;
    for (int i = 0; i < scenario->load_count; i++) {
        int stage = scenario->loads[i].stage;
        if (scenario->stages[stage].pool == SCENARIO_NONE ||
            run->stages[stage].may_hold_submitter) {
            return true;
        }
    }
    for (int i = 0; i < scenario->stage_count; i++) {
        for (int j = 0; j < scenario->stages[i].step_count; j++) {
            const struct step *step = &scenario->stages[i].steps[j];
            if (step_submits(step) && scenario->stages[step->stage].pool == SCENARIO_NONE) {
                return true;
            }
        }
    }
    return false;
}

static bool create_own_threads(Run *run, GError **error)
{
    if (!needs_own_threads(run)) {
        return true;
    }
    /* They are core threads, so that a delayed task too gets a new one. */
    lg_pool_options options = {
        .name = RUN_OWN_THREADS,
        .sizes = {.threads = LG_UNLIMITED, .keep_alive_ns = LG_MS(1)},
        .core_threads_retire = true,
        .ignore_hazards = true,
    };
    if (!add_pool(run, options, error)) {
        return false;
    }
    run->own_threads = run->pools[run->pool_count - 1];
    for (int i = 0; i < run->scenario->stage_count; i++) {
        if (run->stages[i].pool == NULL) {
            run->stages[i].pool = run->own_threads;
        }
    }
    return true;
}

static bool create_permits(Run *run, GError **error)
{
    for (int i = 0; i < run->scenario->permit_count; i++) {
        const struct scenario_permit *permit = &run->scenario->permits[i];
        lg_permits_options options = {.name = permit->name, .size = permit->size};
        if (!created(lg_permits_create(&options, &run->permits[i]), permit->name, error)) {
            return false;
        }
    }
    return true;
}

static bool is_awaited(const Scenario *scenario, const struct stage *stage, int submit)
{
    int child = stage->steps[submit].stage;
    for (int i = submit + 1; i < stage->step_count; i++) {
        if (step_awaits_children(&stage->steps[i]) && stage->steps[i].stage == child) {
            /* The task of a `once` stage is nobody's child. */
            return !scenario->stages[child].once;
        }
    }
    return false;
}

/* Without the file's folder, as in the checker's report. */
static lg_site site_at(const Run *run, const char *label, int line)
{
    const char *slash = strrchr(run->scenario->file, '/');
    return (lg_site){label, slash != NULL ? slash + 1 : run->scenario->file, line};
}

static lg_site *request_sites(const Run *run)
{
    const Scenario *scenario = run->scenario;
    lg_site *sites = g_new(lg_site, scenario->load_count);
    for (int i = 0; i < scenario->load_count; i++) {
        const struct load *load = &scenario->loads[i];
        sites[i] = site_at(run, scenario->stages[load->stage].name, load->line);
    }
    return sites;
}

static bool prepare_steps(Run *run, const struct stage *stage, struct step_state *states,
                          GError **error)
{
    for (int i = 0; i < stage->step_count; i++) {
        const struct step *step = &stage->steps[i];
        states[i].site = site_at(run, verb_name(step->verb), step->line);
        if (step->stage != SCENARIO_NONE) {
            states[i].child = site_at(run, run->scenario->stages[step->stage].name, step->line);
        }
        states[i].is_awaited = step_submits(step) && is_awaited(run->scenario, stage, i);
        if (!step_probes(step)) {
            continue;
        }
        states[i].url = probes_add(run->probes, step->text, error);
        if (states[i].url == NULL) {
            g_prefix_error(error, "%s:%d: ", run->scenario->file, step->line);
            return false;
        }
    }
    return true;
}

static bool prepare_stages(Run *run, GError **error)
{
    const Scenario *scenario = run->scenario;
    for (int i = 0; i < scenario->stage_count; i++) {
        const struct stage *stage = &scenario->stages[i];
        struct stage_state *state = &run->stages[i];
        *state = (struct stage_state){
            .steps = g_new0(struct step_state, stage->step_count),
            .once_lock = PTHREAD_MUTEX_INITIALIZER,
        };
        if (stage->pool != SCENARIO_NONE) {
            const struct pool_spec *spec = &scenario->pools[stage->pool].spec;
            state->pool = run->pools[stage->pool];
            state->may_reject = spec->when_full == LG_WHEN_FULL_ABORT;
            state->may_hold_submitter =
                spec->queue != LG_UNLIMITED && (spec->when_full == LG_WHEN_FULL_BLOCK ||
                                                spec->when_full == LG_WHEN_FULL_CALLER_RUNS);
        }
        if (!prepare_steps(run, stage, state->steps, error)) {
            return false;
        }
    }
    return true;
}

static bool create_steering(Run *run, GError **error)
{
    if (run->options.schedule == NULL) {
        return true;
    }
    run->steering = steering_create(run, run->options.schedule);
    return created(lg_clock_create(&run->clock), "a clock", error);
}

struct run_options run_options_default(void)
{
    return (struct run_options){.seed = 1, .speed = 1, .on_deadlock = LG_ON_DEADLOCK_REPORT};
}

Run *run_create(const Scenario *scenario, const struct run_options *options, GError **error)
{
    g_autoptr(Run) run = g_new(Run, 1);
    *run = (Run){
        .scenario = scenario,
        .options = *options,
        .pools = g_new0(lg_pool *, scenario->pool_count + 1),
        .permits = g_new0(lg_permits *, scenario->permit_count),
        .stages = g_new0(struct stage_state, scenario->stage_count),
        .pool_slots = g_hash_table_new(NULL, NULL),
        .computing = g_new0(atomic_int, scenario->replicas + 1),
        .probes = probes_create(options),
        .timed_off_thread = g_new0(_Atomic int64_t, scenario->pool_count + 1),
    };
    run->request_sites = request_sites(run);
    ledger_init(&run->ledger, scenario, options->listener);
    run->outer_handler = lg_events_set_handler((lg_event_handler){run_hear_detector, run});

    run->arrivals = arrivals_create(run, error);
    bool is_ready = run->arrivals != NULL && create_steering(run, error) &&
                    create_pools(run, error) && create_permits(run, error) &&
                    prepare_stages(run, error) && create_own_threads(run, error) &&
                    created(lg_promise_create(NULL, &run->start_gate), "a promise", error);
    return is_ready ? g_steal_pointer(&run) : NULL;
}

/* A task may submit to any pool, so none is freed until all have terminated. */
static void destroy_pools(Run *run)
{
    for (int i = 0; i < run->pool_count; i++) {
        lg_pool_shutdown_now(run->pools[i], NULL, NULL);
    }
    for (int i = 0; i < run->pool_count; i++) {
        lg_pool_shutdown(run->pools[i], LG_FOREVER);
    }
    for (int i = 0; i < run->pool_count; i++) {
        lg_pool_destroy(run->pools[i]);
    }
    g_hash_table_unref(run->pool_slots);
    g_free(run->pools);
}

static void destroy_stages(Run *run)
{
    for (int i = 0; i < run->scenario->stage_count; i++) {
        struct stage_state *state = &run->stages[i];
        for (int j = 0; state->steps != NULL && j < run->scenario->stages[i].step_count; j++) {
            probe_url_release(state->steps[j].url);
        }
        lg_future_release(state->once);
        g_free(state->steps);
    }
    g_free(run->stages);
}

void run_destroy(Run *run)
{
    run->ledger.is_stopping = true;
    destroy_pools(run);
    lg_events_set_handler(run->outer_handler);
    g_clear_pointer(&run->arrivals, arrivals_destroy);
    g_clear_pointer(&run->steering, steering_destroy);
    g_clear_pointer(&run->clock, lg_clock_destroy);
    probes_destroy(run->probes);
    for (int i = 0; i < run->scenario->permit_count; i++) {
        lg_permits_destroy(run->permits[i]);
    }
    destroy_stages(run);
    lg_future_release(run->start_gate);
    ledger_clear(&run->ledger);
    g_free(run->permits);
    g_free(run->timed_off_thread);
    g_free(run->computing);
    g_free(run->request_sites);
    g_free(run);
}
