/* Decides how often to look and how hard: once for a healthy JVM, a few times at once for a proof,
 * and again after a second for anything that only seems stuck. */
#include "analysis/analysis.h"
#include "attach.h"
#include "reading.h"
#include "session.h"

#define PATIENCE_NS LG_SECONDS(1)
#define MAX_ROUNDS 3

static bool is_wholly_stuck(const Reading *reading, const struct executor *pool)
{
    for (unsigned i = 0; i < pool->workers->len; i++) {
        if (reading_thread(reading, pool->workers->pdata[i])->thread->outlook < OUTLOOK_STALLED) {
            return false;
        }
    }
    return pool->workers->len > 0 && !pool->adds_thread;
}

/* What the rest of a queue holds may be an awaited task that was not found. If its pool can move,
 * it may also be a task that ends a wait which seems stuck. */
static bool needs_longer_reach(const Reading *reading)
{
    bool has_unfound = false;
    bool has_stuck = false;
    for (unsigned i = 0; i < reading->look->threads->len; i++) {
        const struct seen_thread *seen = &reading->threads[i];
        const struct thread *thread = seen->thread;
        has_stuck |= thread->outlook >= OUTLOOK_STALLED;
        has_unfound |= thread->outlook >= OUTLOOK_IN_DOUBT && !thread->is_wait_followed &&
                       (thread->activity == JVM_ON_FUTURE ||
                        (thread->activity == JVM_ON_LATCH && seen->raw->executor != NULL));
    }
    const GPtrArray *const lists[] = {reading->executors, reading->other_executors};
    for (size_t k = 0; k < G_N_ELEMENTS(lists); k++) {
        for (unsigned i = 0; i < lists[k]->len; i++) {
            const struct executor *pool = lists[k]->pdata[i];
            if (pool->is_cut && (has_unfound || pool->counts_by_listing ||
                                 (has_stuck && !is_wholly_stuck(reading, pool)))) {
                return true;
            }
        }
    }
    return false;
}

static Reading *read_jvm(LiveJvm *jvm, unsigned extras, const Look *earlier,
                         const struct dump *monitors, GError **error)
{
    g_autofree char *source = g_strdup_printf("JVM %d", session_process(jvm)->pid);
    for (;;) {
        Look *look = session_look(jvm, LOOK_DEEP | extras, earlier, error);
        if (look == NULL) {
            return NULL;
        }
        if (earlier != NULL) {
            polling_follow(look, earlier);
        }
        Reading *reading = reading_create(look, monitors, source);
        if (!needs_longer_reach(reading) || !session_reach_further(jvm)) {
            look->is_partial |= needs_longer_reach(reading);
            return reading;
        }
        reading_free(reading);
    }
}

static bool was_stuck(const Reading *before, const struct seen_thread *seen)
{
    const struct seen_thread *twin =
        reading_thread(before, look_thread(before->look, seen->raw->id));
    return twin != NULL && twin->thread->outlook >= OUTLOOK_STALLED &&
           twin->thread->is_wait_followed;
}

/* One reading is not of one instant, so a proof takes a second in which the same threads are
 * stuck. Any other is told that it moves, which frees all that wait for it. */
static Reading *confirm(LiveJvm *jvm, const Reading *before, const struct dump *monitors,
                        GError **error)
{
    Reading *reading = read_jvm(jvm, 0, before->look, monitors, error);
    for (unsigned i = 0; reading != NULL && i < reading->look->threads->len; i++) {
        reading->threads[i].is_new = !was_stuck(before, &reading->threads[i]);
    }
    if (reading != NULL) {
        outlooks_find(reading);
        evidence_note(reading);
    }
    return reading;
}

/* A thread that waits for a class seems to run, so the sign is an initializer that stands still. */
static bool may_be_on_monitor(const struct seen_thread *seen)
{
    return seen->thread->state == THREAD_BLOCKED || thread_has_frame(seen->raw, ".<clinit>(");
}

