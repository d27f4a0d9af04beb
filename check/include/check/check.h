/* Decides whether any schedule of a scenario can freeze it. docs/checker.md gives the method. */
#pragma once

#include "model/model.h"

/* For a number of requests: there is none, or none is known. */
#define CHECK_NEVER INT64_MAX

/* Zero means the default. */
struct check_options {
    int64_t timeout_ns;  /* default 10 s */
    size_t memory_bytes; /* default 1 GiB */
    bool verdict_only;   /* spend nothing on the margin */
    bool own_pool_only;  /* leave out the freedoms of other runtimes */
    /* Called now and then on a long check, with how many of the requests are proved so far. */
    void (*on_progress)(void *context, int64_t covered, int64_t stated);
    void *context;
};

enum proof {
    PROOF_NONE,
    PROOF_NO_CYCLE, /* nothing that is held waits, however indirectly, for its own kind */
    PROOF_COUNTING, /* there are too few tasks to fill any frozen state */
    PROOF_SEARCH,   /* every reachable state was visited */
};

/* The least total of requests that can freeze a design. With one load it may exceed the stated
 * number, and with several each load stays within its own. */
struct threshold {
    int64_t at_least; /* proved; CHECK_NEVER if no number can */
    int64_t at_most;  /* shown by a schedule; CHECK_NEVER if none was found */
    enum proof proof; /* of `at_least` */
};

typedef struct {
    enum verdict verdict;
    struct threshold deadlock;
    struct threshold stall; /* of a stall or worse */
    bool any_load;          /* more requests, in any load, cannot make the verdict worse */
    int64_t worse_at;       /* or else a total that was seen to, or CHECK_NEVER */
    /* The margin of its one load holds for any number of requests, that many at once. */
    bool margin_is_at_once;
    /* Why it is UNKNOWN, if not for lack of time. */
    bool out_of_memory;
    bool interrupted;
    /* For a deadlock or a stall, an array of struct move that takes a new model there with every
     * move spelt out. Otherwise NULL. */
    GArray *schedule;
    /* The freedoms that the schedule relies on, and that its model must have. They are as few as a
     * short search could make them. */
    Freedoms freedoms;
} CheckResult;

/* `options` may be NULL. The result does not depend on the machine's speed unless time runs out.
 * In a program that watches for stop signals, one ends the check early. Safe from any thread. */
CheckResult *check_scenario(const Scenario *scenario, const struct check_options *options);

/* The cycle test alone, which takes microseconds. True proves that the design is safe at any load
 * on our own pool, which is all that a simulation plays. */
bool check_own_pool_has_no_cycle(const Scenario *scenario);

/* A new model in the state at the end of the result's schedule. */
Model *check_frozen_model(const Scenario *scenario, const CheckResult *result);

void check_result_destroy(CheckResult *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CheckResult, check_result_destroy)

/* The `requests` of all the loads. */
int64_t stated_requests(const Scenario *scenario);

/* The least total of requests that can deadlock, or CHECK_NEVER if there is none or it is open. */
int64_t check_min_requests(const CheckResult *result);
