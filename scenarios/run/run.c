/* Drives a run, and decides when it is over and how it ended. */
#include "arrivals.h"
#include "runner.h"
#include "steer/steering.h"

/* How often to move a manual clock, and to look for rest while only some waits are frozen. */
#define POLL_NS LG_MS(1)

/* How long a certain deadlock waits for the rest to stop, so that one report can tell it all. */
#define PATIENCE_NS LG_MS(250)

void run_hear_detector(const lg_event *event, void *context)
{
    Run *run = context;
    if (event->kind != LG_EVENT_DEADLOCK && event->kind != LG_EVENT_STALL) {
        return;
    }
    if (event->deadlock->remedy == LG_REMEDY_NONE) {
        /* Tasks that still run may yet free the stuck ones, so the driving thread decides whether
         * the run is over. */
        run->ledger.closed_set_ns = ledger_now(&run->ledger);
        ledger_wake(&run->ledger);
        return;
    }
    enum run_event_kind kind = event->kind == LG_EVENT_STALL ? RUN_EVENT_STALL : RUN_EVENT_DEADLOCK;
    ledger_record(&run->ledger, (struct run_event){.kind = kind, .report = event->deadlock}, 0);
}

int run_present_pool(const Run *run)
{
    lg_pool *pool = NULL;
    lg_thread_number(&pool);
    lg_pool **slot = g_hash_table_lookup(run->pool_slots, pool);
    return slot != NULL ? (int)(slot - run->pools) : SCENARIO_NONE;
}

/* Whether every thread was idle or waiting at one instant during the call.
 *
 * Pools are looked at one after another, so a thread can be woken just after its pool was. But it
 * then adds to `activity` before it rests again, and the second round sees one or the other. */
static bool is_at_rest(Run *run, int64_t patience_ns)
{
    uint64_t activity = run->ledger.activity;
    for (int i = 0; i < 2 * run->pool_count; i++) {
        if (lg_pool_settle(run->pools[i % run->pool_count], patience_ns) != LG_OK) {
            return false;
        }
    }
    return activity == run->ledger.activity;
}

static bool time_can_move_a_task(const Run *run)
{
    for (int i = 0; i < run->pool_count; i++) {
        lg_pool_stats stats;
        lg_pool_get_stats(run->pools[i], &stats);
        if (stats.delayed > 0 ||
            (run->timed_off_thread[i] > 0 && stats.waiting < stats.sizes.threads)) {
            return true;
        }
    }
    return run->timed_on_thread > 0;
}

/* A thread counts as waiting just before it tells the observer, and the report must come last. */
static bool every_wait_is_told(const Run *run)
{
    int64_t waits = 0;
    for (int i = 0; i < run->pool_count; i++) {
        lg_pool_stats stats;
        lg_pool_get_stats(run->pools[i], &stats);
        waits += stats.waiting + (int64_t)stats.suspended;
    }
    return run->waits_told >= waits;
}

static bool nothing_can_move(Run *run)
{
    uint64_t activity = run->ledger.activity;
    return !time_can_move_a_task(run) && is_at_rest(run, 0) && activity == run->ledger.activity;
}

void run_settle(Run *run)
{
    while (!is_at_rest(run, LG_FOREVER)) {
    }
}

static void begin(Run *run)
{
    run->has_begun = true;
    run->ledger.start_ns = lg_clock_now(NULL);
    if (run->steering != NULL) {
        arrivals_stop(run->arrivals);
    } else {
        arrivals_send_bursts(run->arrivals);
    }
    if (run->own_threads != NULL) {
        /* Some of the burst may still be on its way, from threads of its own. */
        lg_pool_settle(run->own_threads, LG_FOREVER);
    }
    lg_promise_complete(run->start_gate, lg_value(NULL));
}

static void tell(Run *run, const lg_deadlock *report)
{
    run->told_set_ns = run->ledger.closed_set_ns;
    ledger_record(&run->ledger, (struct run_event){.kind = RUN_EVENT_DEADLOCK, .report = report},
                  0);
}

static bool is_beyond_help(const lg_deadlock *report)
{
    for (size_t i = 0; i < report->resource_count; i++) {
        if (report->resources[i].more_work_could_free) {
            return false;
        }
    }
    return report->resource_count < LG_DEADLOCK_RESOURCES; /* or some may have been left out */
}