static bool runs_step(const struct seen_thread *seen)
{
    for (unsigned i = 0; seen->raw->frames != NULL && i < seen->raw->frames->len; i++) {
        if (frame_runs_step(seen->raw->frames->pdata[i])) {
            return true;
        }
    }
    return false;
}

/* Whether the objects on the stacks could settle a wait that is in doubt. */
static bool may_need_locals(const struct seen_thread *seen)
{
    const struct thread *thread = seen->thread;
    const struct executor *pool = seen->raw->executor;
    if (thread->outlook != OUTLOOK_IN_DOUBT) {
        return false;
    }
    bool is_pool_unfound = pool == NULL && thread_has_frame(seen->raw, "Executor.runWorker(");
    bool holds_up_queue =
        pool != NULL && pool->sizes.queued != pool->delayed && !executor_has_idle_worker(pool);
    return thread->activity == JVM_ON_CONNECTION || is_pool_unfound || holds_up_queue ||
           runs_step(seen) || (thread->last_holder != NULL && !thread->is_wait_followed);
}

/* Whether they could give a suspicion, if no proof. */
static bool may_be_suspect(const struct seen_thread *seen)
{
    bool may_join_itself = !seen->thread->is_timed && !g_str_equal(seen->raw->name, "main") &&
                           seen->thread->outlook == OUTLOOK_IN_DOUBT &&
                           !thread_has_frame(seen->raw, "java.lang.Shutdown.") &&
                           thread_has_frame(seen->raw, "java.lang.Thread.join(");
    return may_join_itself || abandoned_may_be(seen);
}

static bool any_thread(const Reading *reading, bool (*test)(const struct seen_thread *),
                       int64_t still_since_ns)
{
    for (unsigned i = 0; i < reading->look->threads->len; i++) {
        if (reading->threads[i].raw->still_since_ns <= still_since_ns &&
            test(&reading->threads[i])) {
            return true;
        }
    }
    return false;
}

static struct dump *read_monitors(LiveJvm *jvm)
{
    g_autoptr(GString) text = attach_thread_dump(session_process(jvm), NULL);
    struct dump *dump = text != NULL ? dump_read_text(text->str, text->len) : NULL;
    if (dump != NULL) {
        activity_classify(dump);
        locks_link(dump);
    }
    return dump;
}

/* Some waits are worth a pause of the JVM only to a caller that reports suspicions. */
static Reading *inspect_thoroughly(LiveJvm *jvm, const Look *earlier, bool seeks_suspects,
                                   GError **error)
{
    g_autoptr(Reading) first = read_jvm(jvm, LOOK_STACKS, earlier, NULL, error);
    if (first == NULL) {
        return NULL;
    }
    const bool needs_monitors = any_thread(first, may_be_on_monitor, earlier->taken_ns);
    const bool needs_locals =
        any_thread(first, may_need_locals, earlier->taken_ns) ||
        (seeks_suspects && (polling_may_be_stuck(first, earlier) ||
                            any_thread(first, may_be_suspect, earlier->taken_ns)));
    if (!needs_monitors && !needs_locals) {
        return first->frozen > 0 ? confirm(jvm, first, NULL, error) : g_steal_pointer(&first);
    }
    struct dump *monitors = needs_monitors ? read_monitors(jvm) : NULL;
    g_autoptr(Reading) second =
        read_jvm(jvm, LOOK_STACKS | (needs_locals ? LOOK_LOCALS : 0), first->look, monitors, error);
    Reading *last = second == NULL || second->frozen == 0 ? g_steal_pointer(&second)
                                                          : confirm(jvm, second, monitors, error);
    if (last != NULL) {
        last->lacks_monitors = needs_monitors && monitors == NULL;
    }
    dump_destroy(monitors);
    return last;
}

