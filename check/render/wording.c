/* The sentences that every form of a review shares. Each claims only what was proved. */
#include "check/render.h"

#include "base/words.h"

#include <inttypes.h>

static bool has_cap(const Scenario *scenario)
{
    for (int i = 0; i < scenario->written_loads; i++) {
        if (scenario->loads[i].at_once != LG_UNLIMITED) {
            return true;
        }
    }
    return false;
}

static bool has_bounded_queue(const Scenario *scenario)
{
    for (int i = 0; i < scenario->pool_count; i++) {
        if (scenario->pools[i].spec.queue != LG_UNLIMITED) {
            return true;
        }
    }
    return false;
}

/* `claim` is "Safe" or "No deadlock". */
static void append_bound(GString *out, const Scenario *scenario, const char *claim,
                         const struct threshold *threshold, bool any_load, bool at_once)
{
    int64_t margin = threshold->at_least - 1;
    if (any_load) {
        g_string_append_printf(out, "%s at any load%s", claim,
                               has_cap(scenario) ? " within at_once" : "");
    } else if (threshold->at_least == CHECK_NEVER) {
        g_string_append_printf(out, "%s at the stated load", claim);
    } else if (margin > 0) {
        g_string_append_printf(out, "%s up to %" PRId64 " request%s%s", claim, margin,
                               plural(margin), at_once ? " at once" : "");
    }
}

/* `effect` is "freeze" or "stall". */
static void append_threshold(GString *out, const struct threshold *threshold, const char *effect)
{
    int64_t shown = threshold->at_most;
    if (shown == CHECK_NEVER) {
        g_string_append(out, threshold->at_least == CHECK_NEVER ? "."
                             : out->len > 0                     ? "; more is undecided."
                                                                : "Even one request is undecided.");
    } else if (threshold->at_least < shown) {
        g_string_append_printf(out, "%s least that can %s it is from %" PRId64 " to %" PRId64 "%s.",
                               out->len > 0 ? "; the" : "The", effect, threshold->at_least, shown,
                               out->len > 0 ? "" : " requests");
    } else if (out->len > 0) {
        g_string_append_printf(out, "; %" PRId64 " can %s it.", shown, effect);
    } else {
        g_string_append_printf(out, "One request can %s it.", effect);
    }
}

static bool same_threshold(const struct threshold *a, const struct threshold *b)
{
    return a->at_least == b->at_least && a->at_most == b->at_most;
}

char *margin_text(const Scenario *scenario, const CheckResult *result)
{
    g_autoptr(GString) stall = g_string_new(NULL);
    g_autoptr(GString) deadlock = g_string_new(NULL);
    bool only_deadlock = same_threshold(&result->stall, &result->deadlock);
    bool is_safe_always = result->any_load && result->verdict == VERDICT_SAFE;
    /* Stalls are not looked into once there is a deadlock. */
    if (only_deadlock || result->verdict != VERDICT_DEADLOCK) {
        append_bound(stall, scenario, "Safe", &result->stall, is_safe_always,
                     result->margin_is_at_once);
        append_threshold(stall, &result->stall, only_deadlock ? "freeze" : "stall");
    }
    if (!only_deadlock) {
        append_bound(deadlock, scenario, "No deadlock", &result->deadlock, result->any_load, false);
        append_threshold(deadlock, &result->deadlock, "freeze");
    }
    if (scenario->written_loads > 1 && result->worse_at != CHECK_NEVER) {
        g_string_append_printf(
            deadlock->len > 0 ? deadlock : stall,
            " With more in some load, %" PRId64 " requests in all can %s it.", result->worse_at,
            only_deadlock || result->verdict == VERDICT_STALL ? "freeze" : "stall");
    }
    return g_strstrip(g_strjoin(" ", stall->str, deadlock->str, NULL));
}

static const char *proof_text(enum proof proof)
{
    switch (proof) {
    case PROOF_NO_CYCLE:
        return "Proved: no thread or permit is held by a task that waits, however indirectly, for "
               "another of its kind.";
    case PROOF_COUNTING:
        return "Proved by counting: there are not enough tasks to block every thread, or to take "
               "every permit, that the others need.";
    case PROOF_SEARCH:
    case PROOF_NONE:
        break;
    }
    return "Proved by trying every schedule.";
}

