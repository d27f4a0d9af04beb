/* The locks that the logs only suggest, which the wary scenario has and the plain one does not.
 *
 * One kind is a flag that a task polls for and later sets itself, as with a ticket lock or a count
 * of free places. The other is the lock inside a map, a cache or a serial executor. The logs do not
 * show how many tasks either lets in. */
#include "draft.h"

/* The list `held` with the lock in it, just after what was held `before` the lock was taken. */
static int64_t insert_hold(Draft *draft, int64_t held, int64_t before, struct log_hold lock)
{
    if (hold_of(draft, held)->resource == lock.resource) {
        return held;
    }
    struct log_hold hold = lock;
    hold.outer = held;
    if (held != 0 && held != before) {
        hold = *hold_of(draft, held);
        hold.outer = insert_hold(draft, hold.outer, before, lock);
    }
    return add_row(draft, LOG_HOLD, (struct row){.hold = hold});
}

/* Every loop at the site takes the new lock. */
static int64_t add_lock(Draft *draft, int64_t site)
{
    int64_t lock =
        add_row(draft, LOG_RESOURCE,
                (struct row){.resource = {.type = RESOURCE_LOCK, .site = site, .size = 1}});
    for (guint id = 1, count = draft->rows[LOG_STEP]->len; id < count; id++) {
        struct log_step poll = *step_of(draft, id);
        if (poll.action == ACTION_POLL && poll.site == site) {
            struct log_hold hold = {0, poll.held, lock, site, 1, .timeout_ns = LOG_NO_TIMEOUT};
            int64_t held = add_row(draft, LOG_HOLD, (struct row){.hold = hold});
            add_row(draft, LOG_STEP,
                    (struct row){.step = {0, poll.stage, ACTION_ACQUIRE, site, .held = held,
                                          .after = id, .timeout_ns = LOG_NO_TIMEOUT}});
        }
    }
    draft_add_guess(draft, site,
                    draft_text(draft,
                               "A task that gets past the loop at %s later sets what the loop "
                               "reads. If that is a lock, the design can freeze.",
                               site_place(draft, site)));
    return lock;
}

static void hold_until(Draft *draft, const struct log_step *frees, int64_t lock)
{
    struct log_hold hold = {0, 0, lock, frees->site, 1, .timeout_ns = LOG_NO_TIMEOUT};
    int64_t before = step_of(draft, frees->upto)->held;
    for (int64_t id = frees->id;
         step_of(draft, id)->after > frees->upto && step_of(draft, id)->after < id;) {
        id = step_of(draft, id)->after;
        int64_t held = insert_hold(draft, step_of(draft, id)->held, before, hold);
        row_of(draft, LOG_STEP, id)->step.held = held;
    }
}

static void add_flag_locks(Draft *draft)
{
    g_autofree int64_t *locks = g_new0(int64_t, draft->rows[LOG_SITE]->len); /* by site */
    for (guint id = 1, count = draft->rows[LOG_STEP]->len; id < count; id++) {
        struct log_step step = *step_of(draft, id);
        if (step.action == ACTION_FREES && step.upto > 0) {
            locks[step.site] =
                locks[step.site] != 0 ? locks[step.site] : add_lock(draft, step.site);
            hold_until(draft, &step, locks[step.site]);
        }
    }
}

static bool is_guessed(const Draft *draft, int64_t hold)
{
    return (hold_of(draft, hold)->flags & HOLD_GUESSED) != 0;
}

static void guess_hidden_locks(Draft *draft, const struct log_step *step)
{
    bool takes = step->action == ACTION_ACQUIRE;
    if (!takes && step->action != ACTION_WAIT && step->action != ACTION_PUT) {
        return;
    }
    for (int64_t id = takes ? hold_of(draft, step->held)->outer : step->held; id != 0;
         id = hold_of(draft, id)->outer) {
        if (is_guessed(draft, id)) {
            draft_add_guess(draft, step->site,
                            draft_text(draft,
                                       "The wait at %s is inside %s, which is a map, a cache or a "
                                       "serial executor. If that keeps "
                                       "out the other tasks that use it, the design can freeze.",
                                       site_place(draft, step->site),
                                       resource_title(draft, hold_of(draft, id)->resource)));
        }
    }
}

static int64_t without_guesses(const Draft *draft, int64_t held)
{
    while (is_guessed(draft, held)) {
        held = hold_of(draft, held)->outer;
    }
    return held;
}

/* A step that only took such a lock becomes a release of nothing, which keeps its place in the
 * order. */
static void drop_hidden_locks(Draft *draft)
{
    for (guint id = 1; id < draft->rows[LOG_HOLD]->len; id++) {
        struct log_hold *hold = &row_of(draft, LOG_HOLD, id)->hold;
        hold->outer = without_guesses(draft, hold->outer);
    }
    for (guint id = 1; id < draft->rows[LOG_STEP]->len; id++) {
        struct log_step *step = &row_of(draft, LOG_STEP, id)->step;
        if (step->action == ACTION_ACQUIRE && is_guessed(draft, step->held)) {
            step->action = ACTION_RELEASE;
        }
        step->held = without_guesses(draft, step->held);
    }
}

void draft_settle_implied_locks(Draft *draft)
{
    if (!draft->is_wary) {
        drop_hidden_locks(draft);
        return;
    }
    add_flag_locks(draft);
    for (guint id = 1; id < draft->rows[LOG_STEP]->len; id++) {
        guess_hidden_locks(draft, step_of(draft, id));
    }
}