Reading *inspect_for_proof(LiveJvm *jvm, const Look *earlier, GError **error)
{
    return inspect_thoroughly(jvm, earlier, false, error);
}

bool inspect_may_outgrow(const Reading *reading, const Look *earlier)
{
    for (unsigned i = 0; i < reading->look->threads->len; i++) {
        const struct seen_thread *seen = &reading->threads[i];
        const struct executor *pool = seen->wait.on_pool;
        if (seen->thread->outlook == OUTLOOK_FROZEN && pool != NULL && pool->could_grow &&
            (earlier == NULL ||
             object_number(look_object(earlier, pool->queue->id), "count") != pool->sizes.queued)) {
            return true;
        }
    }
    return false;
}

/* More work will fill the queue and add a thread, so the freeze is only a stall. */
static void withdraw_proof(Reading *reading)
{
    for (unsigned i = 0; i < reading->look->threads->len; i++) {
        reading->threads[i].is_new = true;
    }
    outlooks_find(reading);
    evidence_note(reading);
}

static struct jvm_diagnosis *diagnose(const Reading *latest, const Reading *earlier)
{
    const struct dump_pair dumps = {latest->dump, earlier != NULL ? earlier->dump : NULL};
    struct jvm_diagnosis *diagnosis = dump_diagnosis_create(&dumps, NULL);
    diagnosis->is_partial = latest->look->is_partial;
    diagnosis->lacks_monitors = latest->lacks_monitors;
    diagnosis->has_blind_polls = latest->has_blind_polls;
    if (latest->frozen > 0) {
        diagnosis->verdict = DUMP_DEADLOCK;
        diagnosis->report = report_create(latest);
        diagnosis->scenario = scenario_of_freeze(latest);
    }
    return diagnosis;
}

/* Waits that are a finding only if they last. */
static bool is_worth_patience(const struct seen_thread *seen)
{
    const struct thread *thread = seen->thread;
    const struct executor *pool = seen->raw->executor;
    bool is_busy_server = thread->serves_request && thread->activity == JVM_IN_IO && pool != NULL &&
                          !pool->adds_thread && !executor_has_idle_worker(pool);
    bool is_on_unowned = thread->activity == JVM_ON_PERMIT || thread->activity == JVM_ON_LOCK;
    return may_be_on_monitor(seen) || may_need_locals(seen) || is_busy_server ||
           may_be_suspect(seen) || thread->activity == JVM_CARRYING ||
           (is_on_unowned && thread->outlook != OUTLOOK_MOVES);
}

static bool has_new_finding(const struct jvm_diagnosis *diagnosis)
{
    for (unsigned i = 0; diagnosis->verdict == DUMP_SUSPECTED && i < diagnosis->pools->len; i++) {
        const struct jvm_pool *pool = &g_array_index(diagnosis->pools, struct jvm_pool, i);
        if (pool->state >= JVM_POOL_PARTLY_STUCK && pool->trend != JVM_TREND_NEW) {
            return false;
        }
    }
    return diagnosis->verdict == DUMP_SUSPECTED;
}

/* Waits that were new at every look have kept ending. */
static void dismiss(struct jvm_diagnosis *diagnosis)
{
    diagnosis->verdict = DUMP_CLEAR;
    for (unsigned i = 0; i < diagnosis->pools->len; i++) {
        struct jvm_pool *pool = &g_array_index(diagnosis->pools, struct jvm_pool, i);
        pool->state = pool->state >= JVM_POOL_PARTLY_STUCK ? JVM_POOL_WORKING : pool->state;
    }
}

static bool is_stalled(const struct seen_thread *seen)
{
    return seen->thread->outlook >= OUTLOOK_STALLED && !seen->thread->is_timed;
}

/* The last resort, since in a freeze with a cause of its own nothing can run either. */
static struct jvm_diagnosis *diagnose_standstill(Reading *latest, const Reading *earlier)
{
    standstill_strand(latest);
    outlooks_find(latest);
    evidence_note(latest);
    struct jvm_diagnosis *diagnosis = diagnose(latest, earlier);
    diagnosis->is_at_standstill = true;
    return diagnosis;
}

