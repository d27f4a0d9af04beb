/* Turns the steps that a kind of task was seen to take into a stage of the scenario.
 *
 * Each logged step says what was held, so the acquires and releases are worked out from that. A
 * scenario waits only for a task's own children, so any other signaller is submitted as a copy. */
#include "draft.h"

#include "base/duration.h"

#define MAX_UNROLLED 16
/* Over fewer runs than this, a short time is mostly noise. */
#define WARM_RUNS 20
#define LEAST_COLD_WORK_NS (200 * NS_PER_MS)

struct builder {
    Draft *draft;
    const struct log_stage *stage;
    struct node node;
    GString *steps;
    GArray *held;         /* of const struct log_hold *, outermost first */
    GPtrArray *unawaited; /* of struct node */
    GPtrArray *awaited;
    bool is_in_pool, can_suspend;
    int64_t slept_ns, worked_ns;
};

static bool is_ours(const Draft *draft, int64_t site)
{
    return site != 0 && row_of(draft, LOG_SITE, site)->site.origin == ORIGIN_APPLICATION;
}

static void add_time(struct builder *b)
{
    int64_t runs = MAX(b->stage->started, 1);
    int64_t worked_ns = b->worked_ns / runs;
    bool counts = worked_ns >= (runs >= WARM_RUNS ? NS_PER_MS : LEAST_COLD_WORK_NS);
    int64_t duration_ns = b->slept_ns / runs + (counts ? worked_ns : 0);
    if (duration_ns >= NS_PER_MS) {
        g_string_append_printf(b->steps, "      - sleep: %s\n",
                               rough_duration(b->draft, duration_ns));
    }
    b->slept_ns = b->worked_ns = 0;
}

static void add_step(struct builder *b, const char *verb, const char *object, const char *modifiers,
                     int64_t site)
{
    const struct row *row = row_of(b->draft, LOG_SITE, site);
    add_time(b);
    g_string_append_printf(b->steps, "      - {%s: %s%s", verb, object, modifiers);
    if (row->site.line > 0 && row->file[0] != '\0') {
        g_autofree char *place = g_strdelimit(g_strdup(site_place(b->draft, site)), "\"\\", '_');
        g_string_append_printf(b->steps, ", at: \"%s\"", place);
    }
    g_string_append(b->steps, "}\n");
    /* A library starts its housekeeping under whichever method of the application's set it up. */
    b->node.is_ours |= is_ours(b->draft, site) && !g_str_equal(verb, "submit");
}

static const char *blocking(struct builder *b, int64_t timeout_ns, bool pins)
{
    bool is_timed = timeout_ns != LOG_NO_TIMEOUT;
    /* A limit is often passed on as the time that is left, just under the round figure. */
    return draft_text(b->draft, "%s%s%s", is_timed ? ", timeout: " : "",
                      is_timed ? rough_duration(b->draft, timeout_ns + timeout_ns / 20) : "",
                      pins && b->can_suspend ? ", pinned: true" : "");
}

static bool pins(const struct builder *b, int64_t held, bool yields)
{
    int64_t flags = 0;
    for (; held != 0; held = hold_of(b->draft, held)->outer) {
        flags |= hold_of(b->draft, held)->flags;
    }
    return (flags & HOLD_PINS) != 0 || (b->stage->pool != 0 && !yields);
}

static const char *count_text(Draft *draft, int64_t count)
{
    return count > 1 ? draft_text(draft, ", count: %" G_GINT64_FORMAT, count) : "";
}

/* Several permits are taken in one act, which a lock around the taking stands for. */
static void add_acquire(struct builder *b, const struct log_hold *hold)
{
    Draft *draft = b->draft;
    const char *name = resource_name(draft, hold->resource);
    const char *turn = draft_text(draft, "%s-turn", name);
    const char *limits = blocking(b, hold->timeout_ns, pins(b, hold->id, false));
    if (hold->permits > 1) {
        g_hash_table_insert(draft->gates, (char *)turn, "lock");
        add_step(b, "acquire", turn, limits, hold->site);
    }
    add_step(b, "acquire", name,
             draft_text(draft, "%s%s", count_text(draft, hold->permits), limits), hold->site);
    if (hold->permits > 1) {
        add_step(b, "release", turn, "", 0);
    }
    b->node.is_idle = false;
}

