/* Adds the waits that the logs only imply, such as for the tasks that may end a loop that polls.
 *
 * Some of these waits are guesses. They stay out of the scenario, and go into a second one that
 * tells whether they could matter. */
#include "draft.h"

/* Marks the stages that were submitted, and not awaited, on the way to the step `last`. */
static void mark_unawaited(const Draft *draft, int64_t last, bool *marked)
{
    g_autofree bool *is_awaited = g_new0(bool, draft->rows[LOG_STAGE]->len);
    for (int64_t id = last; id != 0;) {
        struct log_step step = *step_of(draft, id);
        if (step.action == ACTION_WAIT) {
            is_awaited[step.target] = true;
        } else if (step.action == ACTION_SUBMIT) {
            marked[step.target] |= !is_awaited[step.target];
        }
        id = step.after < id ? step.after : 0;
    }
}

/* Marks the stages that were submitted after this one, while its submitter had not awaited it. */
static void mark_later_siblings(const Draft *draft, int64_t stage, bool *marked)
{
    for (guint id = 1; id < draft->rows[LOG_STEP]->len; id++) {
        struct log_step step = *step_of(draft, id);
        if (step.action == ACTION_SUBMIT && step.stage == stage_of(draft, stage)->parent &&
            step.target != stage) {
            g_autofree bool *before = g_new0(bool, draft->rows[LOG_STAGE]->len);
            mark_unawaited(draft, id, before);
            marked[step.target] |= before[stage];
        }
    }
}

/* By stage, whether it may end the loop. */
static bool *find_suspects(const Draft *draft, const struct log_step *poll)
{
    bool *is_suspect = g_new0(bool, draft->rows[LOG_STAGE]->len);
    mark_unawaited(draft, MAX(poll->upto, 0), is_suspect);
    if ((poll->flags & STEP_READS) != 0) {
        mark_later_siblings(draft, poll->stage, is_suspect);
    }
    is_suspect[0] = false;
    for (guint id = 1; id < draft->rows[LOG_STAGE]->len; id++) {
        const struct log_stage *stage = stage_of(draft, id);
        is_suspect[id] |= is_suspect[stage->parent] || (stage->parent == poll->stage &&
                                                        (stage->flags & STAGE_CONTINUATION) != 0);
    }
    return is_suspect;
}

/* After the step, for each suspect that has all of those flags. Returns whether there was one. */
static bool add_waits(Draft *draft, const struct log_step *step, const bool *is_suspect, int flags)
{
    GArray *rows = draft->rows[LOG_STEP];
    guint before = rows->len;
    for (guint id = 1; id < draft->rows[LOG_STAGE]->len; id++) {
        if (is_suspect[id] && (stage_of(draft, id)->flags & flags) == flags) {
            struct log_step wait = {.stage = step->stage,
                                    .action = ACTION_WAIT,
                                    .site = step->site,
                                    .target = id,
                                    .held = step->held,
                                    .after = step->id,
                                    .upto = LOG_WHOLE_TASK,
                                    .initializer = step->initializer,
                                    .timeout_ns = step->timeout_ns,
                                    .flags = step->flags & STEP_ANSWER,
                                    .runs = step->runs,
                                    .times = step->times};
            add_row(draft, LOG_STEP, (struct row){.step = wait});
        }
    }
    return rows->len > before;
}

/* Adds every task of the loop's process that began before the loop ended. A loop that has children
 * to wait for is taken to be for those. */
static void suspect_strangers(const Draft *draft, const struct log_step *poll, bool *is_suspect)
{
    for (guint id = 1; id < draft->rows[LOG_STAGE]->len; id++) {
        if (is_suspect[id] && stage_of(draft, id)->parent == poll->stage) {
            return;
        }
    }
    guint process = row_of(draft, LOG_STEP, poll->id)->process;
    for (int64_t id = poll->id; id > 0 && row_of(draft, LOG_STEP, id)->process == process; id--) {
        const struct log_step *step = step_of(draft, id);
        if (step->action == ACTION_SUBMIT &&
            !stage_descends_from(draft, poll->stage, step->target)) {
            is_suspect[step->target] = true;
        }
    }
}

static void resolve_poll(Draft *draft, const struct log_step *poll)
{
    g_autofree bool *is_suspect = find_suspects(draft, poll);
    if ((poll->flags & STEP_PARKS) != 0 && add_waits(draft, poll, is_suspect, STAGE_UNPARKS)) {
        return;
    }
    const char *title = stage_title(draft, poll->stage);
    const char *place = site_place(draft, poll->site);
    if ((poll->flags & STEP_UNSEEN) != 0 &&
        (stage_of(draft, poll->stage)->flags & STAGE_HARNESS) == 0) {
        suspect_strangers(draft, poll, is_suspect);
    }
    if (draft->is_wary && add_waits(draft, poll, is_suspect, 0)) {
        draft_add_guess(draft, poll->site,
                        draft_text(draft,
                                   "%s polls at %s, and what ends that was not seen. If it is "
                                   "another task, the design can freeze.",
                                   title, place));
    }
    if ((poll->flags & (STEP_READS | STEP_PARKS)) == STEP_READS) {
        add_sentence(draft->design->notes,
                     draft_text(draft,
                                "The loop in %s at %s has no known signaller, and is left out.",
                                title, place));
    }
}

static void guess_flag_wait(Draft *draft, const struct log_step *wait, const char *condition)
{
    draft_add_guess(
        draft, wait->site,
        draft_text(draft, "%s polls at %s for a flag that %s sets. If %s, the design can freeze.",
                   stage_title(draft, wait->stage), site_place(draft, wait->site),
                   stage_title(draft, wait->target), condition));
}

