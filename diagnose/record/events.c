/* Reads event logs into one set of tables. */
#include "draft.h"

#include "base/error.h"
#include "base/terminal.h"

#include <string.h>

/* For each field, the type that it is an id of, as a digit. */
static const char *const references[LOG_TYPES] = {
    [LOG_SITE] = "0",         [LOG_RESOURCE] = "1--00", [LOG_STAGE] = "22100", [LOG_HOLD] = "3310",
    [LOG_STEP] = "42-023440", [LOG_GAP] = "5",          [LOG_LINK] = "6-24",
};

static const char *keep_printable(Draft *draft, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *printable = terminal_printable(valid);
    return draft_text(draft, "%s", printable);
}

/* Durations and counts are cut to where their sums and products cannot overflow. */
static int64_t largest_value(enum log_type type, const struct row *row, const int64_t *field)
{
    bool is_duration =
        (type == LOG_STAGE && field == &row->stage.delay_ns) ||
        (type == LOG_HOLD && field == &row->hold.timeout_ns) ||
        (type == LOG_STEP && (field == &row->step.timeout_ns || field >= &row->step.slept_ns));
    bool is_key = (type == LOG_RESOURCE && field == &row->resource.key) ||
                  (type == LOG_LINK && field == &row->link.key);
    return is_key ? INT64_MAX : is_duration ? LONGEST_NS : INT32_MAX;
}

/* The rest relies on lists that end. */
static bool is_sound(enum log_type type, const struct row *row)
{
    bool has_negative = false;
    for (size_t i = 0; i < log_field_count(type); i++) {
        has_negative |= row->fields[i] < -1;
    }
    return row->fields[0] != 0 && !has_negative &&
           (type != LOG_STAGE || row->stage.parent < row->stage.id) &&
           (type != LOG_HOLD || row->hold.outer < row->hold.id);
}

/* `offsets` moves this process's ids past those of the processes before it. */
static bool read_line(Draft *draft, char *line, guint process, const guint *offsets)
{
    g_auto(GStrv) parts = g_strsplit(line, "\t", 3);
    char *at = line;
    guint64 type = g_ascii_strtoull(at, &at, 10);
    if (type >= LOG_TYPES || g_strv_length(parts) < 2) {
        return false;
    }
    struct row row = {.process = process,
                      .text = keep_printable(draft, parts[1]),
                      .file = keep_printable(draft, parts[2] != NULL ? parts[2] : "")};
    for (size_t i = 0; i < log_field_count(type); i++) {
        int64_t field = g_ascii_strtoll(at, &at, 10);
        row.fields[i] = MIN(field, largest_value(type, &row, &row.fields[i]));
    }
    bool names_resource = type == LOG_STEP && log_targets_resource(row.step.action);
    for (size_t i = 0; references[type][i] != '\0'; i++) {
        int of = names_resource && &row.fields[i] == &row.step.target ? LOG_RESOURCE
                                                                      : references[type][i] - '0';
        const int64_t *upto = type == LOG_STEP ? &row.step.upto : &row.link.upto;
        bool is_whole = (type == LOG_STEP || type == LOG_LINK) && &row.fields[i] == upto &&
                        *upto == LOG_WHOLE_TASK;
        if (of < 0 || row.fields[i] == 0 || is_whole) {
            continue;
        }
        if (row.fields[i] < 0 || row.fields[i] > LOG_MAX_ID) {
            return false;
        }
        row.fields[i] += offsets[of];
        g_array_set_size(draft->rows[of], MAX(draft->rows[of]->len, (guint)row.fields[i] + 1));
    }
    if (*at != '\t' || !is_sound(type, &row)) {
        return false;
    }
    *row_of(draft, type, row.fields[0]) = row;
    return true;
}

static bool read_log(Draft *draft, char *text, guint process)
{
    guint offsets[LOG_TYPES];
    for (int type = 0; type < LOG_TYPES; type++) {
        offsets[type] = draft->rows[type]->len - 1;
    }
    bool is_cut = strlen(text) == 1;
    /* A process that is still running may be in the middle of its last line. */
    for (char *end = NULL; (end = strchr(text, '\n')) != NULL; text = end + 1) {
        *end = '\0';
        if (!read_line(draft, text, process, offsets)) {
            return false;
        }
    }
    return !is_cut;
}

