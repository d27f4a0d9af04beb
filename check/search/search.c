/* The exact tier.
 *
 * A state is kept as its key and the moves from the state before it, and is rebuilt by replaying
 * those. Keys are compared in full, so no two states are ever confused. */
#include "search.h"

#include "state_key.h"

#include <string.h>

#define BLOCK_BYTES ((size_t)256 * 1024)

struct node {
    const struct node *before;
    uint64_t hash;
    uint32_t key_length;
    uint32_t move_count;
    struct move moves[]; /* followed by the key */
};

struct search {
    struct question question;
    int64_t requests;    /* that lead to the states now being visited */
    GPtrArray *pending;  /* of those states, the ones whose moves are still to be tried */
    GPtrArray *previous; /* states with one request fewer, whose arrivals are still to be tried */
    GPtrArray *visited;  /* states with `requests`, to become `previous` */
    GHashTable *seen;
    GPtrArray *blocks;
    char *spare; /* the unused end of the latest block */
    size_t spare_bytes;
    size_t bytes;
    bool out_of_memory;
    int64_t effort;  /* what is left of it in this call */
    int64_t granted; /* in this call */

    KeyWriter *writer;
    Model *start;
    Model *current;
    Model *next;
    GArray *options; /* the moves of `current` */
    GArray *moves;   /* from `current` to `next` */
    GPtrArray *path;
};

static guint node_hash(const void *node)
{
    return (guint)((const struct node *)node)->hash;
}

static gboolean node_equal(const void *left, const void *right)
{
    const struct node *a = left;
    const struct node *b = right;
    return a->hash == b->hash && a->key_length == b->key_length &&
           memcmp(a->moves + a->move_count, b->moves + b->move_count, a->key_length) == 0;
}

/* Whether the task's next move neither affects another task's moves nor is affected by them. Making
 * such a move first loses no frozen state, since the task must make it before anything freezes. */
static bool moves_alone(const Model *model, TaskId id)
{
    const Scenario *scenario = model->scenario;
    const struct task *task = &model->tasks[id];
    if (task->status != TASK_RUNNING) {
        return (task->status == TASK_WORKING && !task->suspended) ||
               (task->status == TASK_DELAYED && task->pool == SCENARIO_NONE);
    }
    bool yields_anywhere = model_yields_anywhere(model, id);
    if (!yields_anywhere && model_yields_in_submit(model, id)) {
        return false; /* the next move would close that chance */
    }
    const struct step *step = model_step(model, id);
    if (step == NULL) {
        return task->holding < 0 && task->host != NO_TASK && task->origin != NULL &&
               step_calls(task->origin);
    }
    /* A task that can yield may never get its carrier back, and so never start the new task. */
    if (step_starts_task(step) && yields_anywhere) {
        return false;
    }
    /* Which thread parks last decides whether the pool may add a spare. */
    if (step_awaits_children(step) && (model->freedoms & FREEDOM_SPARE_THREAD) != 0 &&
        pool_is_fork_join(scenario, task->pool)) {
        return false;
    }
    const struct stage *other = &scenario->stages[MAX(step->stage, 0)];
    bool suspends = step_suspends(scenario, task->pool, step);
    switch (step_traits(step)->commutes) {
    case COMMUTES_ALWAYS:
        return true;
    case COMMUTES_IF_THREAD_KEPT:
        return !suspends;
    case COMMUTES_IF_NO_POOL_ENTERED:
        return !other->once && (step->after.given || other->pool == SCENARIO_NONE);
    case COMMUTES_IF_ONLY_OWN_CHILDREN:
        return !other->once && !suspends && !step_helps(scenario, task->pool, step);
    case COMMUTES_IF_NONE_HELD:
        return model_held(model, id, step->permit) == 0;
    case COMMUTES_NEVER:
    case COMMUTES_NOT_STATED:
        break;
    }
    return false;
}

/* The moves of a task that moves alone. It has two at a step that may be left out or cut short.
 * A yield, a steal or an early failure is still open to it afterwards. */