/* For a deadlock in one part of a design whose other parts still move. */
static void tell_if_certain(Run *run)
{
    g_autofree lg_deadlock *report = g_new0(lg_deadlock, 1);
    if (run->told_set_ns == 0 && lg_deadlock_find(report) && is_beyond_help(report)) {
        tell(run, report);
    }
}

static void tell_freeze(Run *run)
{
    g_autofree lg_deadlock *report = g_new0(lg_deadlock, 1);
    if (lg_deadlock_find(report)) {
        run->is_over = run->is_frozen = true;
        if (run->told_set_ns != run->ledger.closed_set_ns) {
            tell(run, report);
        }
    }
}

/* Returns whether any wait is frozen. */
static bool watch_frozen_waits(Run *run)
{
    if (run->ledger.closed_set_ns == 0 || !lg_deadlock_find(NULL)) {
        return false;
    }
    if (nothing_can_move(run) && every_wait_is_told(run)) {
        tell_freeze(run);
    } else if (ledger_now(&run->ledger) - run->ledger.closed_set_ns > PATIENCE_NS) {
        tell_if_certain(run);
    }
    return true;
}

/* Does what there is to do now. Returns when to look again, unless something happens first. */
static int64_t take_turn(Run *run)
{
    if (run->ledger.is_stopping) {
        run->is_over = true;
        return 0;
    }
    if (run->steering != NULL && steering_play(run->steering)) {
        return 0;
    }
    if (watch_frozen_waits(run)) {
        /* A further arrival never counts as a way out, so the load pauses. */
        return ledger_now(&run->ledger) + POLL_NS;
    }
    int64_t next_ns = arrivals_send_due(run->arrivals);
    if (arrivals_are_over(run->arrivals) && run->ledger.unfinished == 0) {
        /* The last tasks have yet to give their threads back. */
        run_settle(run);
        run->is_over = true;
    }
    return run->steering != NULL ? ledger_now(&run->ledger) + POLL_NS : next_ns;
}

bool run_advance(Run *run, int64_t duration_ns)
{
    if (!run->has_begun) {
        begin(run);
    }
    int64_t end_ns = ledger_now(&run->ledger) + MIN(duration_ns, LG_FOREVER / 2);
    while (!run->is_over) {
        int64_t next_ns = take_turn(run);
        if (run->is_over || ledger_now(&run->ledger) >= end_ns) {
            break;
        }
        ledger_wait(&run->ledger, MIN(next_ns, end_ns));
    }
    return run->is_over;
}

bool run_has_thawed(Run *run)
{
    if (!run->is_frozen || lg_deadlock_find(NULL)) {
        return false;
    }
    run->is_over = run->is_frozen = false;
    return true;
}

void run_stop_load(Run *run)
{
    arrivals_stop(run->arrivals);
}

static enum verdict verdict_of(const Run *run, const struct run_totals *totals)
{
    if (run->told_set_ns != 0 || totals->deadlocks > 0) {
        return VERDICT_DEADLOCK;
    }
    if (totals->stalls > 0) {
        return VERDICT_STALL;
    }
    return run->is_over ? VERDICT_SAFE : VERDICT_UNKNOWN;
}

RunResult *run_conclude(Run *run, GError **error)
{
    const Scenario *scenario = run->scenario;
    if (!run->is_over) {
        tell_if_certain(run);
        ledger_close(&run->ledger);
    }
    g_autoptr(RunResult) result = g_new(RunResult, 1);
    *result = (RunResult){
        .scenario = scenario,
        .frozen = run->is_frozen,
        .interrupted = !run->is_over,
        .seed = run->options.seed,
        .unsent = arrivals_unsent(run->arrivals),
        .pools = g_new(lg_pool_stats, scenario->pool_count),
        .permits = g_new(lg_permits_stats, scenario->permit_count),
    };
    for (int i = 0; i < scenario->pool_count; i++) {
        lg_pool_get_stats(run->pools[i], &result->pools[i]);
    }
    for (int i = 0; i < scenario->permit_count; i++) {
        lg_permits_get_stats(run->permits[i], &result->permits[i]);
    }
    if (!ledger_read(&run->ledger, result, error)) {
        return NULL;
    }
    result->verdict = verdict_of(run, &result->totals);
    if (result->frozen) {
        result->elapsed_ns = MAX(result->elapsed_ns, run->ledger.closed_set_ns);
    } else if (!run->is_over) {
        result->elapsed_ns = ledger_now(&run->ledger);
    }
    return g_steal_pointer(&result);
}
