/* The wait graph of a frozen state, for Graphviz. Like tasks share one box, and each arrow points
 * at what its tail needs, so the knot shows as a loop. */
#include "check/render.h"

struct drawing {
    const Model *model;
    GString *out;
    GHashTable *drawn; /* the statements that are in `out` */
    GHashTable *sizes; /* from a box to how many tasks are in it */
};

/* For the inside of a quoted label, where Graphviz also expands entities. */
static char *escaped(const char *text)
{
    g_autofree char *printable = terminal_printable(text);
    GString *label = g_string_new(printable);
    g_string_replace(label, "\\", "\\\\", 0);
    g_string_replace(label, "\"", "\\\"", 0);
    g_string_replace(label, "&", "&amp;", 0);
    return g_string_free(label, FALSE);
}

G_GNUC_PRINTF(2, 3)
static void draw(struct drawing *drawing, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *statement = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (g_hash_table_add(drawing->drawn, statement)) {
        g_string_append_printf(drawing->out, "  %s;\n", statement);
    }
}

struct box {
    char name[64];
};

static struct box box_of(const Model *model, TaskId id)
{
    const struct task *task = &model->tasks[id];
    struct box box;
    g_snprintf(box.name, sizeof box.name, "task_%d_%d_%d_%d", task->stage, task->step, task->status,
               task->pool + 1);
    return box;
}

static bool is_drawn(const struct task *task)
{
    return task->status != TASK_UNUSED && task->status != TASK_ENDED;
}

static void draw_pool(struct drawing *drawing, int pool)
{
    g_autofree char *name = escaped(drawing->model->scenario->pools[pool].name);
    const struct pool_state *state = &drawing->model->pools[pool];
    draw(drawing, "pool_%d [shape=ellipse, label=\"%s\\n%d of %d threads held\"]", pool, name,
         state->busy, state->threads);
}

static void draw_permit(struct drawing *drawing, int permit)
{
    const struct scenario_permit *spec = &drawing->model->scenario->permits[permit];
    const struct permit_state *state = &drawing->model->permits[permit];
    g_autofree char *name = escaped(spec->name);
    draw(drawing, "permit_%d [shape=hexagon, label=\"%s\\n%d of %d held, %d lost\"]", permit, name,
         spec->size - state->free - state->lost, spec->size, state->lost);
}

static void draw_wait(struct drawing *drawing, TaskId id, const char *box)
{
    const Model *model = drawing->model;
    int stage = model_step(model, id)->stage;
    const struct family *family = model_family(model, id, model->tasks[id].step);
    if (family == NULL) {
        draw(drawing, "%s -> %s [label=\" waits for\"]", box,
             box_of(model, model->stages[stage].once).name);
    } else if (family->dropped > 0) {
        g_autofree char *name = escaped(model->scenario->stages[stage].name);
        draw(drawing, "dropped_%d [style=dashed, label=\"%s\\ndropped\"]", stage, name);
        draw(drawing, "%s -> dropped_%d [label=\" waits for\"]", box, stage);
    }
}

static void draw_needs(struct drawing *drawing, TaskId id, const char *box)
{
    const Model *model = drawing->model;
    const struct task *task = &model->tasks[id];
    TaskId parent = model_parent(model, id);
    if (parent != NO_TASK && model->tasks[parent].status == TASK_WAITING &&
        model_waits_for(model, parent, id)) {
        draw(drawing, "%s -> %s [label=\" waits for\"]", box_of(model, parent).name, box);
    }
    if (task->status == TASK_WAITING) {
        draw_wait(drawing, id, box);
    } else if (task->status == TASK_ACQUIRING) {
        draw_permit(drawing, model_step(model, id)->permit);
        draw(drawing, "%s -> permit_%d [label=\" needs one\"]", box, model_step(model, id)->permit);
    } else if (task->status == TASK_QUEUED || task->status == TASK_OFFERED) {
        draw_pool(drawing, task->pool);
        draw(drawing, "%s -> pool_%d [label=\" needs %s\"]", box, task->pool,
             task->status == TASK_QUEUED ? "a thread" : "room");
    } else if (task->guest != NO_TASK) {
        draw(drawing, "%s -> %s [label=\" %s\"]", box, box_of(model, task->guest).name,
             task->status == TASK_HOSTING ? "runs" : "submits");
    }
}

static void draw_task(struct drawing *drawing, TaskId id)
{
    static const char *const doings[] = {
        [TASK_OFFERED] = "not yet accepted", [TASK_QUEUED] = "queued",
        [TASK_WAITING] = "in a wait",        [TASK_ACQUIRING] = "in an acquire",
        [TASK_SUBMITTING] = "in a submit",   [TASK_HOSTING] = "running another",
        [TASK_DROPPED] = "dropped",
    };
    const Model *model = drawing->model;
    const struct task *task = &model->tasks[id];
    struct box box = box_of(model, id);
    g_autofree char *name = escaped(model->scenario->stages[task->stage].name);
    draw(drawing, "%s [label=\"%u x %s\\n%s\"]", box.name,
         *(guint *)g_hash_table_lookup(drawing->sizes, box.name), name, doings[task->status]);
    draw_needs(drawing, id, box.name);
    bool has_started = task->status > TASK_QUEUED && task->status != TASK_DROPPED;
    if (has_started && task->pool != SCENARIO_NONE && !task->suspended &&
        task->status != TASK_HOSTING) {
        draw_pool(drawing, task->pool);
        draw(drawing, "pool_%d -> %s [label=\" held by\", style=dashed]", task->pool, box.name);
    }
    for (int32_t at = task->holding; at >= 0; at = model->holdings[at].earlier) {
        draw_permit(drawing, model->holdings[at].permit);
        draw(drawing, "permit_%d -> %s [label=\" held by\", style=dashed]",
             model->holdings[at].permit, box.name);
    }
}

static GHashTable *count_boxes(const Model *model)
{
    GHashTable *sizes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (TaskId id = 0; model != NULL && id < model->task_slots; id++) {
        struct box box = box_of(model, id);
        guint *size = g_hash_table_lookup(sizes, box.name);
        if (size == NULL) {
            size = g_new0(guint, 1);
            g_hash_table_insert(sizes, g_strdup(box.name), size);
        }
        (*size)++;
    }
    return sizes;
}

void review_render_dot(const Review *review, GString *out)
{
    const Model *model = review->frozen;
    g_autoptr(GHashTable) drawn = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) sizes = count_boxes(model);
    struct drawing drawing = {model, out, drawn, sizes};
    g_autofree char *name = escaped(review->scenario->name);
    g_string_append(out, "digraph waits {\n");
    draw(&drawing, "graph [labelloc=t, fontname=Helvetica, label=\"%s: %s\"]", name,
         verdict_name(review->result->verdict));
    draw(&drawing, "node [shape=box, fontname=Helvetica]");
    draw(&drawing, "edge [fontname=Helvetica]");
    for (TaskId id = 0; model != NULL && id < model->task_slots; id++) {
        if (is_drawn(&model->tasks[id])) {
            draw_task(&drawing, id);
        }
    }
    g_string_append(out, "}\n");
}
