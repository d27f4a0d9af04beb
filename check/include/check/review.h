/* A check with all that a person needs to act on it: the cause, the story and the fixes. */
#pragma once

#include "check/check.h"

#include <lifeguard/deadlock.h>

enum fix_kind {
    FIX_OWN_POOL,
    FIX_INLINE,
    FIX_INLINE_OUTER,  /* the stage that holds the threads, and not the one that needs them */
    FIX_RELEASE,       /* what it leaks */
    FIX_RELEASE_FIRST, /* a permit, before a step that waits */
    FIX_GATHER,        /* several permits, under a lock */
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
    int64_t size;     /* THREADS, PERMITS, AT_ONCE; for RELEASE_FIRST, how many */
    bool is_tight;    /* one less, or for AT_ONCE one more, can freeze */
    int step;         /* RELEASE_FIRST: of the stage `subject` */
    int permit;       /* RELEASE_FIRST */
};

#define FIX_MAX_CHANGES 8

/* More than one only for a design with separate faults. */
struct changes {
    struct change of[FIX_MAX_CHANGES];
    int count;
};

/* What a `safe` can lean on, and its reader may not expect. */
enum reliance_kind {
    RELIES_ON_TURNING_AWAY, /* a full pool rejects or drops tasks */
    RELIES_ON_CORE_SIZE,    /* a pool never grows, because its queue never fills */
};

#define RELIANCE_KINDS 2

struct reliance {
    bool holds;
    bool at_stated_load;      /* or else only the claim about greater loads leans on it */
    int64_t requests;         /* that were seen to stall or freeze the design without it */
    char pool[LG_NAME_BYTES]; /* empty if it takes several pools */
};

/* Where a schedule takes one freedom. */
struct freedom_use {
    enum freedom freedom;
    int pool;                  /* or SCENARIO_NONE */
    const struct stage *stage; /* these two are NULL for a freedom of a pool */
    const struct step *step;
};

/* Changes that have been checked to make the design safe at its stated load. */
struct fix {
    struct changes changes;
    GStrv settings;      /* as scenario_with and --set take them */
    CheckResult *result; /* of the changed design */
    struct reliance reliances[RELIANCE_KINDS];
};

typedef struct {
    const Scenario *scenario; /* must outlive the review */
    CheckResult *result;
    int64_t elapsed_ns;
    struct reliance reliances[RELIANCE_KINDS]; /* of a `safe` */

    /* The rest is for a deadlock or a stall only. */
    Model *frozen;
    lg_deadlock report;
    lg_cause cause;
    const struct stage *fault_stage;
    const struct step *fault; /* the step to look at first */
    GArray *freedoms;         /* of struct freedom_use; empty if our own pool can freeze so */
    GStrv story;              /* sentences, with like steps folded */
    GArray *fixes;            /* of struct fix, the best first */
    bool fixes_cut_short;     /* not all were tried */
} Review;

/* `options` may be NULL. With `verdict_only`, it seeks no fixes and no reliances. */
Review *review_scenario(const Scenario *scenario, const struct check_options *options);

void review_destroy(Review *review);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Review, review_destroy)

/* Whether the verdict is known, and is not the one that the scenario expects. */
bool review_is_finding(const Review *review);
