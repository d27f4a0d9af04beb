/* Which things can move, given what each needs. Whatever needs itself, however indirectly, and has
 * no other way out, cannot. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The question is asked in three ways. Sets of them are bit masks. */
enum view {
    VIEW_PROOF = 1, /* anything that might happen does */
    VIEW_STALL = 2, /* time limits and cancellations are no help */
    VIEW_DOUBT = 4, /* nor is anything that was not found */
    VIEW_ALL = 7,
};

typedef struct graph Graph;

Graph *graph_create(void);
void graph_free(Graph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Graph, graph_free)

/* A thing is any pointer. */
void graph_moves(Graph *graph, const void *thing, unsigned views);
void graph_moves_with(Graph *graph, const void *thing, const void *other, unsigned views);

/* `thing` moves once all that it was said to require do. */
void graph_requires(Graph *graph, const void *thing, const void *other);

/* Call it once, after all of the above. */
void graph_solve(Graph *graph);

bool graph_can_move(const Graph *graph, const void *thing, enum view view);