static int task_moves(const Model *model, TaskId id, struct move moves[2])
{
    static const enum move_kind kinds[] = {MOVE_STEP, MOVE_SKIP, MOVE_FINISH, MOVE_DUE,
                                           MOVE_STOP_SHORT};
    int count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        const struct move move = {kinds[i], .subject = id};
        if (model_allows(model, move)) {
            moves[count++] = move;
        }
    }
    return count;
}

static void make_move(Search *search, struct move move)
{
    model_apply(search->next, move);
    g_array_append_val(search->moves, move);
    search->effort--;
}

/* Makes the moves that leave no choice, so that the states between them are never kept. It stops
 * early on a long run of them, which only means that more states are kept. */
static void settle(Search *search)
{
    const Model *model = search->next;
    for (bool moved = true; moved;) {
        moved = false;
        for (TaskId id = 0; id < model->task_slots && search->moves->len < 4096; id++) {
            struct move moves[2];
            if (moves_alone(model, id) && task_moves(model, id, moves) == 1) {
                make_move(search, moves[0]);
                moved = true;
            }
        }
    }
}

/* Writes the node for `next` in the spare room, which try_move claims if the state is new. */
static struct node *draft_node(Search *search, const struct node *before, size_t *bytes)
{
    /* With one load, a state that fewer requests reach can do all that it could do with more. */
    const struct question *question = &search->question;
    bool with_arrivals = !question->any_load && question->scenario->written_loads > 1;
    struct key key = state_key(search->writer, search->next, with_arrivals);
    size_t move_bytes = search->moves->len * sizeof(struct move);
    *bytes = (sizeof(struct node) + move_bytes + key.length + 7) / 8 * 8;
    if (*bytes > search->spare_bytes) {
        search->spare_bytes = MAX(*bytes, BLOCK_BYTES);
        search->spare = g_malloc(search->spare_bytes);
        search->bytes += search->spare_bytes;
        g_ptr_array_add(search->blocks, search->spare);
    }
    struct node *node = (struct node *)(void *)search->spare;
    *node = (struct node){before, key.hash, key.length, search->moves->len};
    memcpy(node->moves, search->moves->data, move_bytes);
    memcpy(node->moves + node->move_count, key.bytes, key.length);
    search->effort -= key.length / 4;
    return node;
}

/* Returns the new state if it is as bad as the goal. */
static const struct node *try_move(Search *search, const struct node *before, struct move move)
{
    model_assign(search->next, search->current);
    g_array_set_size(search->moves, 0);
    make_move(search, move);
    settle(search);
    size_t bytes = 0;
    struct node *node = draft_node(search, before, &bytes);
    if (g_hash_table_contains(search->seen, node)) {
        return NULL;
    }
    search->spare += bytes;
    search->spare_bytes -= bytes;
    search->bytes += 8 * sizeof(void *); /* its share of the table and the lists, as they grow */
    g_hash_table_add(search->seen, node);
    g_ptr_array_add(search->pending, node);
    return model_verdict(search->next) >= search->question.goal ? node : NULL;
}

/* Fills `path` with the states that lead to `node`, latest first. */
static void trace_back(Search *search, const struct node *node)
{
    g_ptr_array_set_size(search->path, 0);
    for (; node != NULL; node = node->before) {
        g_ptr_array_add(search->path, (void *)node);
    }
}

static void restore(Search *search, const struct node *node)
{
    trace_back(search, node);
    model_assign(search->current, search->start);
    for (guint i = search->path->len; i-- > 0;) {
        const struct node *passed = search->path->pdata[i];
        for (uint32_t m = 0; m < passed->move_count; m++) {
            model_apply(search->current, passed->moves[m]);
        }
        search->effort -= passed->move_count;
    }
}

static GArray *schedule_to(Search *search, const struct node *node)
{
    trace_back(search, node);
    GArray *schedule = g_array_new(FALSE, FALSE, sizeof(struct move));
    for (guint i = search->path->len; i-- > 0;) {
        const struct node *passed = search->path->pdata[i];
        g_array_append_vals(schedule, passed->moves, passed->move_count);
    }
    return schedule;
}