static struct jvm_diagnosis *look_until_sure(LiveJvm *jvm, Reading *first, GError **error)
{
    g_autoptr(Reading) earlier = first;
    for (int round = 1;; round++) {
        int64_t due_ns = earlier->look->taken_ns + PATIENCE_NS;
        g_usleep((gulong)MAX(due_ns / 1000 - g_get_monotonic_time(), 0));
        Reading *latest = inspect_thoroughly(jvm, earlier->look, true, error);
        if (latest == NULL) {
            return NULL;
        }
        if (inspect_may_outgrow(latest, earlier->look)) {
            withdraw_proof(latest);
        }
        struct jvm_diagnosis *diagnosis = diagnose(latest, earlier);
        enum search_result search = SEARCH_FOUND_NONE;
        if (diagnosis->verdict == DUMP_CLEAR && round < MAX_ROUNDS) {
            search = abandoned_search(jvm, latest, earlier->look->taken_ns);
        }
        diagnosis->has_unsearched_waits = search == SEARCH_GAVE_UP;
        if (diagnosis->verdict == DUMP_CLEAR && search != SEARCH_FOUND_SOME &&
            standstill_holds(latest, earlier->look->taken_ns)) {
            dump_diagnosis_free(diagnosis);
            diagnosis = diagnose_standstill(latest, earlier);
        }
        reading_free(earlier);
        earlier = latest;
        if (!has_new_finding(diagnosis) && search != SEARCH_FOUND_SOME) {
            return diagnosis;
        }
        if (round == MAX_ROUNDS) {
            dismiss(diagnosis);
            return diagnosis;
        }
        dump_diagnosis_free(diagnosis);
    }
}

static struct jvm_diagnosis *inspect(LiveJvm *jvm, GError **error)
{
    g_autoptr(Reading) first = read_jvm(jvm, LOOK_STACKS, NULL, NULL, error);
    if (first == NULL) {
        return NULL;
    }
    /* If monitors or stacks could show more, a quick proof might be of only part of the freeze. */
    if (any_thread(first, is_stalled, INT64_MAX) &&
        !any_thread(first, may_be_on_monitor, INT64_MAX) &&
        !any_thread(first, may_need_locals, INT64_MAX)) {
        g_autoptr(Reading) second = confirm(jvm, first, NULL, error);
        if (second != NULL && second->frozen > 0 && !inspect_may_outgrow(second, NULL)) {
            return diagnose(second, NULL);
        }
        Reading *again =
            second != NULL ? read_jvm(jvm, LOOK_STACKS, second->look, NULL, error) : NULL;
        return again != NULL ? look_until_sure(jvm, again, error) : NULL;
    }
    struct jvm_diagnosis *diagnosis = diagnose(first, NULL);
    if (diagnosis->verdict == DUMP_CLEAR && !any_thread(first, is_worth_patience, INT64_MAX) &&
        !polling_may_be_stuck(first, NULL) && !standstill_holds(first, INT64_MAX)) {
        return diagnosis;
    }
    dump_diagnosis_free(diagnosis);
    return look_until_sure(jvm, g_steal_pointer(&first), error);
}

DumpFindings *live_jvm_diagnose(LiveJvm *jvm, GError **error)
{
    struct jvm_diagnosis *diagnosis = inspect(jvm, error);
    if (diagnosis == NULL) {
        return NULL;
    }
    doubts_settle(diagnosis);
    DumpFindings *findings = g_new(DumpFindings, 1);
    *findings = (DumpFindings){g_ptr_array_new_with_free_func(dump_diagnosis_free), 1, 1,
                               diagnosis->threads};
    g_ptr_array_add(findings->jvms, diagnosis);
    return findings;
}
