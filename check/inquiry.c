/* Runs the tiers on one question, in rounds of growing effort.
 *
 * The cycle test, counting and exact search raise a lower bound on the requests that can freeze a
 * design. Schedules, from the witness tier or exact search, lower an upper bound. */
#include "inquiry.h"

#include "proof/counting.h"
#include "proof/cycle.h"
#include "replicas.h"
#include "search/search.h"
#include "search/witness.h"

/* Rounds stop growing here, so that progress is still reported. */
#define MAX_ROUND_EFFORT (256 * FIRST_EFFORT)
/* Z3's units of work for each of our moves. It gets most of the effort, since it decides the most
 * designs. */
#define SOLVER_SHARE 64
#define MAX_STAGES_COUNTED_QUICKLY 100
#define SHEDDING_EFFORT (4 * FIRST_EFFORT)
#define QUICK_PROOF_EFFORT (SOLVER_SHARE * MARGIN_EFFORT / 4)

/* One question, and all that is known of its answer so far. */
struct inquiry {
    Checker *checker;
    struct question question;
    int64_t stated; /* the total that the verdict is about, or 0 if none is sought */
    struct threshold threshold;
    GArray *schedule;   /* that shows `at_most` */
    Freedoms freedoms;  /* of that schedule's model */
    Counting *counting; /* NULL if the design is too large for it */
    Plan *plan;
    Witness *own_witness;  /* on our own pool */
    Witness *free_witness; /* with the question's freedoms, if it has any */
    Search *search;
    bool is_essential; /* it is for the verdict on the user's own design */
    bool is_quiet;     /* its bound is not the scenario's, so it is no progress to report */
    bool out_of_memory;
};

int64_t stated_requests(const Scenario *scenario)
{
    int64_t total = 0;
    for (int i = 0; i < scenario->written_loads; i++) {
        total += scenario->loads[i].requests;
    }
    return total;
}

static bool is_exact(const struct inquiry *inquiry)
{
    return inquiry->threshold.at_least >= inquiry->threshold.at_most;
}

static bool is_decided(const struct inquiry *inquiry)
{
    return inquiry->threshold.at_most <= inquiry->stated ||
           inquiry->threshold.at_least > inquiry->stated;
}

/* Until the verdict is known, only schedules within the stated load are of use. */
static int64_t most_requests_of_use(const struct inquiry *inquiry)
{
    return is_decided(inquiry) ? inquiry->threshold.at_most - 1 : inquiry->stated;
}

static void raise_bound(struct inquiry *inquiry, int64_t at_least, enum proof proof)
{
    if (!inquiry->question.any_load && at_least > inquiry->stated) {
        at_least = CHECK_NEVER;
    }
    if (at_least > inquiry->threshold.at_least) {
        inquiry->threshold.at_least = at_least;
        inquiry->threshold.proof = proof;
    }
}

static void keep_schedule(struct inquiry *inquiry, GArray *schedule, int64_t requests,
                          Freedoms freedoms)
{
    if (schedule != NULL) {
        g_clear_pointer(&inquiry->schedule, g_array_unref);
        inquiry->schedule = schedule;
        inquiry->freedoms = freedoms;
        inquiry->threshold.at_most = requests;
    }
}

/* The order of queues is used only from the second round, since most designs are settled without
 * it. */
static void run_counting(struct inquiry *inquiry, int64_t effort)
{
    int64_t at_least = inquiry->threshold.at_least;
    if (counting_minimise(inquiry->counting, &at_least, &inquiry->plan, SOLVER_SHARE * effort,
                          &inquiry->checker->budget)) {
        counting_mind_order(inquiry->counting);
    }
    raise_bound(inquiry, at_least, PROOF_COUNTING);
}

static void run_witness(struct inquiry *inquiry, Witness **witness, Freedoms freedoms,
                        int64_t effort)
{
    if (*witness == NULL) {
        struct question question = inquiry->question;
        question.freedoms = freedoms;
        *witness = witness_create(&question);
    }
    const struct hunt hunt = {inquiry->plan,
                              inquiry->threshold.at_least,
                              most_requests_of_use(inquiry),
                              MIN(effort, MAX_ROUND_EFFORT),
                              .is_brief = !inquiry->is_essential,
                              .is_patient = inquiry->is_essential && !is_decided(inquiry)};
    int64_t requests = 0;
    GArray *schedule = witness_hunt(*witness, hunt, &inquiry->checker->budget, &requests);
    checker_count_moves(inquiry->checker, witness_effort_used(*witness));
    keep_schedule(inquiry, schedule, requests, freedoms);
}

static void run_search(struct inquiry *inquiry, int64_t effort)
{
    if (inquiry->search == NULL) {
        inquiry->search = search_create(&inquiry->question);
    }
    GArray *schedule = search_continue(inquiry->search, most_requests_of_use(inquiry) + 1, effort,
                                       &inquiry->checker->budget);
    raise_bound(inquiry, search_at_least(inquiry->search), PROOF_SEARCH);
    checker_count_moves(inquiry->checker, search_effort_used(inquiry->search));
    keep_schedule(inquiry, schedule, search_at_least(inquiry->search), inquiry->question.freedoms);
}

