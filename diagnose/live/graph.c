/* Spreads movement from what moves by itself to what waits for it, in time linear in the edges. */
#include "graph.h"

struct edge {
    struct node *to;
    unsigned views;
    bool is_enough;
};

struct node {
    unsigned moves_in; /* a set of views */
    unsigned required;
    unsigned arrived; /* of those, in the view being solved */
    GArray *dependents;
};

struct graph {
    GHashTable *nodes;
};

static void node_free(void *data)
{
    g_array_unref(((struct node *)data)->dependents);
    g_free(data);
}

Graph *graph_create(void)
{
    Graph *graph = g_new(Graph, 1);
    graph->nodes = g_hash_table_new_full(NULL, NULL, NULL, node_free);
    return graph;
}

void graph_free(Graph *graph)
{
    g_hash_table_unref(graph->nodes);
    g_free(graph);
}

static struct node *node_of(Graph *graph, const void *thing)
{
    struct node *node = g_hash_table_lookup(graph->nodes, thing);
    if (node == NULL) {
        node = g_new0(struct node, 1);
        node->dependents = g_array_new(FALSE, FALSE, sizeof(struct edge));
        g_hash_table_insert(graph->nodes, (void *)thing, node);
    }
    return node;
}

void graph_moves(Graph *graph, const void *thing, unsigned views)
{
    node_of(graph, thing)->moves_in |= views;
}

void graph_moves_with(Graph *graph, const void *thing, const void *other, unsigned views)
{
    struct edge edge = {node_of(graph, thing), views, true};
    g_array_append_val(node_of(graph, other)->dependents, edge);
}

void graph_requires(Graph *graph, const void *thing, const void *other)
{
    struct edge edge = {node_of(graph, thing), VIEW_ALL, false};
    edge.to->required++;
    g_array_append_val(node_of(graph, other)->dependents, edge);
}

static void solve_view(Graph *graph, enum view view)
{
    g_autoptr(GPtrArray) moving = g_ptr_array_new();
    GHashTableIter nodes;
    void *value = NULL;
    for (g_hash_table_iter_init(&nodes, graph->nodes);
         g_hash_table_iter_next(&nodes, NULL, &value);) {
        struct node *node = value;
        node->arrived = 0;
        if ((node->moves_in & view) != 0) {
            g_ptr_array_add(moving, node);
        }
    }
    for (unsigned i = 0; i < moving->len; i++) {
        const GArray *dependents = ((struct node *)moving->pdata[i])->dependents;
        for (unsigned k = 0; k < dependents->len; k++) {
            const struct edge *edge = &g_array_index(dependents, struct edge, k);
            if ((edge->views & view) != 0 && (edge->to->moves_in & view) == 0 &&
                (edge->is_enough || ++edge->to->arrived == edge->to->required)) {
                edge->to->moves_in |= view;
                g_ptr_array_add(moving, edge->to);
            }
        }
    }
}

void graph_solve(Graph *graph)
{
    solve_view(graph, VIEW_PROOF);
    solve_view(graph, VIEW_STALL);
    solve_view(graph, VIEW_DOUBT);
}

bool graph_can_move(const Graph *graph, const void *thing, enum view view)
{
    const struct node *node = g_hash_table_lookup(graph->nodes, thing);
    return node == NULL || (node->moves_in & view) != 0;
}
