/* The counting tier: how few requests could add up to a frozen state, if order is ignored. */
#pragma once

#include "linear.h"
#include "roles.h"

/* A frozen state that adds up. No schedule need reach it, but it shows where to look for one. */
typedef struct {
    int64_t *arrivals; /* for each load */
    GArray *steps;     /* of struct planned_step, for each step of each written stage in order */
} Plan;

struct planned_step {
    int64_t passed; /* tasks */
    int64_t taken;  /* repetitions that were not skipped; for a timed step, timeouts */
};

void plan_destroy(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_destroy)

typedef struct counting Counting;

/* Takes over `linear` until it is destroyed. Returns NULL if the design is too large. */
Counting *counting_create(Linear *linear, const Roles *roles, const struct question *question);

/* The same where the question's scenario is one of that many replicas, which share nothing but
 * permits. What it rules out is ruled out for them all. In its plans, they all do the same. */
Counting *counting_create_among(Linear *linear, const Roles *roles, const struct question *question,
                                int32_t replicas);

void counting_destroy(Counting *counting);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Counting, counting_destroy)

/* Whether a frozen state adds up with at most this many requests, which may be CHECK_NEVER. */
enum answer counting_ask(Counting *counting, int64_t requests, int64_t effort,
                         const struct budget *budget);

/* Raises *at_least as far as counting can prove, and replaces *plan with each better state that
 * adds up. Returns false if it could not finish; another call goes on. */
bool counting_minimise(Counting *counting, int64_t *at_least, Plan **plan, int64_t effort,
                       const struct budget *budget);

/* From now on it also uses the order of queues, which proves more and takes longer. */
void counting_mind_order(Counting *counting);
