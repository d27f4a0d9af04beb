/* The witness tier. It only chooses priorities for the driver, which plays by the rules, so a
 * mistake here cannot give a wrong verdict. */
#include "witness.h"

#include "driver.h"

#include <string.h>

/* A run may be this long however little effort is left, or large designs would never get one. */
#define MIN_RUN_MOVES 1000000
#define MIN_BRIEF_RUN_MOVES 100000
#define TIDYING_EFFORT 50000
#define MAX_ARRIVALS (INT64_C(1) << 40)

struct strategy {
    struct habit *habits;
    int64_t *arrivals;
};

struct witness {
    struct question question;
    Driver *driver;
    const GArray *lanes;
    int *first_step; /* for each stage, where its steps start in a plan */
    GRand *random;
    struct strategy trying;
    struct strategy best;
    bool has_best;
    bool out_of_memory;
    int64_t runs;
    int64_t effort_used; /* in the latest hunt */
};

Witness *witness_create(const struct question *question)
{
    const Scenario *scenario = question->scenario;
    Witness *witness = g_new0(Witness, 1);
    witness->question = *question;
    witness->driver = driver_create(question);
    witness->lanes = driver_lanes(witness->driver);
    witness->first_step = g_new0(int, scenario->stage_count);
    for (int s = 1; s < scenario->stage_count; s++) {
        witness->first_step[s] = witness->first_step[s - 1] + scenario->stages[s - 1].step_count;
    }
    witness->random = g_rand_new_with_seed(1);
    witness->trying = (struct strategy){g_new0(struct habit, witness->lanes->len),
                                        g_new0(int64_t, scenario->load_count)};
    witness->best = (struct strategy){g_new0(struct habit, witness->lanes->len),
                                      g_new0(int64_t, scenario->load_count)};
    return witness;
}

void witness_destroy(Witness *witness)
{
    if (witness == NULL) {
        return;
    }
    driver_destroy(witness->driver);
    g_free(witness->first_step);
    g_rand_free(witness->random);
    g_free(witness->trying.habits);
    g_free(witness->trying.arrivals);
    g_free(witness->best.habits);
    g_free(witness->best.arrivals);
    g_free(witness);
}

static bool one_in(Witness *witness, int n)
{
    return g_rand_int(witness->random) % n == 0;
}

static int64_t up_to(Witness *witness, int64_t most)
{
    return (int64_t)(g_rand_double(witness->random) * (double)(MIN(most, MAX_ARRIVALS) + 1));
}

static uint32_t priority_in(Witness *witness, enum band band)
{
    return band * BAND + g_rand_int(witness->random) % BAND;
}

/* Draws a count of moves. Freezes tend to need one that is tiny, or close to one of the design's
 * sizes. */
static int64_t telling_count(Witness *witness, const struct hunt *hunt)
{
    const Scenario *scenario = witness->question.scenario;
    int64_t pick = up_to(witness, scenario->pool_count + scenario->permit_count + 2);
    int64_t size = hunt->fewest;
    if (pick < scenario->pool_count) {
        const struct pool_spec *spec = &scenario->pools[pick].spec;
        size = one_in(witness, 2) || spec->queue == LG_UNLIMITED ? spec->threads : spec->queue;
    } else if (pick < scenario->pool_count + scenario->permit_count) {
        size = scenario->permits[pick - scenario->pool_count].size;
    } else if (one_in(witness, 2)) {
        return one_in(witness, 2) ? 1 : up_to(witness, size);
    }
    return size + up_to(witness, 2) - 1;
}

static const struct step *step_of(const Witness *witness, const struct lane *lane)
{
    if (lane->kind != MOVE_STEP && lane->kind != MOVE_TIMEOUT) {
        return NULL;
    }
    const struct stage *stage = &witness->question.scenario->stages[lane->owner];
    return lane->step < stage->step_count ? &stage->steps[lane->step] : NULL;
}

/* Lets as many tasks through the step as the plan does, and holds the rest back until last. */
static void follow_plan(Witness *witness, const Plan *plan, const struct lane *lane,
                        struct habit *habit)
{
    const struct step *step = step_of(witness, lane);
    struct planned_step planned = g_array_index(plan->steps, struct planned_step,
                                                witness->first_step[lane->owner] + lane->step);
    int64_t repetitions = MIN(planned.passed, MAX_ARRIVALS) * step->count;
    habit->choices = habit->skips_first ? repetitions - planned.taken : planned.taken;
    habit->repetitions = (int32_t)MIN(planned.taken / MAX(planned.passed, 1), step->count);
    if (lane->kind == MOVE_TIMEOUT || step_acquires(step) || one_in(witness, 3)) {
        habit->quota = lane->kind == MOVE_TIMEOUT ? planned.taken : repetitions;
        habit->later_priority = priority_in(witness, HELD_BACK);
    }
}

