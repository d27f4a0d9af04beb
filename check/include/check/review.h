/* A check with all that a person needs to act on it: the cause, the story and the fixes. */
#pragma once

#include "check/check.h"

#include <lifeguard/deadlock.h>

enum fix_kind {
    FIX_OWN_POOL,
    FIX_INLINE,
    FIX_RELEASE, /* what it leaks */
    FIX_UNPIN,
    FIX_REJECT, /* where the full pool drops, blocks or runs on the caller */
    FIX_THREADS,
    FIX_PERMITS,
    FIX_AT_ONCE,
};

struct change {
    enum fix_kind kind;
    int subject;      /* the index of the stage, pool or permit; SCENARIO_NONE for all of them */
    const char *name; /* its name in the file, or NULL */
    int64_t size;     /* THREADS, PERMITS, AT_ONCE */
    bool is_tight;    /* one less, or for AT_ONCE one more, can freeze */
};

#define FIX_MAX_CHANGES 8

/* More than one only for a design with separate faults. */
struct changes {
    struct change of[FIX_MAX_CHANGES];
    int count;
};

/* Changes that have been checked to make the design safe at its stated load. */
struct fix {
    struct changes changes;
    GStrv settings;      /* as scenario_with and --set take them */
    CheckResult *result; /* of the changed design */
};

typedef struct {
    const Scenario *scenario; /* must outlive the review */
    CheckResult *result;
    int64_t elapsed_ns;

    /* The rest is for a deadlock or a stall only. */
    Model *frozen;
    lg_deadlock report;
    lg_cause cause;
    const struct stage *fault_stage;
    const struct step *fault; /* the step to look at first */
    GStrv story;              /* sentences, with like steps folded */
    GArray *fixes;            /* of struct fix, those that hold at any load first */
    bool fixes_cut_short;     /* not all were tried */
} Review;

/* `options` may be NULL. With `verdict_only`, it seeks no fixes. */
Review *review_scenario(const Scenario *scenario, const struct check_options *options);

void review_destroy(Review *review);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Review, review_destroy)

/* Whether the verdict is known, and is not the one that the scenario expects. */
bool review_is_finding(const Review *review);