static void move_to(struct builder *b, int64_t held)
{
    g_autoptr(GArray) wanted = g_array_new(FALSE, FALSE, sizeof(struct log_hold));
    for (; held != 0; held = hold_of(b->draft, held)->outer) {
        const struct log_hold *hold = hold_of(b->draft, held);
        const struct row *row = row_of(b->draft, LOG_RESOURCE, hold->resource);
        /* A try never waits, so it is an acquire only where waiting would hold nothing up. */
        bool would_block = (hold->flags & HOLD_TRIED) != 0 && (b->is_in_pool || hold->outer != 0);
        if (!row->is_left_out && !row->is_handed_over && !would_block &&
            (hold->flags & HOLD_READ) == 0) {
            g_array_prepend_vals(wanted, hold, 1);
        }
    }
    guint kept = 0;
    for (guint i = 0; i < b->held->len; i++) {
        const struct log_hold *hold = &g_array_index(b->held, struct log_hold, i);
        if (kept < wanted->len &&
            g_array_index(wanted, struct log_hold, kept).resource == hold->resource) {
            kept++;
        } else {
            add_step(b, "release", resource_name(b->draft, hold->resource),
                     count_text(b->draft, hold->permits), 0);
        }
    }
    for (; kept < wanted->len; kept++) {
        add_acquire(b, &g_array_index(wanted, struct log_hold, kept));
    }
    g_array_set_size(b->held, 0);
    g_array_append_vals(b->held, wanted->data, wanted->len);
}

/* The permit that goes with each task of the child: its limit's, or one that it gives back. */
static const char *handed_permit(struct builder *b, const struct node *child, int64_t held)
{
    int limit = child->limit;
    if (limit > 0) {
        const char *gate = draft_text(b->draft, "%s-max%d", child->title, limit);
        g_hash_table_insert(b->draft->gates, (char *)gate,
                            (char *)draft_text(b->draft, "%d", limit));
        return gate;
    }
    for (; held != 0; held = hold_of(b->draft, held)->outer) {
        int64_t resource = hold_of(b->draft, held)->resource;
        const struct row *row = row_of(b->draft, LOG_RESOURCE, resource);
        if (row->is_handed_over && !row->is_left_out) {
            return resource_name(b->draft, resource);
        }
    }
    return NULL;
}

static void add_submit(struct builder *b, struct node *child, int64_t target,
                       const struct log_step *step)
{
    Draft *draft = b->draft;
    int64_t delay_ns = stage_of(draft, target)->delay_ns;
    int64_t percent = CLAMP(step->runs * 10 / MAX(b->stage->started, 1), 1, 10) * 10;
    const char *modifiers =
        draft_text(draft, "%s%s%s", delay_ns >= NS_PER_MS ? ", after: " : "",
                   delay_ns >= NS_PER_MS ? rough_duration(draft, delay_ns + delay_ns / 4) : "",
                   percent < 100 ? draft_text(draft, ", chance: %d%%", (int)percent) : "");
    const char *permit = handed_permit(b, child, step->action == ACTION_SUBMIT ? step->held : 0);
    int64_t site = stage_of(draft, target)->site;
    if (permit == NULL) {
        add_step(b, "submit", child->name,
                 draft_text(draft, "%s%s", count_text(draft, step->most), modifiers), site);
    }
    for (int i = 0; permit != NULL && i < CLAMP(step->most, 1, MAX_UNROLLED); i++) {
        add_step(b, "acquire", permit, "", site);
        add_step(b, "submit", child->name, draft_text(draft, ", hand_over: %s", permit), site);
    }
    g_ptr_array_add(b->node.children, child);
    g_ptr_array_add(b->unawaited, child);
    b->node.is_ours |= child->is_ours;
    b->node.is_idle = false;
}

static bool descends_from(const Draft *draft, int64_t stage, int64_t ancestor)
{
    for (guint hops = 0; stage != 0 && stage != ancestor && hops < LOG_MAX_ID; hops++) {
        stage = stage_of(draft, stage)->parent;
    }
    return stage == ancestor;
}

static bool has_wait_for(const Draft *draft, int64_t stage, int64_t target)
{
    const GPtrArray *steps = row_of(draft, LOG_STAGE, stage)->steps;
    for (guint i = 0; i < steps->len; i++) {
        const struct log_step *step = steps->pdata[i];
        if (step->action == ACTION_WAIT && step->target == target) {
            return true;
        }
    }
    return false;
}