/* The submitter has its thread. But the loop lasts through all that it waits for on the way from
 * the submit to the flag. */
static void guess_waits_of_submitter(Draft *draft, const struct log_step *wait)
{
    g_autofree bool *is_awaited = g_new0(bool, draft->rows[LOG_STAGE]->len);
    for (int64_t id = MAX(wait->upto, 0); id != 0;) {
        struct log_step step = *step_of(draft, id);
        if (step.action == ACTION_SUBMIT && step.target == wait->stage) {
            break;
        }
        if (step.action == ACTION_WAIT && step.target != wait->stage) {
            is_awaited[step.target] = true;
        }
        id = step.after < id ? step.after : 0;
        if (id == 0) {
            return;
        }
    }
    if (add_waits(draft, wait, is_awaited, 0)) {
        guess_flag_wait(draft, wait, "that is held up before it does");
    }
}

/* Whoever has a future knows that its task was submitted. A flag shows nothing of the kind, so its
 * setter is sure to come first only if the same code submits both. */
static bool came_first_by_chance(const Draft *draft, const struct log_step *wait)
{
    const struct log_stage *setter = stage_of(draft, wait->target);
    return (wait->flags & (STEP_EARLIER | STEP_RUNNING)) == STEP_EARLIER &&
           (stage_of(draft, setter->parent)->flags & STAGE_HARNESS) == 0 &&
           wait->target != wait->stage && !stage_descends_from(draft, wait->stage, setter->parent);
}

static void guess_worse_flag(Draft *draft, const struct log_step *wait)
{
    struct log_step *kept = &row_of(draft, LOG_STEP, wait->id)->step;
    if (wait->target == stage_of(draft, wait->stage)->parent) {
        if ((wait->flags & STEP_SERVES) == 0 &&
            (stage_of(draft, wait->target)->flags & STAGE_HARNESS) == 0) {
            guess_waits_of_submitter(draft, wait);
        }
    } else if (wait->action == ACTION_MAY_WAIT) {
        kept->action = ACTION_WAIT;
        guess_flag_wait(draft, wait, "the loop waits for that");
    } else if (came_first_by_chance(draft, wait)) {
        kept->flags &= ~STEP_EARLIER;
        guess_flag_wait(draft, wait, "the loop can come first");
    }
}

/* A request's own semaphore is left out. But a task that takes more of it than there is waits for
 * the children that give it back. */
static void resolve_acquire(Draft *draft, const struct log_step *acquire)
{
    const struct log_hold *last = hold_of(draft, acquire->held);
    const struct log_resource *permits = &row_of(draft, LOG_RESOURCE, last->resource)->resource;
    int64_t taken = 0;
    for (const struct log_hold *hold = last; hold->id != 0; hold = hold_of(draft, hold->outer)) {
        taken += hold->resource == last->resource ? hold->permits : 0;
    }
    if ((permits->flags & RESOURCE_OWN) == 0 || (last->flags & HOLD_TRIED) != 0 ||
        taken <= permits->size) {
        return;
    }
    g_autofree bool *gives = g_new0(bool, draft->rows[LOG_STAGE]->len);
    for (guint id = 1; id < draft->rows[LOG_STEP]->len; id++) {
        struct log_step give = *step_of(draft, id);
        gives[give.stage] |= give.action == ACTION_GIVE && give.target == last->resource &&
                             give.stage != acquire->stage &&
                             stage_descends_from(draft, give.stage, acquire->stage);
    }
    struct log_step wait = *acquire;
    wait.timeout_ns = last->timeout_ns;
    add_waits(draft, &wait, gives, 0);
}

/* The task that an event loop handed a request to may pass it on before it is answered. */
static void guess_who_answered(Draft *draft, const struct log_step *call)
{
    g_autofree bool *is_below = g_new0(bool, draft->rows[LOG_STAGE]->len);
    for (guint id = 1; id < draft->rows[LOG_STAGE]->len && call->target != 0; id++) {
        int64_t parent = stage_of(draft, id)->parent;
        is_below[id] = parent == call->target || is_below[parent];
    }
    if (call->upto == LOG_WHOLE_TASK && add_waits(draft, call, is_below, 0)) {
        draft_add_guess(draft, call->site,
                        draft_text(draft,
                                   "The call at %s goes to %s. If a task that this starts gives "
                                   "the answer, the design can freeze.",
                                   site_place(draft, call->site),
                                   stage_title(draft, call->target)));
    }
}

void draft_add_implied_waits(Draft *draft)
{
    for (guint id = 1, count = draft->rows[LOG_STEP]->len; id < count; id++) {
        struct log_step step = *step_of(draft, id);
        if (step.action == ACTION_POLL && (step.flags & STEP_EXPLAINED) == 0) {
            resolve_poll(draft, &step);
        } else if ((step.action == ACTION_WAIT || step.action == ACTION_MAY_WAIT) &&
                   (step.flags & STEP_FLAG) != 0 && draft->is_wary) {
            guess_worse_flag(draft, &step);
        } else if (step.action == ACTION_ACQUIRE) {
            resolve_acquire(draft, &step);
        } else if (step.action == ACTION_WAIT && (step.flags & STEP_ANSWER) != 0 &&
                   draft->is_wary) {
            guess_who_answered(draft, &step);
        } else if (step.action == ACTION_MAY_WAIT && draft->is_wary) {
            row_of(draft, LOG_STEP, id)->step.action = ACTION_WAIT;
            draft_add_guess(draft, step.site,
                            draft_text(draft,
                                       "A callback waits at %s. If its future has already ended, "
                                       "it runs in %s, and the design can freeze.",
                                       site_place(draft, step.site),
                                       stage_title(draft, step.stage)));
        }
    }
}
