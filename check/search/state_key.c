/* A state as bytes.
 *
 * Tasks form a forest: each hangs from its host, or else from a parent that will still wait for
 * it. The trees are written with siblings in order of a hash of their contents. A tie between
 * unlike trees would only cost a repeated state, since the contents are written in full. A stolen
 * task has both a host and a parent, so the links to such parents follow the trees. */
#include "state_key.h"

#include <string.h>

struct node {
    uint64_t hash; /* of the task and all that hangs from it */
    TaskId first;  /* of those that hang from it, in order of hash */
    TaskId sibling;
    int32_t position; /* in the queue or list of waiters that it is in, from 1 */
    uint32_t start;   /* of its own bytes, in `scratch` */
    uint32_t length;
    uint32_t offset; /* of those bytes, in the key */
};

struct buffer {
    uint8_t *bytes;
    uint32_t length;
    uint32_t capacity;
};

struct key_writer {
    GArray *nodes;
    struct buffer scratch;
    struct buffer key;
};

KeyWriter *key_writer_create(void)
{
    KeyWriter *writer = g_new0(KeyWriter, 1);
    writer->nodes = g_array_new(FALSE, FALSE, sizeof(struct node));
    return writer;
}

void key_writer_destroy(KeyWriter *writer)
{
    g_array_unref(writer->nodes);
    g_free(writer->scratch.bytes);
    g_free(writer->key.bytes);
    g_free(writer);
}

static inline void reserve(struct buffer *buffer, uint32_t more)
{
    if (buffer->length + more > buffer->capacity) {
        buffer->capacity = 2 * (buffer->length + more);
        buffer->bytes = g_realloc(buffer->bytes, buffer->capacity);
    }
}