static void invent_freedoms(Witness *witness, const struct hunt *hunt, const struct lane *lane,
                            struct habit *habit)
{
    const Scenario *scenario = witness->question.scenario;
    const struct step *step = step_of(witness, lane);
    habit->freedoms = witness->question.freedoms & g_rand_int(witness->random);
    habit->frees_first = !one_in(witness, 4);
    habit->free_moves =
        one_in(witness, 3) || !habit->frees_first ? telling_count(witness, hunt) : CHECK_NEVER;
    habit->repetitions =
        one_in(witness, 2) || step == NULL ? 1 : (int32_t)up_to(witness, step->count);
    habit->victim = (int)up_to(witness, scenario->stage_count) - 1;
    bool leaves_wait = (habit->freedoms & (FREEDOM_STEALING | FREEDOM_EARLY_FAILURE)) != 0;
    if (lane->kind == MOVE_TIMEOUT && leaves_wait && step != NULL && !step->timeout.given) {
        habit->priority = priority_in(witness, one_in(witness, 2) ? URGENT : ORDINARY);
    } else if (lane->kind == MOVE_TAKE || lane->kind == MOVE_LAG) {
        habit->priority = priority_in(witness, (enum band)up_to(witness, URGENT));
        habit->quota = one_in(witness, 2) ? telling_count(witness, hunt) : CHECK_NEVER;
        habit->later_priority = priority_in(witness, (enum band)up_to(witness, URGENT));
    }
}

static struct habit invent_habit(Witness *witness, const struct hunt *hunt, guint index,
                                 bool planned)
{
    const struct lane *lane = &g_array_index(witness->lanes, struct lane, index);
    struct habit habit = {
        .priority = priority_in(witness, ORDINARY),
        .quota = CHECK_NEVER,
        .skips_first = one_in(witness, 2),
        .choices = one_in(witness, 3) ? telling_count(witness, hunt) : CHECK_NEVER,
        .newest_first = one_in(witness, 3),
    };
    if (lane->kind == MOVE_TIMEOUT && !one_in(witness, 3)) {
        habit.priority = priority_in(witness, HELD_BACK);
    } else if (lane->kind == MOVE_ARRIVE && one_in(witness, 3)) {
        habit.priority = priority_in(witness, URGENT);
    }
    if (one_in(witness, lane->kind == MOVE_ARRIVE ? 3 : 8)) {
        habit.quota = telling_count(witness, hunt);
        habit.later_priority = priority_in(witness, one_in(witness, 2) ? HELD_BACK : ORDINARY);
    }
    if (witness->question.freedoms != FREEDOMS_NONE) {
        invent_freedoms(witness, hunt, lane, &habit);
    }
    if (planned && step_of(witness, lane) != NULL && !one_in(witness, 8)) {
        follow_plan(witness, hunt->plan, lane, &habit);
    }
    return habit;
}

/* Every request arrives, and then all move in step, and none fails by chance. If that freezes, it
 * is the plainest story. With freedoms, each is taken wherever it can be. */
static void line_up(Witness *witness, const Plan *plan)
{
    for (guint i = 0; i < witness->lanes->len; i++) {
        const struct lane *lane = &g_array_index(witness->lanes, struct lane, i);
        const struct step *step = step_of(witness, lane);
        enum move_kind kind = lane->kind;
        enum band band =
            kind == MOVE_TIMEOUT || kind == MOVE_RETIRE || kind == MOVE_LAG ? HELD_BACK : ORDINARY;
        witness->trying.habits[i] = (struct habit){.priority = (band + 1) * BAND - 1 - i,
                                                   .quota = CHECK_NEVER,
                                                   .skips_first = step != NULL && step_fails(step),
                                                   .choices = CHECK_NEVER,
                                                   .freedoms = witness->question.freedoms,
                                                   .repetitions = 1,
                                                   .victim = SCENARIO_NONE};
    }
    const Scenario *scenario = witness->question.scenario;
    for (int i = 0; i < scenario->load_count; i++) {
        witness->trying.arrivals[i] =
            plan != NULL ? plan->arrivals[i] : scenario->loads[i].requests;
    }
}

static void invent_arrivals(Witness *witness, const struct hunt *hunt, bool exactly)
{
    /* The longer it takes, the further above the lower bound it looks. */
    int64_t reach = MIN(hunt->fewest, MAX_ARRIVALS)
                    << up_to(witness, g_bit_storage(witness->runs) / 3);
    for (int i = 0; i < witness->question.scenario->load_count; i++) {
        int64_t count = hunt->plan != NULL ? MIN(hunt->plan->arrivals[i], MAX_ARRIVALS) : 0;
        if (!exactly) {
            count = one_in(witness, 2) ? count + up_to(witness, 2) : up_to(witness, 2 * reach);
        }
        witness->trying.arrivals[i] = MIN(count, question_limit(&witness->question, i));
    }
}

