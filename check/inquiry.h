/* Puts one question to the tiers. `roles` is NULL for a design that has too many. */
#pragma once

#include "checker.h"
#include "proof/roles.h"

/* A schedule within the stated load goes to `result`. */
struct threshold inquire(Checker *checker, const Roles *roles, struct question question,
                         struct efforts efforts, CheckResult *result);

/* By the cycle test and counting alone. */
bool quick_proofs_rule_out(Checker *checker, const Roles *roles, const struct question *question);
