/* Short names for tasks, in the application's own words. */
#include "analysis/frames.h"
#include "reading.h"

#include <string.h>

#define MAX_WRAPPERS 12

/* "Invoice" for "shop.Billing$Invoice", and "Billing$1" for a class with no name of its own. */
static struct span short_class(struct span name)
{
    const char *made = span_find(name, "$$");
    const char *end = made != NULL ? made : span_end(name);
    const char *start = end;
    while (start > name.text && start[-1] != '.' &&
           (start[-1] != '$' || start == end || g_ascii_isdigit(*start))) {
        start--;
    }
    return span_between(start, end);
}

static void set_label(lg_task_info *info, struct span class_name, const char *joint,
                      struct span method)
{
    const struct span owner = short_class(class_name);
    g_snprintf(info->label, sizeof info->label, "%.*s%s%.*s", (int)owner.length, owner.text, joint,
               (int)method.length, method.text);
}

lg_task_info label_class(const struct object *object)
{
    lg_task_info info = {0};
    set_label(&info, span_of(object->class_name), "", span_of(""));
    return info;
}

lg_task_info label_place(const char *frame)
{
    lg_task_info info = {0};
    const struct span method = span_until(span_of(frame), '(');
    const char *dot = memrchr(method.text, '.', method.length);
    if (dot != NULL) {
        set_label(&info, span_between(method.text, dot), "", span_between(dot, span_end(method)));
    }
    const struct span place = span_after(span_of(frame), "(");
    const struct span file = span_until(span_until(place, ')'), ':');
    g_snprintf(info.file, sizeof info.file, "%.*s", (int)file.length, file.text);
    info.line = (int)MIN(span_number(span_after(place, ":")), INT_MAX);
    return info;
}

/* The outermost method that somebody wrote and named, in the task that is on top. */
lg_task_info label_thread(const struct dump *dump, const struct thread *thread)
{
    const char *best = NULL;
    for (unsigned depth = 0; depth < thread->frame_count; depth++) {
        const struct frame *frame = thread_frame(dump, thread, depth);
        /* What runs a future's task is a decorator, which says nothing about the work. */
        if (best != NULL && (g_str_has_prefix(frame->text, "java.util.concurrent.FutureTask.run") ||
                             frame_runs_step(frame->text))) {
            break;
        }
        bool is_made_up = strstr(frame->text, ".lambda$") != NULL || strstr(frame->text, "$$");
        if (frame->pattern == NULL && (best == NULL || !is_made_up)) {
            best = frame->text;
        }
    }
    lg_task_info info = {0};
    const lg_task_info place = label_place(best);
    memcpy(info.label, place.label, sizeof info.label);
    return info;
}

static const struct object *inner_task(const struct object *task)
{
    for (size_t i = 0; i < task->field_count; i++) {
        const struct field *field = &task->fields[i];
        const struct object *inner = field->object;
        bool is_link = g_str_equal(field->name, "dep") || g_str_equal(field->name, "src");
        if (inner != NULL && !is_link &&
            (inner->kind == OBJECT_TASK || inner->kind == OBJECT_FUTURE_TASK ||
             (inner->kind == OBJECT_GUAVA_FUTURE && field->kind == FIELD_CAPTURED))) {
            return inner;
        }
    }
    return NULL;
}

static bool is_decorator(const struct object *task)
{
    return frame_pattern_find(task->class_name) != NULL || object_has(task, "java.lang.Runnable") ||
           object_has(task, "java.util.concurrent.Callable");
}

/* "Orders.price.lambda" for "shop.Orders.lambda$price$0", as `record` names it. */
static lg_task_info label_body(const char *method)
{
    const char *lambda = strstr(method, ".lambda$");
    if (lambda == NULL) {
        return label_place(method);
    }
    const struct span host = span_until(span_of(lambda + strlen(".lambda$")), '$');
    g_autofree char *name = g_strdup_printf("%.*s.lambda", (int)host.length, host.text);
    lg_task_info info = {0};
    set_label(&info, span_between(method, lambda), ".", span_of(name));
    return info;
}

lg_task_info label_task(const struct object *task)
{
    lg_task_info info = {0};
    for (int depth = 0; task != NULL && depth < MAX_WRAPPERS; depth++) {
        const char *method = object_text(object_get(task, "method"), "name");
        const struct object *target = object_get(task, "target");
        if (method != NULL && target != NULL) {
            set_label(&info, span_of(target->class_name), ".", span_of(method));
            break;
        }
        info = task->body != NULL ? label_body(task->body) : label_class(task);
        task = is_decorator(task) ? inner_task(task) : NULL;
    }
    return info;
}
