/* Turns the steps that a kind of task was seen to take into a stage of the scenario. */
#include "builder.h"

#define MOST_REPEATS 1000

/* How many of the steps come before a signal. All of them, if none after it could block. */
static guint steps_before(const Draft *draft, const GPtrArray *steps, int64_t upto)
{
    guint count = 0;
    if (upto == LOG_WHOLE_TASK ||
        (upto != 0 && !g_ptr_array_find((GPtrArray *)steps, step_of(draft, upto), &count))) {
        return steps->len;
    }
    count += upto != 0;
    for (guint i = count; i < steps->len; i++) {
        const struct log_step *step = steps->pdata[i];
        if ((step->action == ACTION_WAIT && step->target != 0) || step->action == ACTION_PUT ||
            (step->action == ACTION_ACQUIRE &&
             !row_of(draft, LOG_RESOURCE, hold_of(draft, step->held)->resource)->is_left_out)) {
            return count;
        }
    }
    return steps->len;
}

/* A pool's task that waits only under a permit that it merely tried for is bounded by that permit,
 * since the tasks that it turns away end at once. */
static int find_limit(const struct builder *b)
{
    const Draft *draft = b->draft;
    int stated = GPOINTER_TO_INT(g_hash_table_lookup(draft->limits, b->node.title));
    const GPtrArray *steps = row_of(draft, LOG_STAGE, b->stage->id)->steps;
    int64_t gate = 0;
    for (guint i = 0; stated == 0 && b->pool != 0 && i < steps->len; i++) {
        const struct log_step *step = steps->pdata[i];
        const struct log_hold *first = hold_of(draft, step->held);
        while (first->outer != 0) {
            first = hold_of(draft, first->outer);
        }
        if (step->action != ACTION_WAIT && step->action != ACTION_ACQUIRE &&
            step->action != ACTION_PUT) {
            continue;
        }
        if ((first->flags & HOLD_TRIED) == 0 || (gate != 0 && gate != first->resource)) {
            return 0;
        }
        gate = first->resource;
    }
    const struct row *row = row_of(draft, LOG_RESOURCE, gate);
    return row->is_left_out ? stated : (int)row->resource.size;
}

/* Frees what the builder holds. */
static struct node *finish(struct builder *b)
{
    Draft *draft = b->draft;
    add_time(b);
    b->node.body = draft_text(
        draft, "%s    steps:\n%s",
        b->pool != 0 ? draft_text(draft, "    pool: %s\n", resource_name(draft, b->pool)) : "",
        b->steps->len > 0 ? b->steps->str : "      - sleep: 1ms\n");
    b->node.limit = find_limit(b);
    const char *key = draft_text(draft, "%s %d\n%s", b->node.title, b->node.limit, b->node.body);
    struct node *node = g_hash_table_lookup(draft->nodes, key);
    if (node == NULL) {
        node = g_memdup2(&b->node, sizeof b->node);
        node->name = node->is_idle ? node->title : unique_name(draft, node->title);
        node->shape = draft->is_condensed ? shape_of(draft, node->body) : node->body;
        if (!node->is_idle) {
            g_hash_table_insert(draft->shapes, (char *)node->name, (char *)node->shape);
        }
        g_ptr_array_ref(node->children);
        g_hash_table_insert(draft->nodes, (char *)key, node);
    }
    g_string_free(b->steps, TRUE);
    g_array_unref(b->held);
    g_ptr_array_unref(b->node.children);
    g_ptr_array_unref(b->unawaited);
    g_ptr_array_unref(b->awaited);
    g_hash_table_unref(b->stretches);
    return node;
}

