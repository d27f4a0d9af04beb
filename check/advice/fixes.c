/* Finds changes that make a frozen design safe, among those that the frozen state suggests. */
#include "fixes.h"

#include "combine.h"
#include "proof/roles.h"
#include "suspects.h"

#define MAX_STAGES_TRIED 6
#define PATIENT_GRANTS 10

static void clear_fix(void *element)
{
    struct fix *fix = element;
    g_strfreev(fix->settings);
    check_result_destroy(fix->result);
}

GArray *fixes_create(void)
{
    GArray *fixes = g_array_new(FALSE, FALSE, sizeof(struct fix));
    g_array_set_clear_func(fixes, clear_fix);
    return fixes;
}

static bool offer(const struct advisor *advisor, enum fix_kind kind, int subject, const char *name)
{
    return trial_offer(advisor, &(struct changes){{{kind, subject, .name = name}}, 1}) != NULL;
}

/* Offers the safe size nearest to `frozen`, on the way to the size of `far`. It is sought with
 * `searcher`, and then checked as it stands. */
static const struct fix *offer_nearest(const struct advisor *advisor,
                                       const struct advisor *searcher, struct change far,
                                       int64_t frozen)
{
    struct changes changes = {{far}, 1};
    if (far.size == frozen || !trial_proves_safe(searcher, &changes)) {
        return NULL;
    }
    trial_tighten(searcher, &changes, 0, frozen);
    /* A cap that is only as high as the proofs reach can be far too low to be good advice. */
    bool is_timid = !changes.of[0].is_tight && changes.of[0].size < frozen / 2;
    changes.of[0].is_tight &= searcher == advisor;
    return !is_timid || advisor->fixes->len == 0 ? trial_offer(advisor, &changes) : NULL;
}

/* If the nearest size works only by failing requests, also offers the nearest that does not. */
static void offer_size(const struct advisor *advisor, struct change far, int64_t frozen)
{
    const struct fix *fix = offer_nearest(advisor, advisor, far, frozen);
    if (fix != NULL && fix->reliances[RELIES_ON_TURNING_AWAY].at_stated_load) {
        struct advisor accepting = *advisor;
        accepting.accepts_every_task = true;
        offer_nearest(advisor, &accepting, far, fix->changes.of[0].size);
    }
}

static void move_stages(const struct advisor *advisor, const struct suspects *suspects)
{
    bool has_own_pool_fix = false;
    int tried = 0;
    for (int s = 0; s < SCENARIO_MAX_STAGES && tried < MAX_STAGES_TRIED; s++) {
        if (!suspects->is_shut_out[s]) {
            continue;
        }
        tried++;
        const char *name = advisor->scenario->stages[s].lineage.key;
        has_own_pool_fix |= offer(advisor, FIX_OWN_POOL, s, name);
        if (suspects->is_awaited[s]) {
            offer(advisor, FIX_INLINE, s, name);
        }
    }
    if (tried > 0 && !has_own_pool_fix) {
        offer(advisor, FIX_OWN_POOL, SCENARIO_NONE, NULL);
    }
}

static void inline_outer_stages(const struct advisor *advisor, const struct suspects *suspects)
{
    int tried = 0;
    for (int s = 0; s < SCENARIO_MAX_STAGES && tried < MAX_STAGES_TRIED; s++) {
        /* For a stage that is itself awaited and shut out, this is the plain inline call. */
        if (suspects->holds_threads[s] && !(suspects->is_shut_out[s] && suspects->is_awaited[s])) {
            tried++;
            offer(advisor, FIX_INLINE_OUTER, s, advisor->scenario->stages[s].lineage.key);
        }
    }
}

static void release_before_waits(const struct advisor *advisor, const struct suspects *suspects)
{
    for (int i = 0; i < suspects->held_wait_count; i++) {
        const struct held_wait *wait = &suspects->held_waits[i];
        const struct change change = {FIX_RELEASE_FIRST,
                                      wait->stage,
                                      advisor->scenario->stages[wait->stage].lineage.key,
                                      wait->count,
                                      .step = wait->step,
                                      .permit = wait->permit};
        trial_offer(advisor, &(struct changes){{change}, 1});
    }
}

static void change_pool(const struct advisor *advisor, int index)
{
    const struct scenario_pool *pool = &advisor->scenario->pools[index];
    if (pool_can_fill(advisor->scenario, index) && pool->spec.when_full != LG_WHEN_FULL_ABORT) {
        offer(advisor, FIX_REJECT, index, pool->lineage.key);
    }
    offer_size(advisor,
               (struct change){FIX_THREADS, index, pool->lineage.key, .size = POOL_SPEC_MAX_SIZE},
               pool->spec.threads);
}

static void change_permit(const struct advisor *advisor, int index, bool is_gathered)
{
    const struct scenario_permit *permit = &advisor->scenario->permits[index];
    if (permit->is_lock) {
        return;
    }
    if (is_gathered) {
        offer(advisor, FIX_GATHER, index, permit->lineage.key);
    }
    offer_size(advisor,
               (struct change){FIX_PERMITS, index, permit->lineage.key, .size = POOL_SPEC_MAX_SIZE},
               permit->size);
}

static void cap_requests(const struct advisor *advisor, const Model *frozen)
{
    /* The schedule that froze had no more than this many of any one load. */
    int64_t most = 0;
    for (int i = 0; i < advisor->scenario->written_loads; i++) {
        most = MAX(most, MIN(frozen->loads[i].sent, advisor->scenario->loads[i].at_once));
    }
    offer_size(advisor, (struct change){FIX_AT_ONCE, SCENARIO_NONE, .size = 1}, most);
}

static void change_design(const struct advisor *advisor, const Model *frozen)
{
    const struct suspects suspects = suspects_find(frozen);
    offer(advisor, FIX_RELEASE, SCENARIO_NONE, NULL);
    offer(advisor, FIX_UNPIN, SCENARIO_NONE, NULL);
    move_stages(advisor, &suspects);
    inline_outer_stages(advisor, &suspects);
    release_before_waits(advisor, &suspects);
    for (int i = 0; i < SCENARIO_MAX_POOLS; i++) {
        if (suspects.is_short_pool[i]) {
            change_pool(advisor, i);
        }
    }
    for (int i = 0; i < SCENARIO_MAX_PERMITS; i++) {
        if (suspects.is_short_permit[i]) {
            change_permit(advisor, i, suspects.is_gathered[i]);
        }
    }
}

/* Returns whether the effort was enough to try everything. */
static bool try_all(const struct advisor *advisor, const Model *frozen, int grants)
{
    Checker *checker = advisor->checker;
    checker_grant_effort(checker, grants);
    change_design(advisor, frozen);
    /* A cap on requests hides faults without mending them, so it does not count as having found a
     * fix. */
    bool needs_several = advisor->fixes->len == 0;
    cap_requests(advisor, frozen);
    if (needs_several && checker_has_effort_left(checker)) {
        checker_grant_effort(checker, grants);
        combine_changes(advisor, frozen);
    }
    return checker_has_effort_left(checker);
}

void fixes_find(Checker *checker, Review *review)
{
    const struct advisor advisor = {checker, review->scenario, .fixes = review->fixes};
    review->fixes_cut_short = !try_all(&advisor, review->frozen, 1);
    /* A freeze with no fix at all is worth a wait, where the timeout leaves room for one. */
    if (review->fixes_cut_short && review->fixes->len == 0 && checker_is_patient(checker)) {
        review->fixes_cut_short = !try_all(&advisor, review->frozen, PATIENT_GRANTS);
    }
}