/* Seven bits to a byte, with the top bit set on all but the last. */
static inline void put(struct buffer *buffer, uint64_t number)
{
    reserve(buffer, 10);
    for (; number >= 0x80; number >>= 7) {
        buffer->bytes[buffer->length++] = (uint8_t)(number | 0x80);
    }
    buffer->bytes[buffer->length++] = (uint8_t)number;
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

static uint64_t hash_bytes(const uint8_t *bytes, uint32_t length)
{
    uint64_t hash = length;
    for (uint32_t at = 0; at < length; at += 8) {
        uint64_t word = 0;
        memcpy(&word, bytes + at, MIN(8, length - at));
        hash = mix(hash, word);
    }
    return hash;
}

static void put_task(struct buffer *out, const Model *model, TaskId id, int32_t position)
{
    const struct task *task = &model->tasks[id];
    const Scenario *scenario = model->scenario;
    const struct stage *stage = &scenario->stages[task->stage];
    bool is_capped =
        task->load != SCENARIO_NONE && scenario->loads[task->load].at_once != LG_UNLIMITED;
    bool has_parent = model_parent(model, id) != NO_TASK;
    bool failure_matters = has_parent || task->host != NO_TASK || stage->once;
    bool overlooks = (model->freedoms & FREEDOM_OVERLOOKING) != 0;
    bool was_delayed =
        overlooks && has_parent && task->status == TASK_QUEUED && task->origin->after.given;
    put(out, task->stage + 1);
    put(out, task->status << 3 | (task->failed && failure_matters) << 2 | task->suspended << 1 |
                 (task->host != NO_TASK));
    put(out, task->step * 4 + was_delayed * 2 + has_parent);
    put(out, task->repetition);
    put(out, task->pool + 1);
    put(out, is_capped ? task->load + 1 : 0);
    put(out, position);
    for (int32_t at = task->holding; at >= 0; at = model->holdings[at].earlier) {
        put(out, model->holdings[at].count);
        put(out, model->holdings[at].permit);
    }
    put(out, 0);
    for (int i = task->step; i < stage->step_count; i++) {
        const struct family *family =
            step_awaits_children(&stage->steps[i]) ? model_family(model, id, i) : NULL;
        if (family != NULL) {
            put(out, (uint64_t)family->unfinished * 2 + family->failed);
        } else if (step_awaits_children(&stage->steps[i]) && overlooks) {
            put(out, model->stages[stage->steps[i].stage].maker == task->serial &&
                         scenario->stages[stage->steps[i].stage].once);
        }
    }
}

static void number_list(struct node *nodes, const Model *model, const struct task_list *list)
{
    int32_t position = 0;
    for (TaskId id = list->first; id != NO_TASK; id = model->tasks[id].next) {
        nodes[id].position = ++position;
    }
}

/* The last entry is a common parent for the tasks that have none. */
static void build_forest(struct node *nodes, const Model *model)
{
    const Scenario *scenario = model->scenario;
    for (TaskId id = 0; id <= model->task_slots; id++) {
        nodes[id] = (struct node){.first = NO_TASK};
    }
    for (int i = 0; i < scenario->pool_count; i++) {
        if (!model->pools[i].has_no_order ||
            scenario->pools[i].spec.when_full == LG_WHEN_FULL_DISCARD_OLDEST) {
            number_list(nodes, model, &model->pools[i].queue);
        }
        number_list(nodes, model, &model->pools[i].offered);
    }
    for (int i = 0; i < scenario->permit_count; i++) {
        number_list(nodes, model, &model->permits[i].waiters);
    }
    for (int i = 0; i < scenario->stage_count; i++) {
        number_list(nodes, model, &model->stages[i].waiters);
    }
    for (TaskId id = 0; id < model->task_slots; id++) {
        const struct task *task = &model->tasks[id];
        if (task->status != TASK_UNUSED) {
            TaskId above = task->host != NO_TASK ? task->host : model_parent(model, id);
            above = above != NO_TASK ? above : model->task_slots;
            nodes[id].sibling = nodes[above].first;
            nodes[above].first = id;
        }
    }
}

/* Sorts what hangs from `above`, and returns its hash. */
static uint64_t sort_children(KeyWriter *writer, struct node *nodes, const Model *model,
                              TaskId above)
{
    TaskId unsorted = nodes[above].first;
    nodes[above].first = NO_TASK;
    uint64_t sum = 0;
    while (unsorted != NO_TASK) {
        TaskId id = unsorted;
        struct node *node = &nodes[id];
        unsorted = node->sibling;
        node->start = writer->scratch.length;
        put_task(&writer->scratch, model, id, node->position);
        node->length = writer->scratch.length - node->start;
        uint64_t own = hash_bytes(writer->scratch.bytes + node->start, node->length);
        node->hash = mix(own, sort_children(writer, nodes, model, id));
        sum += node->hash;

        TaskId *link = &nodes[above].first;
        while (*link != NO_TASK && nodes[*link].hash < node->hash) {
            link = &nodes[*link].sibling;
        }
        node->sibling = *link;
        *link = id;
    }
    return sum;
}

static void put_children(KeyWriter *writer, struct node *nodes, TaskId above)
{
    struct buffer *key = &writer->key;
    for (TaskId id = nodes[above].first; id != NO_TASK; id = nodes[id].sibling) {
        nodes[id].offset = key->length;
        reserve(key, nodes[id].length);
        memcpy(key->bytes + key->length, writer->scratch.bytes + nodes[id].start, nodes[id].length);
        key->length += nodes[id].length;
        put_children(writer, nodes, id);
    }
    put(key, 0);
}

static void put_parents_of_stolen(struct buffer *key, const struct node *nodes, const Model *model,
                                  TaskId above)
{
    for (TaskId id = nodes[above].first; id != NO_TASK; id = nodes[id].sibling) {
        TaskId parent = model->tasks[id].host != NO_TASK ? model_parent(model, id) : NO_TASK;
        if (parent != NO_TASK) {
            put(key, nodes[parent].offset);
        }
        put_parents_of_stolen(key, nodes, model, id);
    }
}

struct key state_key(KeyWriter *writer, const Model *model, bool with_arrivals)
{
    const Scenario *scenario = model->scenario;
    struct buffer *key = &writer->key;
    key->length = 0;
    writer->scratch.length = 0;
    for (int i = 0; i < scenario->pool_count; i++) {
        put(key, (uint64_t)model->pools[i].threads * 2 + model->pools[i].none_ready);
    }
    for (int i = 0; i < scenario->permit_count; i++) {
        put(key, model->permits[i].lost);
    }
    for (int i = 0; with_arrivals && i < scenario->written_loads; i++) {
        put(key, model->loads[i].sent);
    }
    g_array_set_size(writer->nodes, model->task_slots + 1);
    struct node *nodes = &g_array_index(writer->nodes, struct node, 0);
    build_forest(nodes, model);
    sort_children(writer, nodes, model, model->task_slots);
    put_children(writer, nodes, model->task_slots);
    if ((model->freedoms & FREEDOM_STEALING) != 0) {
        put_parents_of_stolen(key, nodes, model, model->task_slots);
    }
    return (struct key){key->bytes, key->length, hash_bytes(key->bytes, key->length)};
}
