/* Prometheus's text format. One bad line would lose a whole scrape, so none is written. */
#include "exposition.h"

#include "base/error.h"

#include <math.h>
#include <string.h>

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

static bool is_name(const char *name, const char *characters)
{
    return name[0] != '\0' && !g_ascii_isdigit(name[0]) && name[strspn(name, characters)] == '\0';
}

static bool is_label_name(const char *name)
{
    return is_name(name, NAME_CHARACTERS) && !g_str_has_prefix(name, "__");
}

/* Whether one of the first `count` strings, which are names and values in turn, is this name. */
static bool has_label(const char *const *labels, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i += 2) {
        if (strcmp(labels[i], name) == 0) {
            return true;
        }
    }
    return false;
}

static bool add_setting(GPtrArray *labels, const char *setting, GError **error)
{
    static const char *const ours[] = {"name", "le", "quantile", "alarm", NULL};
    const char *equals = strchr(setting, '=');
    g_autofree char *name = g_strndup(setting, equals != NULL ? (size_t)(equals - setting) : 0);
    if (!is_label_name(name)) {
        return error_set(error,
                         "'%s' is not a label; write NAME=VALUE, where NAME has letters, digits "
                         "and _ and starts with a letter",
                         setting);
    }
    if (g_strv_contains(ours, name)) {
        return error_set(error, "the metrics already have a label '%s'; pick another name", name);
    }
    if (has_label((const char *const *)labels->pdata, labels->len, name)) {
        return error_set(error, "the label '%s' is given twice; keep one", name);
    }
    g_ptr_array_add(labels, g_steal_pointer(&name));
    g_ptr_array_add(labels, g_strdup(equals + 1));
    return true;
}

GStrv exposition_parse_labels(const char *const *settings, GError **error)
{
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; settings != NULL && settings[i] != NULL; i++) {
        if (!add_setting(labels, settings[i], error)) {
            return NULL;
        }
    }
    g_ptr_array_add(labels, NULL);
    return (GStrv)g_ptr_array_steal(labels, NULL);
}

lg_metrics exposition_begin(const char *const *labels)
{
    return (lg_metrics){
        .text = g_string_new(NULL),
        .labels = labels,
        .families = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
}

GString *exposition_end(lg_metrics *metrics)
{
    g_hash_table_unref(metrics->families);
    return metrics->text;
}

/* `special` lists the characters that take a backslash. */
static void append_escaped(GString *out, const char *text, const char *special)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (const char *at = valid; *at != '\0'; at++) {
        size_t plain = strcspn(at, special);
        g_string_append_len(out, at, (gssize)plain);
        at += plain;
        if (*at == '\0') {
            return;
        }
        g_string_append_c(out, '\\');
        g_string_append_c(out, *at == '\n' ? 'n' : *at);
    }
}

void exposition_family(lg_metrics *metrics, const char *name, const char *type, const char *help)
{
    metrics->family = NULL;
    if (!is_name(name, NAME_CHARACTERS ":") || g_hash_table_contains(metrics->families, name)) {
        return;
    }
    metrics->family = g_strdup(name);
    g_hash_table_add(metrics->families, metrics->family);
    g_string_append_printf(metrics->text, "# HELP %s ", name);
    append_escaped(metrics->text, help != NULL ? help : name, "\\\n");
    g_string_append_printf(metrics->text, "\n# TYPE %s %s\n", name, type);
}

struct number_text exposition_number(double value)
{
    struct number_text number;
    if (isfinite(value)) {
        g_ascii_formatd(number.text, sizeof number.text, "%.15g", value);
    } else {
        const char *infinity = value > 0 ? "+Inf" : "-Inf";
        g_strlcpy(number.text, isnan(value) ? "NaN" : infinity, sizeof number.text);
    }
    return number;
}

static void append_label(GString *out, size_t *written, const char *const *pair)
{
    g_string_append_c(out, (*written)++ == 0 ? '{' : ',');
    g_string_append(out, pair[0]);
    g_string_append(out, "=\"");
    append_escaped(out, pair[1], "\\\n\"");
    g_string_append_c(out, '"');
}

void exposition_sample(lg_metrics *metrics, const char *suffix, const char *const *labels,
                       double value)
{
    if (metrics->family == NULL) {
        return;
    }
    GString *out = metrics->text;
    g_string_append(out, metrics->family);
    g_string_append(out, suffix);

    size_t written = 0;
    size_t own = 0;
    for (; labels != NULL && labels[own] != NULL && labels[own + 1] != NULL; own += 2) {
        if (is_label_name(labels[own]) && !has_label(labels, own, labels[own])) {
            append_label(out, &written, &labels[own]);
        }
    }
    for (const char *const *shared = metrics->labels; *shared != NULL; shared += 2) {
        if (!has_label(labels, own, *shared)) {
            append_label(out, &written, shared);
        }
    }
    g_string_append(out, written > 0 ? "} " : " ");
    g_string_append(out, exposition_number(value).text);
    g_string_append_c(out, '\n');
}

void lg_metrics_family(lg_metrics *metrics, const char *name, lg_metric_type type, const char *help)
{
    exposition_family(metrics, name, type == LG_METRIC_COUNTER ? "counter" : "gauge", help);
}

void lg_metrics_sample(lg_metrics *metrics, const char *const *labels, double value)
{
    exposition_sample(metrics, "", labels, value);
}
