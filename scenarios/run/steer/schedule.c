/* A schedule as a file. The model uses a task's id again once it has left, so the file numbers
 * tasks in order of creation. */
#include "run/schedule.h"

#include "base/error.h"
#include "base/nearest.h"
#include "base/text_decoder.h"
#include "model/model.h"
#include "run/run.h"

#include <errno.h>
#include <string.h>

#define MAX_LINES 10000000
#define MAX_LINE_BYTES 1000
#define VERSION_LINE "version 1"

static const char *const move_names[] = {
    [MOVE_ARRIVE] = "arrive", [MOVE_STEP] = "step",
    [MOVE_SKIP] = "skip",     [MOVE_FINISH] = "finish",
    [MOVE_DUE] = "due",       [MOVE_TIMEOUT] = "timeout",
    [MOVE_RETIRE] = "retire", NULL,
};

static void append_meaning(const Model *model, struct move move, GString *out)
{
    const Scenario *scenario = model->scenario;
    if (move.kind == MOVE_ARRIVE) {
        g_string_append(out, scenario->stages[scenario->loads[move.subject].stage].name);
        return;
    }
    if (move.kind == MOVE_RETIRE) {
        g_string_append(out, scenario->pools[move.subject].name);
        return;
    }
    const struct task *task = &model->tasks[move.subject];
    const struct step *step = model_step(model, move.subject);
    g_string_append(out, scenario->stages[task->stage].name);
    if (move.kind != MOVE_DUE) {
        const char *ending = task->holding >= 0 ? "give back a permit" : "end";
        g_string_append_printf(out, ": %s", step != NULL ? verb_name(step->verb) : ending);
    }
}

GString *schedule_format(const Scenario *scenario, const GArray *schedule)
{
    GString *out = g_string_new(
        "# A schedule for 'lifeguard run --replay'. Loads and pools count from 0 in the\n"
        "# scenario's order, and tasks from 1 in order of creation.\n" VERSION_LINE "\n");
    g_autoptr(Model) model = model_create(scenario);
    for (guint i = 0; i < schedule->len; i++) {
        struct move move = g_array_index(schedule, struct move, i);
        guint64 subject =
            move_is_of_task(move) ? model->tasks[move.subject].serial : (guint64)move.subject;
        g_string_append_printf(out, "%-7s %-6" G_GUINT64_FORMAT " # ", move_names[move.kind],
                               subject);
        append_meaning(model, move, out);
        g_string_append_c(out, '\n');
        model_apply(model, move);
    }
    return out;
}

/* Keeps, in an array of TaskId, the id that each task had in order of creation. */
static void note_birth(void *context, const Model *model, const struct event *event)
{
    GArray *ids = context;
    if (event->kind == EVENT_STATUS && model->tasks[event->task].serial > ids->len) {
        g_array_append_val(ids, event->task);
    }
}

static TaskId find_task(const Model *model, guint64 serial)
{
    const GArray *ids = model->observer_context;
    TaskId id =
        serial >= 1 && serial <= ids->len ? g_array_index(ids, TaskId, serial - 1) : NO_TASK;
    return id != NO_TASK && model->tasks[id].serial == serial ? id : NO_TASK;
}

/* `line` has no comment, and no space at either end. */
static bool parse_move(const Model *model, char *line, struct move *move, GError **error)
{
    size_t length = strcspn(line, " \t");
    g_autofree char *word = g_ascii_strdown(line, (gssize)length);
    if (strcmp(word, "version") == 0) {
        return error_set(error, "this lifeguard reads only " VERSION_LINE "; save it again");
    }
    size_t kind = 0;
    while (move_names[kind] != NULL && strcmp(move_names[kind], word) != 0) {
        kind++;
    }
    if (move_names[kind] == NULL) {
        g_autofree char *hint = nearest_hint(word, move_names);
        return error_set(error, "'%.40s' is not a move; %s", word, hint);
    }
    guint64 number = 0;
    if (!g_ascii_string_to_unsigned(g_strchug(line + length), 10, 0, INT32_MAX, &number, NULL)) {
        return error_set(error, "'%s' needs one number after it", word);
    }
    move->kind = (enum move_kind)kind;
    move->subject = move_is_of_task(*move) ? find_task(model, number) : (int32_t)number;
    return model_allows(model, *move) ||
           error_set(error,
                     "the scenario does not allow '%s %d' at this point; replay a schedule with "
                     "the scenario and settings that it was saved for",
                     word, (int)number);
}

/* `line` is as fgets left it. */
static bool play_line(Model *model, char *line, GArray *schedule, GError **error)
{
    line += byte_order_mark_length(line, strlen(line));
    line[strcspn(line, "#")] = '\0';
    g_strstrip(line);
    if (line[0] == '\0' || strcmp(line, VERSION_LINE) == 0) {
        return true;
    }
    struct move move = {0};
    if (!parse_move(model, line, &move, error)) {
        return false;
    }
    model_apply(model, move);
    g_array_append_val(schedule, move);
    return model->unfinished <= RUN_MAX_TASKS ||
           error_set(error, "a run can hold at most %d unfinished tasks", RUN_MAX_TASKS);
}

/* A line that holds a NUL byte seems to end early, as one that is too long does. */
static bool check_line(FILE *stream, const char *line, int number, GError **error)
{
    return (number <= MAX_LINES && (strchr(line, '\n') != NULL || feof(stream))) ||
           error_set(error, "a schedule is UTF-8 text of at most %d lines of %d bytes", MAX_LINES,
                     MAX_LINE_BYTES);
}

GArray *schedule_read(const Scenario *scenario, FILE *stream, const char *file, GError **error)
{
    g_autoptr(GArray) schedule = g_array_new(FALSE, FALSE, sizeof(struct move));
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(TaskId));
    g_autoptr(Model) model = model_create(scenario);
    model->observer = note_birth;
    model->observer_context = ids;

    char line[MAX_LINE_BYTES + sizeof "\n"];
    for (int number = 1; fgets(line, sizeof line, stream) != NULL; number++) {
        if (!check_line(stream, line, number, error) || !play_line(model, line, schedule, error)) {
            g_prefix_error(error, "%s:%d: ", file, number);
            return NULL;
        }
    }
    if (ferror(stream)) {
        error_set(error, "cannot read %s: %s", file, g_strerror(errno));
        return NULL;
    }
    if (schedule->len == 0) {
        error_set(error, "%s: there are no moves in it; save a schedule with --save", file);
        return NULL;
    }
    return g_steal_pointer(&schedule);
}

GArray *schedule_load(const Scenario *scenario, const char *path, GError **error)
{
    FILE *stream = fopen(path, "re");
    if (stream == NULL) {
        error_set(error, "cannot read %s: %s", path, g_strerror(errno));
        return NULL;
    }
    GArray *schedule = schedule_read(scenario, stream, path, error);
    fclose(stream);
    return schedule;
}
