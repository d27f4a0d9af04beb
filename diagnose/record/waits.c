/* Turns each kind of logged wait into steps. A scenario waits only for a task's own children, so
 * any other signaller is submitted as a copy. */
#include "builder.h"

#include "base/duration.h"

#define MAX_PARTIES 64

static const char *wait_text(struct builder *b, const char *noun, const struct log_step *step,
                             const char *predicate)
{
    return draft_text(b->draft, "The %s in %s at %s %s", noun, b->node.title,
                      site_place(b->draft, step->site), predicate);
}

static void add_wait_for(struct builder *b, struct node *child, int64_t target,
                         const struct log_step *step)
{
    if (child == NULL || child->is_idle) {
        return;
    }
    bool is_submitted = g_ptr_array_find(b->unawaited, child, NULL);
    if (!is_submitted && g_ptr_array_find(b->awaited, child, NULL)) {
        return;
    }
    move_to(b, step->held);
    if (!is_submitted) {
        add_submit(b, child, target, step);
    }
    while (g_ptr_array_remove(b->unawaited, child)) {
    }
    g_ptr_array_add(b->awaited, child);
    add_step(b, "wait", child->name,
             draft_text(b->draft, "%s%s", blocking_like(b, step),
                        (step->flags & STEP_ALL) != 0 ? ", all: true" : ""),
             step->site);
}

/* Whether the signaller has a thread before anyone waits for it. */
static bool is_running(const struct builder *b, const struct log_step *step, int64_t target)
{
    const struct log_stage *awaited = stage_of(b->draft, target);
    if ((step->flags & STEP_RUNNING) != 0) {
        return true;
    }
    if (stage_descends_from(b->draft, target, b->stage->id)) {
        return false;
    }
    /* A queue is first in, first out, so an earlier task of the same pool has its thread. That
     * does not hold for one that a timer releases. */
    bool is_timed = (awaited->flags & STAGE_PERIODIC) != 0 || awaited->delay_ns >= NS_PER_MS;
    return stage_is_resident(b->draft, target) ||
           ((step->flags & STEP_EARLIER) != 0 && awaited->pool == b->stage->pool && !is_timed);
}

static void add_wait(struct builder *b, const struct log_step *step, int64_t target, int64_t upto)
{
    Draft *draft = b->draft;
    const struct log_stage *awaited = stage_of(draft, target);
    bool is_descendant = stage_descends_from(draft, target, b->stage->id);
    /* What a library's own thread did before was for others. */
    if (pool_is_unknown(draft, awaited->pool) && !site_is_ours(draft, awaited->title)) {
        return;
    }
    if (is_descendant && awaited->parent != b->stage->id) {
        add_wait(b, step, awaited->parent, LOG_WHOLE_TASK);
        if (stage_waits_for(draft, awaited->parent, target) ||
            (awaited->flags & STAGE_ENTRY) != 0) {
            return;
        }
    }
    struct part part = {target, upto, .has_thread = is_running(b, step, target),
                        .is_filling = !is_descendant && (step->flags & STEP_QUEUE) != 0,
                        .parties = count_parties(draft, target)};
    add_wait_for(b, draft_build(draft, part), target, step);
}

/* A joiner runs the children that no thread has taken, so it needs what they need but a thread. */
static void add_join(struct builder *b, const struct log_step *step)
{
    struct node *child =
        draft_build(b->draft, (struct part){step->target, LOG_WHOLE_TASK, .has_thread = true});
    if (child != NULL && !child->is_idle) {
        move_to(b, step->held);
        add_step(b, "call", child->name, "", step->site);
        add_child(b, child);
    }
}

/* A call needs a thread of the server's pool, whatever the handler does then. */
static void add_call_to_self(struct builder *b, const struct log_step *step)
{
    Draft *draft = b->draft;
    bool is_circular = row_of(draft, LOG_STAGE, step->target)->is_building ||
                       stage_descends_from(draft, b->stage->id, step->target);
    struct part part = {step->target, is_circular ? 0 : step->upto, .is_bare = is_circular};
    add_wait_for(b, draft_build(draft, part), step->target, step);
    if (step->target == b->stage->id && b->held->len > 0) {
        add_sentence(draft->design->doubts,
                     wait_text(b, "call", step,
                               "comes back to the same handler, which may need what it holds."));
    }
}

int count_parties(const Draft *draft, int64_t id)
{
    const struct row *row = row_of(draft, LOG_STAGE, id);
    bool meets = false;
    for (guint i = 0; i < row->steps->len; i++) {
        const struct log_step *step = row->steps->pdata[i];
        meets |=
            step->action == ACTION_WAIT && step->target == id && (step->flags & STEP_MEETS) != 0;
    }
    const GPtrArray *steps = row_of(draft, LOG_STAGE, row->stage.parent)->steps;
    for (guint i = 0; meets && pool_can_run_out(draft, row->stage.pool) && i < steps->len; i++) {
        const struct log_step *step = steps->pdata[i];
        if (step->action == ACTION_SUBMIT && step->target == id && step->most > 1 &&
            step->most <= MAX_PARTIES && !stage_is_own_load(draft, id)) {
            return (int)step->most;
        }
    }
    return 0;
}

/* Tasks that meet each keep a thread until the last has one. So does a chain, in which each submits
 * the next and waits for it. */
static void add_meeting(struct builder *b, const struct log_step *step)
{
    if (!b->has_met && b->part.parties > 1) {
        struct part next = {b->stage->id, LOG_WHOLE_TASK, .parties = b->part.parties - 1};
        struct log_step always = *step;
        always.runs = b->stage->started;
        add_wait_for(b, draft_build(b->draft, next), b->stage->id, &always);
    }
    b->has_met = true;
}