static struct builder begin(Draft *draft, struct part part, const char *title)
{
    const struct log_stage *stage = stage_of(draft, part.stage);
    int64_t pool = (stage->flags & STAGE_VIRTUAL) != 0 ? draft->carriers : stage->pool;
    bool is_ours = site_is_ours(draft, stage->title);
    bool matters = pool_can_run_out(draft, pool) ||
                   (is_ours && !row_of(draft, LOG_RESOURCE, pool)->is_left_out);
    pool = matters && !part.has_thread ? pool : 0;
    return (struct builder){
        .draft = draft,
        .stage = stage,
        .part = part,
        .node = {title, .children = g_ptr_array_new(), .is_idle = pool == 0, .is_ours = is_ours},
        .steps = g_string_new(NULL),
        .held = g_array_new(FALSE, FALSE, sizeof(struct log_hold)),
        .unawaited = g_ptr_array_new(),
        .awaited = g_ptr_array_new(),
        .pool = pool,
        .stretches = g_hash_table_new(NULL, NULL),
    };
}

/* A group's child that needs nothing but a thread is never in anyone's way. */
static bool is_brief_group_child(struct builder *b, int64_t child)
{
    const GPtrArray *steps = row_of(b->draft, LOG_STAGE, b->stage->id)->steps;
    for (guint i = 0; i < steps->len; i++) {
        const struct log_step *step = steps->pdata[i];
        if ((step->flags & STEP_HELPS) != 0 && step->target == child) {
            const struct node *node =
                draft_build(b->draft, (struct part){child, LOG_WHOLE_TASK, .has_thread = true});
            return node == NULL || node->is_idle;
        }
    }
    return false;
}

static void add_logged_submit(struct builder *b, const struct log_step *step)
{
    Draft *draft = b->draft;
    if (is_brief_group_child(b, step->target)) {
        return;
    }
    int parties = count_parties(draft, step->target);
    struct node *child =
        draft_build(draft, (struct part){step->target, LOG_WHOLE_TASK, .parties = parties});
    if (child != NULL && !child->is_idle &&
        (child->is_ours || stage_waits_for(draft, b->stage->id, step->target))) {
        /* The first of the tasks that meet submits the rest. */
        struct log_step submit = *step;
        submit.most = parties > 0 ? 1 : step->most;
        move_to(b, step->held);
        add_submit(b, child, step->target, &submit);
    }
}

static void add_logged_step(struct builder *b, const struct log_step *step, int64_t repeats)
{
    b->slept_ns = MIN(b->slept_ns + step->slept_ns / repeats, LONGEST_NS);
    b->worked_ns = MIN(b->worked_ns + step->worked_ns / repeats, LONGEST_NS);
    if (step->action == ACTION_ACQUIRE || step->action == ACTION_RELEASE) {
        move_to(b, step->held);
        add_read(b, step->action == ACTION_ACQUIRE ? step->held : 0);
    } else if (step->action == ACTION_SUBMIT && !stage_is_own_load(b->draft, step->target)) {
        add_logged_submit(b, step);
    } else if (step->action == ACTION_WAIT) {
        add_logged_wait(b, step);
    } else if (step->action == ACTION_PUT) {
        add_logged_put(b, step);
    }
}

/* How often a task goes through the two steps in a row, if they submit one child and await it. */
static int64_t count_repeats(const struct builder *b, const struct log_step *submit,
                             const struct log_step *wait)
{
    bool is_loop = submit->action == ACTION_SUBMIT && submit->most == 1 &&
                   wait->action == ACTION_WAIT && wait->target == submit->target &&
                   wait->held == submit->held && (wait->flags & STEP_FORKED) == 0 &&
                   !stage_is_own_load(b->draft, submit->target);
    /* A thread of its own may loop for as long as the program happens to run. */
    return is_loop && b->pool != 0 ? MIN(submit->times / MAX(submit->runs, 1), MOST_REPEATS) : 1;
}

/* `count` on the submit would have the children run side by side, so the two steps become a stage
 * that is called. */
static void add_loop(struct builder *b, const struct log_step *submit, const struct log_step *wait,
                     int64_t repeats)
{
    move_to(b, submit->held);
    struct builder turn = begin(b->draft, b->part, draft_text(b->draft, "%s-each", b->node.title));
    turn.node.is_idle = true;
    g_array_append_vals(turn.held, b->held->data, b->held->len);
    add_logged_step(&turn, submit, repeats);
    add_logged_step(&turn, wait, repeats);
    struct node *node = finish(&turn);
    if (!node->is_idle) {
        add_step(b, "call", node->name, count_text(b->draft, repeats), submit->site);
        add_child(b, node);
    }
}

