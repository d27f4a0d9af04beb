/* Adds the waits that the logs only imply, such as for the tasks that may end a loop that polls.
 *
 * Nothing shows who sets a flag, so some of these waits are guesses. They stay out of the scenario,
 * and go into a second one that tells whether they could matter. */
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
            struct row row = {.step = {rows->len, step->stage, ACTION_WAIT, step->site, id,
                                       step->held, step->id, LOG_WHOLE_TASK, step->timeout_ns,
                                       step->flags & STEP_ANSWER, .runs = step->runs,
                                       .times = step->times}};
            g_array_append_val(rows, row);
        }
    }
    return rows->len > before;
}

static void resolve_poll(Draft *draft, const struct log_step *poll)
{
    g_autofree bool *is_suspect = find_suspects(draft, poll);
    if ((poll->flags & STEP_PARKS) != 0 && add_waits(draft, poll, is_suspect, STAGE_UNPARKS)) {
        return;
    }
    const char *title = stage_title(draft, poll->stage);
    const char *place = site_place(draft, poll->site);
    if (draft->is_wary && add_waits(draft, poll, is_suspect, 0)) {
        draft_add_guess(draft, poll->site,
                        draft_text(draft,
                                   "%s polls at %s. If that is for a task that it or its "
                                   "submitter started, the design can freeze.",
                                   title, place));
    }
    if ((poll->flags & (STEP_READS | STEP_PARKS)) == STEP_READS) {
        add_sentence(draft->design->notes,
                     draft_text(draft,
                                "The loop in %s at %s has no known signaller, and is left out.",
                                title, place));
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
        if (step.action == ACTION_POLL) {
            resolve_poll(draft, &step);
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
