/* Whether a changed design still does the work of the one that it started from. */
#pragma once

#include "rules.h"

/* Breaks the rule unless each stage of `start` is still there and is certain to
 *
 * - sleep, compute and probe as much, holding at least the same permits;
 * - start each stage as often, by `submit` or `call`;
 * - get as many results, by `wait` or `call`, and by a `wait` with a timeout where it had one. */
void duties_compare(const Scenario *start, const Scenario *design, struct rule *rule);