/* Lists the moves worth trying. Returns whether those are all, so that arrivals are too. */
static bool list_options(Search *search)
{
    for (TaskId id = 0; id < search->current->task_slots; id++) {
        if (moves_alone(search->current, id)) {
            struct move moves[2];
            int count = task_moves(search->current, id, moves);
            g_array_append_vals(g_array_set_size(search->options, 0), moves, count);
            return false;
        }
    }
    model_list_moves(search->current, search->options);
    return true;
}

/* Tries the state's arrivals, or else its other moves. */
static const struct node *expand(Search *search, const struct node *node, bool arrivals)
{
    restore(search, node);
    if (list_options(search) && !arrivals) {
        g_ptr_array_add(search->visited, (void *)node);
    }
    const struct node *found = NULL;
    for (guint i = 0; i < search->options->len && found == NULL; i++) {
        struct move move = g_array_index(search->options, struct move, i);
        if ((move.kind == MOVE_ARRIVE) == arrivals) {
            found = try_move(search, node, move);
        }
    }
    return found;
}

static const struct node *pop(GPtrArray *nodes)
{
    return g_ptr_array_steal_index_fast(nodes, nodes->len - 1);
}

GArray *search_continue(Search *search, int64_t enough, int64_t effort, const struct budget *budget)
{
    search->effort = search->granted = effort;
    while (search->effort > 0 && search->requests < enough && !budget_is_spent(budget)) {
        if (search->bytes + 2 * model_bytes(search->next) > budget->memory_bytes) {
            search->out_of_memory = true;
            break;
        }
        const struct node *found = NULL;
        if (search->pending->len > 0) {
            found = expand(search, pop(search->pending), false);
        } else if (search->previous->len > 0) {
            found = expand(search, pop(search->previous), true);
        } else {
            GPtrArray *emptied = search->previous;
            search->requests = search->visited->len > 0 ? search->requests + 1 : CHECK_NEVER;
            search->previous = search->visited;
            search->visited = emptied;
        }
        if (found != NULL) {
            return schedule_to(search, found);
        }
    }
    return NULL;
}

int64_t search_at_least(const Search *search)
{
    return MAX(search->requests, 1);
}

int64_t search_effort_used(const Search *search)
{
    return search->granted - search->effort;
}

bool search_is_out_of_memory(const Search *search)
{
    return search->out_of_memory;
}

Search *search_create(const struct question *question)
{
    Search *search = g_new(Search, 1);
    *search = (Search){
        .question = *question,
        .pending = g_ptr_array_new(),
        .previous = g_ptr_array_new(),
        .visited = g_ptr_array_new(),
        .seen = g_hash_table_new(node_hash, node_equal),
        .blocks = g_ptr_array_new_with_free_func(g_free),
        .writer = key_writer_create(),
        .start = question_model(question),
        .current = question_model(question),
        .next = question_model(question),
        .options = g_array_new(FALSE, FALSE, sizeof(struct move)),
        .moves = g_array_new(FALSE, FALSE, sizeof(struct move)),
        .path = g_ptr_array_new(),
    };
    /* The state before any move. Even there a pool has one: its threads may be slow to wake. */
    g_ptr_array_add(search->pending, NULL);
    return search;
}

void search_destroy(Search *search)
{
    if (search == NULL) {
        return;
    }
    g_ptr_array_unref(search->pending);
    g_ptr_array_unref(search->previous);
    g_ptr_array_unref(search->visited);
    g_hash_table_unref(search->seen);
    g_ptr_array_unref(search->blocks);
    key_writer_destroy(search->writer);
    model_destroy(search->start);
    model_destroy(search->current);
    model_destroy(search->next);
    g_array_unref(search->options);
    g_array_unref(search->moves);
    g_ptr_array_unref(search->path);
    g_free(search);
}