static bool wants_more(const struct inquiry *inquiry, struct efforts efforts, int64_t effort)
{
    if (is_decided(inquiry)) {
        bool is_enough = efforts.enough > 0 && inquiry->threshold.at_least >= efforts.enough;
        return !is_exact(inquiry) && !is_enough && effort <= efforts.margin &&
               (effort == FIRST_EFFORT || checker_has_effort_left(inquiry->checker));
    }
    return effort <= efforts.verdict && !budget_is_spent(&inquiry->checker->budget);
}

static void run_rounds(struct inquiry *inquiry, struct efforts efforts)
{
    const struct check_options *options = &inquiry->checker->options;
    Freedoms freedoms = inquiry->question.freedoms;
    for (int64_t effort = FIRST_EFFORT; wants_more(inquiry, efforts, effort);
         effort += MIN(effort, MAX_ROUND_EFFORT)) {
        if (inquiry->counting != NULL) {
            run_counting(inquiry, effort);
        }
        if (wants_more(inquiry, efforts, effort)) {
            run_witness(inquiry, &inquiry->own_witness, FREEDOMS_NONE, effort);
        }
        if (freedoms != FREEDOMS_NONE && wants_more(inquiry, efforts, effort)) {
            run_witness(inquiry, &inquiry->free_witness, freedoms, effort);
        }
        if (wants_more(inquiry, efforts, effort)) {
            run_search(inquiry, 2 * MIN(effort, MAX_ROUND_EFFORT));
        }
        if (options->on_progress != NULL && !inquiry->is_quiet) {
            options->on_progress(options->context,
                                 MIN(inquiry->threshold.at_least - 1, inquiry->stated),
                                 inquiry->stated);
        }
    }
}

/* Replicas are alike, so a cycle through several of them is also one through the first alone. */
static bool has_no_cycle(const struct question *question)
{
    const Scenario first = first_replica(question->scenario);
    g_autoptr(Roles) roles = roles_find(&first);
    return roles != NULL && cycle_test_passes(roles, question->goal, question->freedoms);
}

bool check_own_pool_has_no_cycle(const Scenario *scenario)
{
    return has_no_cycle(&(struct question){scenario, VERDICT_STALL, true, FREEDOMS_NONE});
}

/* A census of many replicas takes seconds, which only the verdict is worth. */
static bool is_quick_to_count(const Scenario *scenario)
{
    return scenario->replicas <= 1 || scenario->stage_count <= MAX_STAGES_COUNTED_QUICKLY;
}

static void pursue(struct inquiry *inquiry, const Roles *roles, struct efforts efforts)
{
    const struct question *question = &inquiry->question;
    bool is_essential = efforts.verdict == CHECK_NEVER && !is_decided(inquiry);
    bool counts = roles != NULL && wants_more(inquiry, efforts, FIRST_EFFORT) &&
                  (is_essential || is_quick_to_count(question->scenario));
    if (counts) {
        inquiry->counting = counting_create(inquiry->checker->linear, roles, question);
    }
    run_rounds(inquiry, efforts);
    inquiry->out_of_memory =
        (counts && linear_is_out_of_memory(inquiry->checker->linear)) ||
        (inquiry->search != NULL && search_is_out_of_memory(inquiry->search)) ||
        (inquiry->own_witness != NULL && witness_is_out_of_memory(inquiry->own_witness)) ||
        (inquiry->free_witness != NULL && witness_is_out_of_memory(inquiry->free_witness));
    counting_destroy(inquiry->counting);
    plan_destroy(inquiry->plan);
    witness_destroy(inquiry->own_witness);
    witness_destroy(inquiry->free_witness);
    search_destroy(inquiry->search);
}

/* Where replicas share something, a proof needs them all. But a schedule that sends every request
 * to the first is one of the whole, and is far easier to find. */
static void try_first_replica(struct inquiry *inquiry, struct efforts efforts)
{
    const Scenario first = first_replica(inquiry->question.scenario);
    g_autoptr(Roles) roles = roles_find(&first);
    struct inquiry alone = *inquiry;
    alone.question.scenario = &first;
    alone.plan = NULL;
    alone.is_quiet = true;
    efforts.verdict = MIN(efforts.verdict, MARGIN_EFFORT);
    efforts.margin = MIN(efforts.margin, FIRST_EFFORT);
    pursue(&alone, roles, efforts);
    keep_schedule(inquiry, alone.schedule, alone.threshold.at_most, alone.freedoms);
}