static bool can_wait_for(struct builder *b, const struct log_step *step)
{
    Draft *draft = b->draft;
    const char *wait =
        draft_text(draft, "The wait in %s at %s", b->node.title, site_place(draft, step->site));
    if (step->target == b->stage->id) {
        if (is_ours(draft, step->site) &&
            (b->is_in_pool || (b->stage->flags & STAGE_SERVES) != 0)) {
            add_sentence(
                draft->design->doubts,
                draft_text(
                    draft,
                    "%s is for another task of its own kind, which a scenario cannot express.",
                    wait));
        }
        return false;
    }
    if (step->target == 0 && is_ours(draft, step->site)) {
        add_sentence(draft->design->notes,
                     draft_text(draft, "%s has no known signaller, and is left out.", wait));
    }
    return step->target != 0 && !descends_from(draft, b->stage->id, step->target) &&
           !row_of(draft, LOG_STAGE, step->target)->is_building;
}

static void add_wait(struct builder *b, const struct log_step *step, int64_t target, int64_t upto)
{
    Draft *draft = b->draft;
    const struct log_stage *awaited = stage_of(draft, target);
    bool is_descendant = descends_from(draft, target, b->stage->id);
    if (is_descendant && awaited->parent != b->stage->id) {
        add_wait(b, step, awaited->parent, LOG_WHOLE_TASK);
        if (has_wait_for(draft, awaited->parent, target) || (awaited->flags & STAGE_ENTRY) != 0) {
            return;
        }
    }
    /* A queue is first in, first out, so an earlier task of the same pool has its thread. */
    bool is_running =
        !is_descendant && ((awaited->flags & STAGE_SERVES) != 0 ||
                           ((step->flags & STEP_EARLIER) != 0 && awaited->pool == b->stage->pool));
    struct node *child = draft_build(draft, target, upto, !is_running);
    bool is_submitted = g_ptr_array_find(b->unawaited, child, NULL);
    if (child == NULL || child->is_idle ||
        (!is_submitted && g_ptr_array_find(b->awaited, child, NULL))) {
        return;
    }
    move_to(b, step->held);
    if (!is_submitted) {
        add_submit(b, child, target, step);
    }
    while (g_ptr_array_remove(b->unawaited, child)) {
    }
    g_ptr_array_add(b->awaited, child);
    const char *limits =
        blocking(b, step->timeout_ns, pins(b, step->held, (step->flags & STEP_YIELDS) != 0));
    add_step(b, "wait", child->name,
             draft_text(draft, "%s%s", limits, (step->flags & STEP_ALL) != 0 ? ", all: true" : ""),
             step->site);
}

bool stage_is_own_load(const Draft *draft, int64_t id)
{
    const struct log_stage *stage = stage_of(draft, id);
    const struct log_stage *parent = stage_of(draft, stage->parent);
    bool is_from_harness = (parent->flags & STAGE_HARNESS) != 0;
    if (stage->parent == 0 || (stage->flags & (STAGE_ENTRY | STAGE_PERIODIC | STAGE_SERVES)) != 0) {
        return true;
    }
    if ((stage->flags & STAGE_CONTINUATION) != 0) {
        return !has_wait_for(draft, stage->parent, id);
    }
    const GPtrArray *steps = row_of(draft, LOG_STAGE, stage->parent)->steps;
    for (guint i = 0; i < steps->len; i++) {
        const struct log_step *step = steps->pdata[i];
        if (step->action == ACTION_SUBMIT && step->target == id && step->held != 0) {
            return false;
        }
    }
    return is_from_harness && (stage->pool == 0 || (stage->flags & STAGE_DRIVEN) != 0);
}

static void add_logged_step(struct builder *b, const struct log_step *step)
{
    Draft *draft = b->draft;
    b->slept_ns += step->slept_ns;
    b->worked_ns += step->worked_ns;
    if (step->action == ACTION_ACQUIRE || step->action == ACTION_RELEASE) {
        move_to(b, step->held);
    } else if (step->action == ACTION_SUBMIT && !stage_is_own_load(draft, step->target)) {
        struct node *child = draft_build(draft, step->target, LOG_WHOLE_TASK, true);
        if (child != NULL && !child->is_idle &&
            (child->is_ours || has_wait_for(draft, b->stage->id, step->target))) {
            move_to(b, step->held);
            add_submit(b, child, step->target, step);
        }
    } else if (step->action == ACTION_WAIT && can_wait_for(b, step)) {
        bool only_drives = (b->stage->flags & STAGE_HARNESS) != 0 && step->held == 0 &&
                           (stage_is_own_load(draft, step->target) ||
                            stage_of(draft, step->target)->parent != b->stage->id);
        if (!only_drives) {
            add_wait(b, step, step->target, step->upto);
        }
    }
}

