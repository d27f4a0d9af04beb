/* Writes a stage's steps. Each logged step says what was held, so the acquires and releases are
 * worked out from that. */
#include "builder.h"

#include "base/duration.h"

/* Over fewer runs than this, a short time is mostly noise. */
#define WARM_RUNS 20
#define LEAST_COLD_WORK_NS (200 * NS_PER_MS)

void add_time(struct builder *b)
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

void add_step(struct builder *b, const char *verb, const char *object, const char *modifiers,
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
    b->node.is_ours |= site_is_ours(b->draft, site) && !g_str_equal(verb, "submit");
}

static const char *blocking(struct builder *b, int64_t timeout_ns, bool pins)
{
    bool can_suspend =
        b->pool != 0 && row_of(b->draft, LOG_RESOURCE, b->pool)->resource.type != RESOURCE_POOL;
    bool is_timed = timeout_ns != LOG_NO_TIMEOUT;
    /* A limit is often passed on as the time that is left, just under the round figure. */
    return draft_text(b->draft, "%s%s%s", is_timed ? ", timeout: " : "",
                      is_timed ? rough_duration(b->draft, timeout_ns + timeout_ns / 20) : "",
                      pins && can_suspend ? ", pinned: true" : "");
}

static bool pins(const struct builder *b, int64_t held, bool yields)
{
    int64_t flags = 0;
    for (; held != 0; held = hold_of(b->draft, held)->outer) {
        flags |= hold_of(b->draft, held)->flags;
    }
    return (flags & HOLD_PINS) != 0 || (b->stage->pool != 0 && !yields);
}

const char *blocking_like(struct builder *b, const struct log_step *step)
{
    return blocking(b, step->timeout_ns, pins(b, step->held, (step->flags & STEP_YIELDS) != 0));
}

const char *count_text(Draft *draft, int64_t count)
{
    return count > 1 ? draft_text(draft, ", count: %" G_GINT64_FORMAT, count) : "";
}

/* Several permits are taken in one act, which a lock around the taking stands for. */
static void add_acquire(struct builder *b, const struct log_hold *hold)
{
    Draft *draft = b->draft;
    const char *name = resource_name(draft, hold->resource);
    const char *turn = draft_text(draft, "%s-turn", name);
    const char *limits =
        blocking(b, hold->timeout_ns, pins(b, hold->id, (hold->flags & HOLD_YIELDS) != 0));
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

void move_to(struct builder *b, int64_t held)
{
    g_autoptr(GArray) wanted = g_array_new(FALSE, FALSE, sizeof(struct log_hold));
    for (; held != 0; held = hold_of(b->draft, held)->outer) {
        const struct log_hold *hold = hold_of(b->draft, held);
        const struct row *row = row_of(b->draft, LOG_RESOURCE, hold->resource);
        /* A try never waits, so it is an acquire only where waiting would hold nothing up. */
        bool would_block = (hold->flags & HOLD_TRIED) != 0 && (b->pool != 0 || hold->outer != 0);
        if (!row->is_left_out && !row_of(b->draft, LOG_HOLD, held)->is_handed_over &&
            !would_block && (hold->flags & HOLD_READ) == 0) {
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

void add_read(struct builder *b, int64_t held)
{
    const struct log_hold *hold = hold_of(b->draft, held);
    if ((hold->flags & (HOLD_READ | HOLD_TRIED)) == HOLD_READ &&
        !row_of(b->draft, LOG_RESOURCE, hold->resource)->is_left_out) {
        add_acquire(b, hold);
        add_step(b, "release", resource_name(b->draft, hold->resource), "", 0);
    }
}

/* The permit that goes with each task of the child: its limit's, or one that it gives back. */
static const char *handed_permit(struct builder *b, const struct node *child, int64_t target,
                                 int64_t held)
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
        if (stage_gives_back(b->draft, target, resource) &&
            !row_of(b->draft, LOG_RESOURCE, resource)->is_left_out) {
            return resource_name(b->draft, resource);
        }
    }
    return NULL;
}

void add_child(struct builder *b, struct node *child)
{
    g_ptr_array_add(b->node.children, child);
    b->node.is_ours |= child->is_ours;
    b->node.is_idle = false;
}

void add_submit(struct builder *b, struct node *child, int64_t target, const struct log_step *step)
{
    Draft *draft = b->draft;
    int64_t delay_ns = stage_of(draft, target)->delay_ns;
    int64_t percent = CLAMP(step->runs * 10 / MAX(b->stage->started, 1), 1, 10) * 10;
    const char *modifiers =
        draft_text(draft, "%s%s%s", delay_ns >= NS_PER_MS ? ", after: " : "",
                   delay_ns >= NS_PER_MS ? rough_duration(draft, delay_ns) : "",
                   percent < 100 ? draft_text(draft, ", chance: %d%%", (int)percent) : "");
    const char *permit =
        handed_permit(b, child, target, step->action == ACTION_SUBMIT ? step->held : 0);
    int64_t site = (step->flags & STEP_ANSWER) != 0 ? step->site : stage_of(draft, target)->site;
    if (permit == NULL) {
        add_step(b, "submit", child->name,
                 draft_text(draft, "%s%s", count_text(draft, step->most), modifiers), site);
    }
    for (int i = 0; permit != NULL && i < CLAMP(step->most, 1, MAX_UNROLLED); i++) {
        add_step(b, "acquire", permit, "", site);
        add_step(b, "submit", child->name, draft_text(draft, ", hand_over: %s", permit), site);
    }
    add_child(b, child);
    g_ptr_array_add(b->unawaited, child);
}
