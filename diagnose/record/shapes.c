/* Finds the parts of a design that repeat, so that a large one can be written short.
 *
 * Two parts have one shape if they differ only in their stages' names, places, times and odds. The
 * checker looks at none of those. So where any number of requests may come, one part that can
 * freeze stands for all of its shape. */
#include "builder.h"

#include <string.h>

/* "{wait: NAME" becomes "{wait: ", which of `names` that is, and the shape of that stage. */
static void add_line_shape(Draft *draft, const char *line, GPtrArray *names, GString *shape)
{
    g_auto(GStrv) parts = g_strsplit_set(line, ",}", -1);
    for (char **part = parts; *part != NULL && !g_str_has_prefix(*part, " at: "); part++) {
        const char *value = strstr(*part, ": ");
        bool names_stage = strstr(*part, "{submit: ") != NULL || strstr(*part, "{wait: ") != NULL ||
                           strstr(*part, "{call: ") != NULL;
        if (names_stage) {
            const char *name = draft_text(draft, "%s", value + 2);
            guint index = names->len;
            if (!g_ptr_array_find(names, name, &index)) {
                g_ptr_array_add(names, (char *)name);
            }
            g_string_append_printf(shape, "%.*s %u %p", (int)(value - *part), *part, index,
                                   g_hash_table_lookup(draft->shapes, name));
        } else {
            g_string_append(shape, g_str_has_prefix(*part, " chance: ") ? " chance" : *part);
        }
    }
}

const char *shape_of(Draft *draft, const char *steps)
{
    g_autoptr(GString) shape = g_string_new(NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_auto(GStrv) lines = g_strsplit(steps, "\n", -1);
    for (char **line = lines; *line != NULL; line++) {
        if (strstr(*line, "- sleep: ") == NULL) {
            add_line_shape(draft, *line, names, shape);
        }
    }
    return draft_text(draft, "%s", shape->str);
}

void end_stretch(struct builder *b, const struct log_step *last)
{
    struct stretch *stretch = &b->stretch;
    bool is_closed = b->unawaited->len == stretch->unawaited;
    bool leaves_child = last->action == ACTION_SUBMIT &&
                        b->unawaited->len == stretch->unawaited + 1 &&
                        !stage_waits_for(b->draft, b->stage->id, last->target);
    if (b->held->len > 0 || !(is_closed || leaves_child)) {
        return;
    }
    const char *shape = shape_of(b->draft, b->steps->str + stretch->text);
    if (leaves_child || strstr(shape, "hand_over") != NULL) {
        /* What follows runs beside that child, so it is no repeat of what came before. */
        g_hash_table_remove_all(b->stretches);
    } else if (!g_hash_table_add(b->stretches, (char *)shape)) {
        g_string_truncate(b->steps, stretch->text);
        g_ptr_array_set_size(b->node.children, (gint)stretch->children);
    }
    *stretch = (struct stretch){b->steps->len, b->node.children->len, b->unawaited->len};
}
