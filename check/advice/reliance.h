/* Finds what a `safe` leans on, by checking the design without it. */
#pragma once

#include "check/review.h"
#include "checker.h"

/* `result` is the scenario's, and is safe. A reliance is claimed only if a schedule shows it. */
void reliances_find(Checker *checker, const Scenario *scenario, const CheckResult *result,
                    struct efforts efforts, struct reliance reliances[RELIANCE_KINDS]);

/* Gives an unlimited queue to each pool that could reject or drop a task. */
void accept_every_task(Scenario *scenario);