char *reason_text(const Review *review)
{
    const Scenario *scenario = review->scenario;
    if (review->result->verdict == VERDICT_SAFE) {
        return g_strdup(proof_text(review->result->stall.proof));
    }
    if (review->result->interrupted) {
        return g_strdup("A signal stopped it with neither a proof nor a schedule that freezes.");
    }
    if (review->result->verdict == VERDICT_UNKNOWN) {
        return g_strdup_printf("The %s ran out with neither a proof nor a schedule that freezes. "
                               "Raise %s, or check the same design with smaller numbers.",
                               review->result->out_of_memory ? "memory" : "time",
                               review->result->out_of_memory ? "--memory" : "--timeout");
    }
    const struct step *step = review->fault;
    g_autofree char *place = step->at != NULL ? g_strdup_printf("%s:%d", step->at, step->at_line)
                             : step->line > 0 ? g_strdup_printf("%s:%d", scenario->file, step->line)
                                              : g_strdup("--set");
    return g_strdup_printf("%s: %s, at '%s: %s' in %s.", place, lg_cause_text(review->cause),
                           verb_name(step->verb), step_object(scenario, step),
                           review->fault_stage->name);
}

static char *release_text(const Scenario *scenario, const struct change *change)
{
    const struct step *step = &scenario->stages[change->subject].steps[change->step];
    const char *object = step_object(scenario, step);
    return g_strdup_printf("In %s, release %s before '%s%s%s', if the work can do without it",
                           change->name, scenario->permits[change->permit].lineage.key,
                           verb_name(step->verb), object != NULL ? ": " : "",
                           object != NULL ? object : "");
}

static char *change_text(const Scenario *scenario, const struct change *change)
{
    switch (change->kind) {
    case FIX_OWN_POOL:
        return g_strdup_printf("Give %s a pool of its own%s",
                               change->name != NULL ? change->name : "each stage",
                               has_bounded_queue(scenario) ? ", with no bound on its queue" : "");
    case FIX_INLINE:
        return g_strdup_printf("Call %s inline instead of waiting for it", change->name);
    case FIX_RELEASE:
        return g_strdup("Release the permit on every path");
    case FIX_INLINE_OUTER:
        return g_strdup_printf(
            "Run %s on its caller's thread, so that only the work that it starts needs the pool",
            change->name);
    case FIX_RELEASE_FIRST:
        return release_text(scenario, change);
    case FIX_GATHER:
        return g_strdup_printf("Let one task at a time gather its %s permits, under a lock",
                               change->name);
    case FIX_UNPIN:
        return g_strdup("Wait without pinning the carrier");
    case FIX_REJECT:
        return g_strdup_printf("Let %s reject tasks when it is full, which fails some requests",
                               change->name);
    case FIX_THREADS:
        return g_strdup_printf("Give %s %" PRId64 " threads", change->name, change->size);
    case FIX_PERMITS:
        return g_strdup_printf("Raise %s to %" PRId64 " permits", change->name, change->size);
    case FIX_AT_ONCE:
        break;
    }
    return g_strdup_printf("Admit at most %" PRId64 " request%s at once%s", change->size,
                           plural(change->size),
                           scenario->written_loads > 1 ? " to each load" : "");
}

static void append_changes(GString *out, const Scenario *scenario, const struct changes *changes)
{
    for (int i = 0; i < changes->count; i++) {
        const struct change *change = &changes->of[i];
        g_autofree char *text = change_text(scenario, change);
        if (changes->count > 1) {
            text[0] = g_ascii_tolower(text[0]);
            g_string_append(out, i == 0 ? "Make these changes together: " : "; ");
        }
        g_string_append(out, text);
        if (change->is_tight) {
            g_string_append_printf(out, " (%" PRId64 " will not do)",
                                   change->size + (change->kind == FIX_AT_ONCE ? 1 : -1));
        }
    }
}

char *fix_text(const Scenario *scenario, const struct fix *fix)
{
    GString *out = g_string_new(NULL);
    append_changes(out, scenario, &fix->changes);
    bool is_cap = fix->changes.of[0].kind == FIX_AT_ONCE;
    const CheckResult *result = fix->result;
    if (result->any_load) {
        g_string_append_printf(out, ". Safe at any load%s.",
                               has_cap(scenario) && !is_cap ? " within at_once" : "");
    } else if (result->worse_at != CHECK_NEVER) {
        g_string_append_printf(out, ". This only moves the threshold, to %s%" PRId64 " requests.",
                               result->stall.at_least == result->worse_at ? "" : "at most ",
                               result->worse_at);
    } else {
        g_string_append(out, ". Safe at the stated load, but this may only move the threshold.");
    }
    g_auto(GStrv) reliances = reliance_texts(fix->reliances);
    for (size_t i = 0; reliances[i] != NULL; i++) {
        g_string_append_printf(out, " %s", reliances[i]);
    }
    return g_string_free(out, FALSE);
}