/* What counting proves of all the replicas from a census of one, whose cost is that of one. */
static int64_t count_one_replica(Checker *checker, const struct question *question, Plan **plan)
{
    if (question->scenario->replicas < 2 ||
        replicas_sharing(question->scenario) != SHARING_PERMITS) {
        return 1;
    }
    const Scenario first = first_replica(question->scenario);
    const struct question of_one = {&first, question->goal, question->any_load, question->freedoms};
    g_autoptr(Roles) roles = roles_find(&first);
    g_autoptr(Counting) counting =
        roles != NULL
            ? counting_create_among(checker->linear, roles, &of_one, question->scenario->replicas)
            : NULL;
    int64_t at_least = 1;
    if (counting != NULL) {
        counting_mind_order(counting);
        counting_minimise(counting, &at_least, plan, QUICK_PROOF_EFFORT, &checker->budget);
    }
    return at_least;
}

static void run_tiers(struct inquiry *inquiry, const Roles *roles, struct efforts efforts)
{
    const struct question *question = &inquiry->question;
    raise_bound(inquiry, count_one_replica(inquiry->checker, question, &inquiry->plan),
                PROOF_COUNTING);
    if (question->scenario->replicas > 1 && !is_exact(inquiry)) {
        try_first_replica(inquiry, efforts);
    }
    pursue(inquiry, roles, efforts);
}

/* Looks briefly for another schedule, with no more requests, that takes only these freedoms. */
static void try_with_freedoms(struct inquiry *inquiry, const Roles *roles, Freedoms freedoms)
{
    struct inquiry again = {
        .checker = inquiry->checker,
        .question = inquiry->question,
        .stated = inquiry->threshold.at_most,
        .threshold = {inquiry->threshold.at_least, CHECK_NEVER, PROOF_NONE},
        .is_quiet = true,
    };
    again.question.freedoms = freedoms;
    if (!has_no_cycle(&again.question)) {
        run_tiers(&again, roles, (struct efforts){.verdict = SHEDDING_EFFORT});
        keep_schedule(inquiry, again.schedule, again.threshold.at_most, again.freedoms);
    }
}

/* Late wake and any order change what other moves do. The rest only allow moves of their own. */
static Freedoms freedoms_taken(const GArray *schedule)
{
    Freedoms taken = FREEDOM_LATE_WAKE | FREEDOM_ANY_ORDER;
    for (guint i = 0; i < schedule->len; i++) {
        taken |= move_freedom(g_array_index(schedule, struct move, i));
    }
    /* A waiter may overlook a task in the same move as it draws a spare thread. */
    return taken | ((taken & FREEDOM_SPARE_THREAD) != 0 ? FREEDOM_OVERLOOKING : 0);
}

/* A search takes freedoms that the freeze does not need, and would then blame the wrong one. */
static void shed_freedoms(struct inquiry *inquiry, const Roles *roles)
{
    if (inquiry->freedoms != FREEDOMS_NONE) {
        try_with_freedoms(inquiry, roles, FREEDOMS_NONE);
    }
    for (Freedoms one = 1; one <= FREEDOMS_ALL; one *= 2) {
        inquiry->freedoms &= freedoms_taken(inquiry->schedule);
        if ((inquiry->freedoms & one) != 0 && inquiry->freedoms != one) {
            try_with_freedoms(inquiry, roles, inquiry->freedoms & ~one);
        }
    }
}

struct threshold inquire(Checker *checker, const Roles *roles, struct question question,
                         struct efforts efforts, CheckResult *result)
{
    if (!scenario_is_described(question.scenario)) {
        return (struct threshold){1, CHECK_NEVER, PROOF_NONE};
    }
    if (has_no_cycle(&question)) {
        return (struct threshold){CHECK_NEVER, CHECK_NEVER, PROOF_NO_CYCLE};
    }
    struct inquiry inquiry = {
        .checker = checker,
        .question = question,
        .is_essential = efforts.verdict == CHECK_NEVER,
        .stated = question.any_load && question.scenario->written_loads > 1
                      ? 0
                      : stated_requests(question.scenario),
        .threshold = {1, CHECK_NEVER, PROOF_NONE},
    };
    run_tiers(&inquiry, roles, efforts);
    if (inquiry.threshold.at_most <= inquiry.stated) {
        if (inquiry.is_essential) {
            shed_freedoms(&inquiry, roles);
        }
        result->schedule = g_steal_pointer(&inquiry.schedule);
        result->freedoms = inquiry.freedoms;
    }
    result->out_of_memory |= inquiry.out_of_memory;
    g_clear_pointer(&inquiry.schedule, g_array_unref);
    return inquiry.threshold;
}

bool quick_proofs_rule_out(Checker *checker, const Roles *roles, const struct question *question)
{
    g_autoptr(Plan) plan = NULL;
    if (has_no_cycle(question) || count_one_replica(checker, question, &plan) == CHECK_NEVER) {
        return true;
    }
    if (roles == NULL || !is_quick_to_count(question->scenario)) {
        return false;
    }
    g_autoptr(Counting) counting = counting_create(checker->linear, roles, question);
    if (counting == NULL) {
        return false;
    }
    counting_mind_order(counting);
    return counting_ask(counting, CHECK_NEVER, QUICK_PROOF_EFFORT, &checker->budget) ==
           ANSWER_IMPOSSIBLE;
}