/* How many of the steps come before a signal. All of them, if none after it could block. */
static guint steps_before(const Draft *draft, const GPtrArray *steps, int64_t upto)
{
    guint count = 0;
    if (upto == LOG_WHOLE_TASK ||
        (upto != 0 &&
         !g_ptr_array_find((GPtrArray *)steps, &row_of(draft, LOG_STEP, upto)->step, &count))) {
        return steps->len;
    }
    count += upto != 0;
    for (guint i = count; i < steps->len; i++) {
        const struct log_step *step = steps->pdata[i];
        if ((step->action == ACTION_WAIT && step->target != 0) ||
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
    for (guint i = 0; stated == 0 && b->is_in_pool && i < steps->len; i++) {
        const struct log_step *step = steps->pdata[i];
        const struct log_hold *first = hold_of(draft, step->held);
        while (first->outer != 0) {
            first = hold_of(draft, first->outer);
        }
        if (step->action != ACTION_WAIT && step->action != ACTION_ACQUIRE) {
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

static struct node *finish(struct builder *b, int64_t pool)
{
    Draft *draft = b->draft;
    add_time(b);
    b->node.body = draft_text(
        draft, "%s    steps:\n%s",
        b->is_in_pool ? draft_text(draft, "    pool: %s\n", resource_name(draft, pool)) : "",
        b->steps->len > 0 ? b->steps->str : "      - sleep: 1ms\n");
    b->node.limit = find_limit(b);
    const char *key = draft_text(draft, "%s %d\n%s", b->node.title, b->node.limit, b->node.body);
    struct node *node = g_hash_table_lookup(draft->nodes, key);
    if (node == NULL) {
        node = g_memdup2(&b->node, sizeof b->node);
        node->name = node->is_idle ? node->title : unique_name(draft, node->title);
        g_ptr_array_ref(node->children);
        g_hash_table_insert(draft->nodes, (char *)key, node);
    }
    return node;
}

struct node *draft_build(Draft *draft, int64_t stage, int64_t upto, bool needs_thread)
{
    struct row *row = row_of(draft, LOG_STAGE, stage);
    guint count = steps_before(draft, row->steps, upto);
    const char *key = draft_text(draft, "%d %u %d", (int)stage, count, needs_thread);
    struct node *node = g_hash_table_lookup(draft->built, key);
    if (node != NULL || row->is_building) {
        return node;
    }
    int64_t pool = (row->stage.flags & STAGE_VIRTUAL) != 0 ? draft->carriers : row->stage.pool;
    const struct row *resource = row_of(draft, LOG_RESOURCE, pool);
    g_autoptr(GString) steps = g_string_new(NULL);
    g_autoptr(GArray) held = g_array_new(FALSE, FALSE, sizeof(struct log_hold));
    g_autoptr(GPtrArray) children = g_ptr_array_new();
    g_autoptr(GPtrArray) unawaited = g_ptr_array_new();
    g_autoptr(GPtrArray) awaited = g_ptr_array_new();
    bool is_in_pool = needs_thread && !resource->is_left_out;
    struct builder b = {
        .draft = draft,
        .stage = &row->stage,
        .steps = steps,
        .held = held,
        .unawaited = unawaited,
        .awaited = awaited,
        .node = {stage_title(draft, stage), .children = children, .is_idle = !is_in_pool,

                 .is_ours = is_ours(draft, row->stage.title)},
        .is_in_pool = is_in_pool,
        .can_suspend = is_in_pool && resource->resource.type != RESOURCE_POOL,
    };
    row->is_building = true;
    for (guint i = 0; i < count; i++) {
        add_logged_step(&b, row->steps->pdata[i]);
    }
    row->is_building = false;
    node = finish(&b, pool);
    g_hash_table_insert(draft->built, (char *)key, node);
    return node;
}