static void copy_strategy(const Witness *witness, struct strategy *to, const struct strategy *from)
{
    memcpy(to->habits, from->habits, witness->lanes->len * sizeof *to->habits);
    memcpy(to->arrivals, from->arrivals,
           witness->question.scenario->load_count * sizeof *to->arrivals);
}

static void vary_best(Witness *witness, const struct hunt *hunt)
{
    copy_strategy(witness, &witness->trying, &witness->best);
    for (int64_t changes = up_to(witness, 6); changes > 0; changes--) {
        guint index = (guint)up_to(witness, witness->lanes->len - 1);
        witness->trying.habits[index] =
            invent_habit(witness, hunt, index, hunt->plan != NULL && one_in(witness, 2));
    }
    if (one_in(witness, 2)) {
        invent_arrivals(witness, hunt, hunt->plan != NULL && one_in(witness, 2));
    }
}

static void invent_strategy(Witness *witness, const struct hunt *hunt)
{
    bool has_plan = hunt->plan != NULL;
    if (witness->runs++ == 0) {
        line_up(witness, hunt->plan);
    } else if (witness->has_best && one_in(witness, 2)) {
        vary_best(witness, hunt);
    } else {
        bool planned = has_plan && one_in(witness, 2);
        for (guint i = 0; i < witness->lanes->len; i++) {
            witness->trying.habits[i] = invent_habit(witness, hunt, i, planned);
        }
        invent_arrivals(witness, hunt, has_plan && one_in(witness, 2));
    }
}

/* Plays the strategy in `trying`, and keeps it as the best if it reaches the goal. */
static void play(Witness *witness, struct hunt *hunt, struct run_setup setup,
                 const struct budget *budget, GArray **schedule)
{
    int64_t needed = driver_play(witness->driver, &setup, budget);
    GArray *played = driver_schedule(witness->driver);
    witness->out_of_memory |= driver_is_out_of_memory(witness->driver, budget);
    hunt->effort -= played->len + witness->lanes->len;
    if (needed == CHECK_NEVER) {
        return;
    }
    g_clear_pointer(schedule, g_array_unref);
    *schedule = g_array_copy(played);
    hunt->most = needed - 1;
    copy_strategy(witness, &witness->best, &witness->trying);
    witness->has_best = true;
}

/* Random habits take freedoms all over, which would clutter the story. This takes them away from
 * one lane after another, wherever the design still freezes. */
static void drop_needless_freedoms(Witness *witness, struct hunt *hunt, const struct budget *budget,
                                   GArray **schedule)
{
    int64_t until = hunt->effort - TIDYING_EFFORT;
    for (guint i = witness->lanes->len; i-- > 0 && hunt->effort > until;) {
        enum move_kind kind = g_array_index(witness->lanes, struct lane, i).kind;
        copy_strategy(witness, &witness->trying, &witness->best);
        struct habit *habit = &witness->trying.habits[i];
        if (kind == MOVE_LAG) {
            habit->priority = habit->later_priority = HELD_BACK;
        } else if (habit->freedoms != FREEDOMS_NONE &&
                   (kind == MOVE_STEP || kind == MOVE_TIMEOUT)) {
            habit->freedoms = FREEDOMS_NONE;
        } else {
            continue;
        }
        const struct run_setup setup = {witness->trying.habits, witness->trying.arrivals,
                                        hunt->most + 1, 2 * (int64_t)(*schedule)->len};
        play(witness, hunt, setup, budget, schedule);
    }
}

GArray *witness_hunt(Witness *witness, struct hunt hunt, const struct budget *budget,
                     int64_t *requests)
{
    GArray *schedule = NULL;
    int64_t granted = hunt.effort;
    while (hunt.effort > 0 && hunt.fewest <= hunt.most && !budget_is_spent(budget)) {
        invent_strategy(witness, &hunt);
        struct run_setup setup = {
            witness->trying.habits, witness->trying.arrivals, hunt.most,
            MAX(hunt.effort, hunt.is_brief ? MIN_BRIEF_RUN_MOVES : MIN_RUN_MOVES)};
        if (hunt.is_patient && hunt.plan != NULL && witness->runs == 1) {
            setup.max_moves = CHECK_NEVER;
        }
        if (witness->has_best && one_in(witness, 2)) {
            setup.requests = hunt.fewest + up_to(witness, hunt.most - hunt.fewest);
        }
        play(witness, &hunt, setup, budget, &schedule);
    }
    if (schedule != NULL && witness->question.freedoms != FREEDOMS_NONE) {
        drop_needless_freedoms(witness, &hunt, budget, &schedule);
    }
    if (schedule != NULL) {
        *requests = hunt.most + 1;
    }
    witness->effort_used = granted - hunt.effort;
    return schedule;
}

int64_t witness_effort_used(const Witness *witness)
{
    return witness->effort_used;
}

bool witness_is_out_of_memory(const Witness *witness)
{
    return witness->out_of_memory;
}
