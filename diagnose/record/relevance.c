/* Decides which pools, permits and locks the scenario needs, and says what it cannot express. */
#include "draft.h"

static struct row *resource_at(const Draft *draft, int64_t id)
{
    return row_of(draft, LOG_RESOURCE, id);
}

static bool is_awaited_by_submitter(const Draft *draft, int64_t pool)
{
    for (guint id = 1; id < draft->rows[LOG_STEP]->len; id++) {
        const struct log_step *step = step_of(draft, id);
        if (step->action == ACTION_WAIT && stage_of(draft, step->target)->pool == pool &&
            stage_of(draft, step->stage)->pool != pool) {
            return true;
        }
    }
    return false;
}

bool is_said_unshared(const Draft *draft, const char *title)
{
    void *limit = NULL;
    return g_hash_table_lookup_extended(draft->limits, title, NULL, &limit) && limit == NULL;
}

static void leave_out_own(Draft *draft, int64_t id)
{
    struct row *row = resource_at(draft, id);
    if ((row->resource.flags & RESOURCE_UNPROVED) != 0 ||
        is_said_unshared(draft, resource_title(draft, id))) {
        row->is_left_out = true;
    } else if (row->resource.type >= RESOURCE_QUEUE) {
        row->is_left_out = row->resource.type == RESOURCE_UNKNOWN_POOL ||
                           (row->resource.flags & RESOURCE_OWN) != 0;
    } else if ((row->resource.flags & RESOURCE_OWN) != 0 &&
               (row->resource.type == RESOURCE_PERMITS || is_awaited_by_submitter(draft, id))) {
        row->is_left_out = true;
        if (!site_is_ours(draft, row->resource.site)) {
            return;
        }
        add_sentence(
            draft->design->notes,
            draft_text(draft,
                       "What is made at %s was taken to be one request's own, and is left out.",
                       site_place(draft, row->resource.site)));
    }
}

/* Marks every hold of that resource that was taken at the same place. */
static void mark_handed_over(Draft *draft, const struct log_hold *handed)
{
    for (guint id = 1; id < draft->rows[LOG_HOLD]->len; id++) {
        struct row *row = row_of(draft, LOG_HOLD, id);
        row->is_handed_over |=
            row->hold.resource == handed->resource && row->hold.site == handed->site;
    }
}

static void classify_give(Draft *draft, const struct log_step *give)
{
    struct row *row = resource_at(draft, give->target);
    bool is_handed_over = false;
    for (guint id = 1; id < draft->rows[LOG_STEP]->len; id++) {
        const struct log_step *step = step_of(draft, id);
        int64_t held =
            step->action == ACTION_SUBMIT && step->target == give->stage ? step->held : 0;
        for (; held != 0; held = hold_of(draft, held)->outer) {
            if (hold_of(draft, held)->resource == give->target) {
                mark_handed_over(draft, hold_of(draft, held));
                is_handed_over = true;
            }
        }
    }
    if (!is_handed_over && !row->is_left_out) {
        row->is_left_out = true;
        add_sentence(draft->design->doubts,
                     draft_text(draft,
                                "%s is released by tasks that neither took it nor were handed it.",
                                resource_title(draft, give->target)));
    }
}

/* A lock matters only if it is held through a wait, or while something that matters is taken. */
static bool drop_brief_locks(Draft *draft)
{
    g_autofree bool *matters = g_new0(bool, draft->rows[LOG_RESOURCE]->len);
    for (guint id = 1; id < draft->rows[LOG_STEP]->len; id++) {
        const struct log_step *step = step_of(draft, id);
        const struct log_hold *last = hold_of(draft, step->held);
        bool waits =
            step->action == ACTION_PUT || (step->action == ACTION_WAIT && step->target != 0);
        int64_t held = waits ? step->held : 0;
        if (step->action == ACTION_ACQUIRE && !resource_at(draft, last->resource)->is_left_out) {
            held = last->outer;
        }
        bool takes_lock =
            !waits && resource_at(draft, last->resource)->resource.type == RESOURCE_LOCK;
        for (; held != 0; held = hold_of(draft, held)->outer) {
            const struct log_resource *outer =
                &resource_at(draft, hold_of(draft, held)->resource)->resource;
            /* As one lock, many would make up circles. The recorder has checked their order. */
            matters[hold_of(draft, held)->resource] |=
                !takes_lock || (outer->flags & RESOURCE_MANY) == 0;
        }
    }
    bool has_dropped = false;
    for (guint id = 1; id < draft->rows[LOG_RESOURCE]->len; id++) {
        struct row *row = resource_at(draft, id);
        if (row->resource.type == RESOURCE_LOCK && !matters[id] && !row->is_left_out) {
            has_dropped = row->is_left_out = true;
        }
    }
    return has_dropped;
}

static bool has_writer(const Draft *draft, int64_t lock)
{
    for (guint id = 1; id < draft->rows[LOG_HOLD]->len; id++) {
        if (hold_of(draft, id)->resource == lock && (hold_of(draft, id)->flags & HOLD_READ) == 0) {
            return true;
        }
    }
    return false;
}

/* A writer, or a reader that queues behind one, waits for a reader as it would for a writer. */
static void take_readers_for_writers(Draft *draft)
{
    for (guint id = 1; id < draft->rows[LOG_HOLD]->len; id++) {
        struct log_hold *hold = &row_of(draft, LOG_HOLD, id)->hold;
        if ((hold->flags & HOLD_READ) == 0 || !has_writer(draft, hold->resource)) {
            continue;
        }
        hold->flags &= ~HOLD_READ;
        draft_add_guess(draft, hold->site,
                        draft_text(draft,
                                   "%s is read at %s. If a writer comes while that is held, the "
                                   "design can freeze.",
                                   resource_title(draft, hold->resource),
                                   site_place(draft, hold->site)));
    }
}

static void examine_holds(Draft *draft, const struct log_step *step)
{
    for (int64_t id = step->held; id != 0; id = hold_of(draft, id)->outer) {
        const struct log_hold *hold = hold_of(draft, id);
        const struct row *row = resource_at(draft, hold->resource);
        if (step->action == ACTION_END && !row->is_left_out &&
            !row_of(draft, LOG_HOLD, id)->is_handed_over &&
            (stage_of(draft, step->stage)->flags & STAGE_HARNESS) == 0) {
            add_sentence(
                draft->design->doubts,
                draft_text(draft, "%s, taken at %s, was not given back by the end of its task.",
                           resource_title(draft, hold->resource), site_place(draft, hold->site)));
        }
        for (guint pool = 1; (hold->flags & HOLD_PINS) != 0 && !row->is_left_out &&
                             pool < draft->rows[LOG_RESOURCE]->len;
             pool++) {
            draft->carriers = resource_at(draft, pool)->resource.type == RESOURCE_CARRIERS
                                  ? pool
                                  : draft->carriers;
        }
    }
}

void draft_choose_resources(Draft *draft)
{
    resource_at(draft, 0)->is_left_out = true;
    for (guint id = 1; id < draft->rows[LOG_RESOURCE]->len; id++) {
        leave_out_own(draft, id);
    }
    for (guint id = 1; id < draft->rows[LOG_STEP]->len; id++) {
        if (step_of(draft, id)->action == ACTION_GIVE) {
            classify_give(draft, step_of(draft, id));
        }
    }
    if (draft->is_wary) {
        take_readers_for_writers(draft);
    }
    while (drop_brief_locks(draft)) {
    }
    for (guint id = 1; id < draft->rows[LOG_STEP]->len; id++) {
        examine_holds(draft, step_of(draft, id));
    }
}
