/* Judges the pools that a scenario cannot have, because their size and rules are not known: a
 * library's own threads, such as an event loop's, and the application's hand-made workers.
 *
 * Such a pool can take part in a freeze only if one of its threads waits for something that, by
 * some way round, needs one of its threads. Where there is such a circle, `safe` is in doubt. */
#include "draft.h"

/* The stages come first, and then the resources. Each has a GArray of those that it may wait for.
 */
typedef GPtrArray Graph;

static guint resource_node(const Draft *draft, int64_t resource)
{
    return draft->rows[LOG_STAGE]->len + (guint)resource;
}

static void add_edge(Graph *graph, int64_t from, guint to)
{
    g_array_append_val((GArray *)graph->pdata[from], to);
}

static bool waits_for_work(const Draft *draft, const struct log_step *step)
{
    return step->action == ACTION_WAIT && (step->flags & (STEP_QUEUE | STEP_CONDITION)) != 0 &&
           (step->target == step->stage || !stage_descends_from(draft, step->target, step->stage));
}

/* The node that the step waits for, or 0. */
static guint find_need(const Draft *draft, const struct log_step *step)
{
    if (step->action == ACTION_ACQUIRE) {
        const struct log_hold *hold = hold_of(draft, step->held);
        return row_of(draft, LOG_RESOURCE, hold->resource)->is_left_out ||
                       (hold->flags & HOLD_TRIED) != 0
                   ? 0
                   : resource_node(draft, hold->resource);
    }
    return step->action == ACTION_WAIT && !waits_for_work(draft, step) &&
                   (step->flags & (STEP_PARENT | STEP_MEETS)) == 0
               ? (guint)step->target
               : 0;
}

static void add_edges(const Draft *draft, const struct log_step *step, Graph *graph)
{
    guint need = find_need(draft, step);
    int64_t pool = stage_of(draft, step->stage)->pool;
    if (need == 0) {
        return;
    }
    add_edge(graph, step->stage, need);
    if (pool_can_run_out(draft, pool) ||
        (pool_is_unknown(draft, pool) && site_is_ours(draft, step->site))) {
        add_edge(graph, resource_node(draft, pool), need);
    }
    int64_t held = step->action == ACTION_ACQUIRE ? hold_of(draft, step->held)->outer : step->held;
    for (; held != 0; held = hold_of(draft, held)->outer) {
        add_edge(graph, resource_node(draft, hold_of(draft, held)->resource), need);
    }
}

static bool leads_to(const Graph *graph, guint from, guint goal)
{
    g_autofree bool *is_seen = g_new0(bool, graph->len);
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(guint));
    g_array_append_val(found, from);
    is_seen[from] = true;
    for (guint i = 0; i < found->len; i++) {
        const GArray *needs = graph->pdata[g_array_index(found, guint, i)];
        for (guint j = 0; j < needs->len; j++) {
            guint need = g_array_index(needs, guint, j);
            if (!is_seen[need]) {
                is_seen[need] = true;
                g_array_append_val(found, need);
            }
        }
    }
    return is_seen[goal];
}

static bool is_worker(const Draft *draft, int64_t id)
{
    const struct row *row = row_of(draft, LOG_STAGE, id);
    bool takes_work = false;
    for (guint i = 0; i < row->steps->len; i++) {
        takes_work |= waits_for_work(draft, row->steps->pdata[i]);
    }
    return takes_work && (row->stage.flags & STAGE_HARNESS) == 0 &&
           (row->stage.pool == 0 || stage_is_resident(draft, id));
}

static void examine(Draft *draft, const struct log_step *step, const Graph *graph)
{
    guint need = find_need(draft, step);
    int64_t pool = stage_of(draft, step->stage)->pool;
    bool is_library = pool_is_unknown(draft, pool);
    if (need == 0 || !site_is_ours(draft, step->site) ||
        !(is_library || is_worker(draft, step->stage)) ||
        !leads_to(graph, need, is_library ? resource_node(draft, pool) : (guint)step->stage)) {
        return;
    }
    add_sentence(
        draft->design->doubts,
        draft_text(draft,
                   "The wait at %s is on a thread of %s, and can need another of its threads. "
                   "That is a pool of a kind whose size and rules are not known.",
                   site_place(draft, step->site),
                   is_library ? resource_title(draft, pool) : stage_title(draft, step->stage)));
}

void draft_doubt_unknown_pools(Draft *draft)
{
    g_autoptr(GPtrArray) graph = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    while (graph->len < resource_node(draft, draft->rows[LOG_RESOURCE]->len)) {
        g_ptr_array_add(graph, g_array_new(FALSE, FALSE, sizeof(guint)));
    }
    for (guint id = 1; id < draft->rows[LOG_STAGE]->len; id++) {
        add_edge(graph, id, resource_node(draft, stage_of(draft, id)->pool));
    }
    for (guint id = 1; id < draft->rows[LOG_STEP]->len; id++) {
        add_edges(draft, step_of(draft, id), graph);
    }
    for (guint id = 1; id < draft->rows[LOG_STEP]->len; id++) {
        examine(draft, step_of(draft, id), graph);
    }
}