/* Points each wait for another process at the stage that answered, and marks that process. */
static void follow_links(Draft *draft, bool *is_called)
{
    g_autoptr(GHashTable) answers = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autofree int64_t *keys = g_new0(int64_t, draft->rows[LOG_STAGE]->len);
    for (guint id = 1; id < draft->rows[LOG_LINK]->len; id++) {
        struct row *row = row_of(draft, LOG_LINK, id);
        if (row->link.is_stand_in) {
            keys[row->link.stage] = row->link.key;
        } else if (row->link.key != 0) {
            g_hash_table_insert(answers, &row->link.key, row);
            is_called[row->process] = true;
        }
    }
    for (guint id = 1; id < draft->rows[LOG_STEP]->len; id++) {
        struct log_step *step = &row_of(draft, LOG_STEP, id)->step;
        const struct row *answer =
            step->action == ACTION_WAIT ? g_hash_table_lookup(answers, &keys[step->target]) : NULL;
        if (answer != NULL) {
            step->target = answer->link.stage;
            step->upto = answer->link.upto;
        }
    }
}

/* Test forks each have their own copy of the program's pools, and together show one design. But a
 * process that another calls keeps its own, even if both run the same code. */
static void merge_resources(Draft *draft, const bool *is_called)
{
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autofree int64_t *merged = g_new0(int64_t, draft->rows[LOG_RESOURCE]->len);
    for (guint id = 1; id < draft->rows[LOG_RESOURCE]->len; id++) {
        struct row *row = row_of(draft, LOG_RESOURCE, id);
        if (is_called[row->process]) {
            merged[id] = id;
            continue;
        }
        const struct row *first = g_hash_table_lookup(by_key, &row->resource.key);
        bool is_same = first != NULL && row->resource.site != 0 &&
                       first->resource.max_threads == row->resource.max_threads &&
                       first->resource.size == row->resource.size &&
                       ((first->resource.flags ^ row->resource.flags) & RESOURCE_UNPROVED) == 0;
        merged[id] = is_same ? first->resource.id : id;
        if (!is_same) {
            g_hash_table_insert(by_key, &row->resource.key, row);
        }
    }
    for (guint id = 1; id < draft->rows[LOG_STAGE]->len; id++) {
        row_of(draft, LOG_STAGE, id)->stage.pool = merged[stage_of(draft, id)->pool];
    }
    for (guint id = 1; id < draft->rows[LOG_HOLD]->len; id++) {
        row_of(draft, LOG_HOLD, id)->hold.resource = merged[hold_of(draft, id)->resource];
    }
    for (guint id = 1; id < draft->rows[LOG_STEP]->len; id++) {
        struct log_step *step = &row_of(draft, LOG_STEP, id)->step;
        step->target = log_targets_resource(step->action) ? merged[step->target] : step->target;
    }
}

void draft_order_steps(Draft *draft)
{
    for (guint id = 0; id < draft->rows[LOG_STAGE]->len; id++) {
        row_of(draft, LOG_STAGE, id)->steps = g_ptr_array_new();
    }
    for (guint id = 1; id < draft->rows[LOG_STEP]->len; id++) {
        struct log_step *step = &row_of(draft, LOG_STEP, id)->step;
        GPtrArray *steps = row_of(draft, LOG_STAGE, step->stage)->steps;
        guint before = 0;
        bool follows =
            g_ptr_array_find(steps, &row_of(draft, LOG_STEP, step->after)->step, &before);
        g_ptr_array_insert(steps, follows ? (gint)before + 1 : 0, step);
    }
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

bool draft_read_logs(Draft *draft, const char *folder, GError **error)
{
    g_autoptr(GDir) files = g_dir_open(folder, 0, error);
    g_autoptr(GPtrArray) logs = g_ptr_array_new_with_free_func(g_free);
    for (const char *name = NULL; files != NULL && (name = g_dir_read_name(files)) != NULL;) {
        if (!g_str_has_suffix(name, LOG_SUFFIX)) {
            continue;
        }
        g_autofree char *path = g_build_filename(folder, name, NULL);
        char *text = NULL;
        if (!g_file_get_contents(path, &text, NULL, error)) {
            return false;
        }
        g_ptr_array_add(logs, text);
    }
    g_ptr_array_sort(logs, compare_texts);
    for (guint i = 0; i < logs->len; i++) {
        if (!read_log(draft, logs->pdata[i], i + 1)) {
            return error_set(error, "an event log in %s is damaged; is that disk full?", folder);
        }
    }
    g_autofree bool *is_called = g_new0(bool, logs->len + 1);
    follow_links(draft, is_called);
    merge_resources(draft, is_called);
    return files != NULL;
}
