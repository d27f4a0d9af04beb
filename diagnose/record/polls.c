/* Turns each loop that polls into waits for the tasks that may be what ends it.
 *
 * Nothing shows who sets a flag, so most of these waits are guesses. They stay out of the scenario,
 * and go into a second one that tells whether they could matter. */
#include "draft.h"

static struct log_step step_at(const Draft *draft, int64_t id)
{
    return row_of(draft, LOG_STEP, id)->step;
}

/* Marks the stages that were submitted, and not awaited, on the way to the step `last`. */
static void mark_unawaited(const Draft *draft, int64_t last, bool *marked)
{
    g_autofree bool *is_awaited = g_new0(bool, draft->rows[LOG_STAGE]->len);
    for (int64_t id = last; id != 0;) {
        struct log_step step = step_at(draft, id);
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
        struct log_step step = step_at(draft, id);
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

/* For each suspect that has all of those flags. Returns whether there was one. */
static bool add_waits(Draft *draft, const struct log_step *poll, const bool *is_suspect, int flags)
{
    GArray *rows = draft->rows[LOG_STEP];
    guint before = rows->len;
    for (guint id = 1; id < draft->rows[LOG_STAGE]->len; id++) {
        if (is_suspect[id] && (stage_of(draft, id)->flags & flags) == flags) {
            struct row row = {.step = {rows->len, poll->stage, ACTION_WAIT, poll->site, id,
                                       poll->held, poll->id, LOG_WHOLE_TASK, LOG_NO_TIMEOUT,
                                       .runs = poll->runs, .times = poll->times}};
            g_array_append_val(rows, row);
        }
    }
    return rows->len > before;
}

void draft_resolve_polls(Draft *draft)
{
    for (guint id = 1, count = draft->rows[LOG_STEP]->len; id < count; id++) {
        struct log_step poll = step_at(draft, id);
        if (poll.action != ACTION_POLL) {
            continue;
        }
        g_autofree bool *is_suspect = find_suspects(draft, &poll);
        if ((poll.flags & STEP_PARKS) != 0 && add_waits(draft, &poll, is_suspect, STAGE_UNPARKS)) {
            continue;
        }
        const char *title = stage_title(draft, poll.stage);
        const char *place = site_place(draft, poll.site);
        if (draft->is_wary && add_waits(draft, &poll, is_suspect, 0)) {
            draft_add_guess(
                draft, poll.site,
                draft_text(
                    draft,
                    "%s polls at %s. If that is for a task that it or its submitter started, the "
                    "design can freeze.",
                    title, place));
        }
        if ((poll.flags & (STEP_READS | STEP_PARKS)) == STEP_READS) {
            add_sentence(draft->design->notes,
                         draft_text(draft,
                                    "The loop in %s at %s has no known signaller, and is left out.",
                                    title, place));
        }
    }
}
