/* One budget and one solver, for a check and for the further checks that its fixes need. */
#pragma once

#include "proof/linear.h"

typedef struct {
    struct check_options options;
    struct budget budget;
    Linear *linear;
    int64_t moves;
    int64_t granted_until;
} Checker;

Checker *checker_create(const struct check_options *options);
void checker_destroy(Checker *checker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Checker, checker_destroy)

/* In moves, for each tier in its last round. The first round has FIRST_EFFORT. */
#define FIRST_EFFORT INT64_C(16000)
#define MARGIN_EFFORT (32 * FIRST_EFFORT)

/* Adds to the effort spent. The solver counts its own. */
void checker_count_moves(Checker *checker, int64_t moves);

/* A known verdict is not kept waiting: the margin gets one grant of effort, from when it first
 * asks, the fixes another, and a fix of several changes a third. Effort is counted and not timed,
 * so every run on every machine gives the same answers. */
void checker_grant_effort(Checker *checker, int grants);
bool checker_has_effort_left(Checker *checker);

/* Whether the timeout is at least the default, which leaves time for further grants. */
bool checker_is_patient(const Checker *checker);

struct efforts {
    int64_t verdict;
    int64_t margin; /* 0 for none */
    int64_t enough; /* a margin proved to reach this many requests is left at that; 0 to go on */
};

CheckResult *checker_run(Checker *checker, const Scenario *whole, struct efforts efforts);

/* The same with all the effort that the options allow. */
CheckResult *checker_decide(Checker *checker, const Scenario *scenario);

/* Whether the cycle test or counting proves the scenario safe. Far quicker than a full check. */
bool checker_proves_safe(Checker *checker, const Scenario *scenario);