static int64_t find_common_pool(const Draft *draft)
{
    for (guint id = 1; id < draft->rows[LOG_RESOURCE]->len; id++) {
        const struct row *row = row_of(draft, LOG_RESOURCE, id);
        if (row->resource.type == RESOURCE_SUSPENDING_POOL && row->resource.site == 0 &&
            !row->is_left_out) {
            return id;
        }
    }
    return 0;
}

/* A fork's wait is its forker's. But a fork, as of a parallel stream, may also be on a thread of
 * the common pool, and keep that thread from the pool's other tasks. */
static void add_forks(struct builder *b, const struct log_step *wait)
{
    Draft *draft = b->draft;
    int64_t pool = find_common_pool(draft);
    if (pool == 0 || wait->action != ACTION_WAIT ||
        (wait->flags & (STEP_FORKED | STEP_YIELDS)) != STEP_FORKED ||
        row_of(draft, LOG_RESOURCE, b->stage->pool)->resource.type == RESOURCE_SUSPENDING_POOL) {
        return;
    }
    struct builder fork = begin(draft, b->part, draft_text(draft, "%s-fork", b->node.title));
    struct log_stage in_pool = *b->stage;
    struct log_step alone = *wait;
    fork.pool = in_pool.pool = pool;
    fork.stage = &in_pool;
    fork.node.is_idle = true;
    alone.held = 0;
    add_logged_wait(&fork, &alone);
    struct node *node = finish(&fork);
    if (!node->is_idle) {
        int64_t count = MIN(wait->runs / MAX(b->stage->started, 1),
                            row_of(draft, LOG_RESOURCE, pool)->resource.size);
        add_step(b, "submit", node->name, count_text(draft, count), wait->site);
        add_child(b, node);
    }
}

static void add_logged_steps(struct builder *b, const GPtrArray *steps, guint count)
{
    Draft *draft = b->draft;
    /* What a dropped repeat would leave running, another request can leave, if any number come. */
    bool was_bounded = draft->is_under_bound;
    draft->is_under_bound |= (b->stage->flags & STAGE_PERIODIC) != 0 ||
                             stage_is_resident(draft, b->stage->id) || find_limit(b) > 0;
    for (guint i = 0; i < count; i++) {
        int64_t repeats =
            i + 1 < count ? count_repeats(b, steps->pdata[i], steps->pdata[i + 1]) : 1;
        if (repeats > 1) {
            add_loop(b, steps->pdata[i], steps->pdata[i + 1], repeats);
            i++;
        } else {
            add_forks(b, steps->pdata[i]);
            add_logged_step(b, steps->pdata[i], 1);
        }
        if (draft->is_condensed && !draft->is_under_bound) {
            end_stretch(b, steps->pdata[i]);
        }
    }
    draft->is_under_bound = was_bounded;
}

struct node *draft_build(Draft *draft, struct part part)
{
    struct row *row = row_of(draft, LOG_STAGE, part.stage);
    /* Tasks that meet signal before they wait, and none gets past the signal alone. */
    guint count = part.is_bare       ? 0
                  : part.parties > 0 ? row->steps->len
                                     : steps_before(draft, row->steps, part.upto);
    const char *key = draft_text(draft, "%d %u %d%d%d %d", (int)part.stage, count, part.has_thread,
                                 part.is_draining, part.is_filling, part.parties);
    struct node *node = g_hash_table_lookup(draft->built, key);
    bool is_next_party = part.parties > 0 && part.parties < row->parties_left;
    if (node != NULL || (row->is_building && !part.is_bare && !is_next_party)) {
        return node;
    }
    struct builder b = begin(draft, part, stage_title(draft, part.stage));
    struct row before = *row;
    row->is_building = true;
    row->parties_left = part.parties;
    add_logged_steps(&b, row->steps, count);
    row->is_building = before.is_building;
    row->parties_left = before.parties_left;
    node = finish(&b);
    g_hash_table_insert(draft->built, (char *)key, node);
    return node;
}
