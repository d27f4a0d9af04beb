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
    return trial_offer(advisor, &(struct changes){{{kind, subject, .name = name}}, 1});
}

/* Offers the safe size nearest to `frozen`, on the way to the size of `far`. */
static void offer_size(const struct advisor *advisor, struct change far, int64_t frozen)
{
    struct changes changes = {{far}, 1};
    if (far.size == frozen || !trial_proves_safe(advisor, &changes)) {
        return;
    }
    trial_tighten(advisor, &changes, 0, frozen);
    /* A cap that is only as high as the proofs reach can be far too low to be good advice. */
    bool is_timid = !changes.of[0].is_tight && changes.of[0].size < frozen / 2;
    if (!is_timid || advisor->fixes->len == 0) {
        trial_offer(advisor, &changes);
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

static void change_permit(const struct advisor *advisor, int index)
{
    const struct scenario_permit *permit = &advisor->scenario->permits[index];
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
    for (int i = 0; i < SCENARIO_MAX_POOLS; i++) {
        if (suspects.is_short_pool[i]) {
            change_pool(advisor, i);
        }
    }
    for (int i = 0; i < SCENARIO_MAX_PERMITS; i++) {
        if (suspects.is_short_permit[i]) {
            change_permit(advisor, i);
        }
    }
}

/* Returns whether there was time to try everything. */
static bool try_all(const struct advisor *advisor, const Model *frozen, int grants)
{
    Checker *checker = advisor->checker;
    checker_grant_spare_time(checker, grants);
    change_design(advisor, frozen);
    /* A cap on requests hides faults without mending them, so it does not count as having found a
     * fix. */
    bool needs_several = advisor->fixes->len == 0;
    cap_requests(advisor, frozen);
    if (needs_several && checker_has_spare_time(checker)) {
        checker_grant_spare_time(checker, grants);
        combine_changes(advisor, frozen);
    }
    return checker_has_spare_time(checker);
}

void fixes_find(Checker *checker, Review *review)
{
    const struct advisor advisor = {checker, review->scenario, review->fixes};
    review->fixes_cut_short = !try_all(&advisor, review->frozen, 1);
    /* A freeze with no fix at all is worth a wait, where the timeout leaves room for one. */
    if (review->fixes_cut_short && review->fixes->len == 0 &&
        checker_can_spare(checker, PATIENT_GRANTS)) {
        review->fixes_cut_short = !try_all(&advisor, review->frozen, PATIENT_GRANTS);
    }
}