static void add_wait_for_own_kind(struct builder *b, const struct log_step *step)
{
    bool meets = (step->flags & STEP_MEETS) != 0;
    if (meets && b->part.parties > 0) {
        add_meeting(b, step);
        return;
    }
    /* A test that submits the tasks in person has shown that its pool has room for them all. */
    bool is_harmless = meets ? (b->stage->flags & STAGE_DRIVEN) != 0
                             : (step->flags & STEP_EARLIER) != 0 && b->held->len == 0;
    if (!is_harmless && site_is_ours(b->draft, step->site) && pool_can_run_out(b->draft, b->pool)) {
        add_sentence(
            b->draft->design->doubts,
            wait_text(b, "wait", step,
                      "is for another task of its own kind, which a scenario cannot express."));
    }
}

/* A test or a network client that holds nothing only sends the load. */
static bool only_drives(const struct builder *b, const struct log_step *step)
{
    const Draft *draft = b->draft;
    if (holds_anything(draft, step->held)) {
        return false;
    }
    if ((b->stage->flags & STAGE_HARNESS) != 0) {
        return stage_is_own_load(draft, step->target) ||
               stage_of(draft, step->target)->parent != b->stage->id;
    }
    return (step->flags & STEP_ANSWER) != 0 && !pool_can_run_out(draft, b->stage->pool) &&
           (stage_is_own_load(draft, b->stage->id) || !site_is_ours(draft, step->site));
}

void add_logged_wait(struct builder *b, const struct log_step *step)
{
    Draft *draft = b->draft;
    if (step->target == 0) {
        if (site_is_ours(draft, step->site)) {
            add_sentence(draft->design->notes,
                         wait_text(b, "wait", step, "has no known signaller, and is left out."));
        }
    } else if (only_drives(b, step) || (b->part.is_draining && (step->flags & STEP_QUEUE) != 0)) {
        return;
    } else if ((step->flags & STEP_ANSWER) != 0) {
        add_call_to_self(b, step);
    } else if ((step->flags & STEP_HELPS) != 0) {
        add_join(b, step);
    } else if (step->target == b->stage->id) {
        add_wait_for_own_kind(b, step);
    } else if (!stage_descends_from(draft, b->stage->id, step->target) &&
               !row_of(draft, LOG_STAGE, step->target)->is_building) {
        add_wait(b, step, step->target, step->upto);
    }
}

/* What must run before `take` makes room. NULL if it is free to run at any time. */
static struct node *build_taker(struct builder *b, const struct log_step *take)
{
    Draft *draft = b->draft;
    const struct log_stage *taker = stage_of(draft, take->stage);
    if (stage_descends_from(draft, b->stage->id, take->stage)) {
        return NULL;
    }
    /* One that loops comes back for the next item only when it has dealt with the last. */
    bool loops = (taker->flags & STAGE_SERVES) != 0 || taker->pool == 0;
    bool is_earlier = taker->parent == b->stage->parent && taker->id < b->stage->id;
    struct node *node = draft_build(
        draft, (struct part){take->stage, loops ? LOG_WHOLE_TASK : take->after,
                             .has_thread = stage_is_resident(draft, take->stage) ||
                                           (is_earlier && taker->pool == b->stage->pool),
                             .is_draining = true});
    return node != NULL && !node->is_idle ? node : NULL;
}

/* The room in a queue that all requests share is a set of permits. Each item's goes to its taker.
 */
static void add_shared_put(struct builder *b, const struct log_step *step, struct node *taker)
{
    const char *room = resource_name(b->draft, step->target);
    move_to(b, step->held);
    for (int i = 0; i < CLAMP(step->times / MAX(step->runs, 1), 1, MAX_UNROLLED); i++) {
        add_step(b, "acquire", room, blocking_like(b, step), step->site);
        add_step(b, "submit", taker->name, draft_text(b->draft, ", hand_over: %s", room),
                 step->site);
    }
    add_child(b, taker);
}

void add_logged_put(struct builder *b, const struct log_step *step)
{
    Draft *draft = b->draft;
    const struct row *queue = row_of(draft, LOG_RESOURCE, step->target);
    if (b->part.is_filling || (queue->is_left_out && (step->flags & STEP_OVERFLOWS) == 0)) {
        return;
    }
    const struct log_step *chosen = NULL;
    struct node *taker = NULL;
    bool takes_too = false;
    for (guint id = 1; id < draft->rows[LOG_STEP]->len; id++) {
        const struct log_step *take = step_of(draft, id);
        if (take->action != ACTION_TAKE || take->target != step->target) {
            continue;
        }
        if (take->stage == b->stage->id) {
            takes_too = true;
            continue;
        }
        chosen = take;
        taker = build_taker(b, take);
        if (taker == NULL) {
            return;
        }
    }
    if (taker != NULL && (queue->is_left_out || step->times > step->runs * queue->resource.size)) {
        add_wait_for(b, taker, chosen->stage, step);
    } else if (taker != NULL) {
        add_shared_put(b, step, taker);
    } else if (site_is_ours(draft, step->site) && (b->stage->flags & STAGE_HARNESS) == 0) {
        add_sentence(takes_too ? draft->design->doubts : draft->design->notes,
                     wait_text(b, "put", step,
                               takes_too ? "is into a bounded queue that only its own kind empties."
                                         : "has no known taker, and is left out."));
    }
}
