/* Whether a changed design still does the work of the one that it started from. */
#pragma once

#include "rules.h"

/* Breaks the rule unless each stage of `start` is still there and is certain to
 *
 * - sleep, compute and probe as much, under at least the same permits, which its starter may
 *   hold for it;
 * - start each stage as often, by `submit` or `call`;
 * - get as many results, by `wait` or `call`, and by a `wait` with a timeout where it had one.
 *
 * It also breaks it for more stages or tasks, a `fail`, or a very long stage. */
void preserved_work_check(const Scenario *start, const Scenario *design, struct rule *rule);
