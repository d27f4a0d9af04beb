/* Names, durations, and the text of the scenario. */
#include "draft.h"

#include "base/duration.h"

#include <string.h>

/* This leaves room for a suffix within a scenario's limit. */
#define TITLE_BYTES 58

const char *draft_text(Draft *draft, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert_const(draft->strings, text);
}

void add_sentence(GPtrArray *sentences, const char *sentence)
{
    guint at = 0;
    while (at < sentences->len && strcmp(sentences->pdata[at], sentence) < 0) {
        at++;
    }
    if (at == sentences->len || strcmp(sentences->pdata[at], sentence) != 0) {
        g_ptr_array_insert(sentences, (gint)at, g_strdup(sentence));
    }
}

void draft_add_guess(Draft *draft, int64_t site, const char *sentence)
{
    g_hash_table_insert(draft->guesses, (char *)sentence, (char *)site_place(draft, site));
}

static const char *plain(Draft *draft, const char *text)
{
    g_autofree char *name = g_strndup(text, TITLE_BYTES);
    return draft_text(draft, "%s",
                      g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".-_", '_'));
}

const char *unique_name(Draft *draft, const char *title)
{
    const char *name = title;
    for (int number = 2; !g_hash_table_add(draft->names, (char *)name); number++) {
        name = draft_text(draft, "%s-%d", title, number);
    }
    return name;
}

static const char *function_at(const Draft *draft, int64_t site)
{
    const char *text = row_of(draft, LOG_SITE, site)->text;
    return text != NULL ? text : "unknown";
}

const char *site_title(Draft *draft, int64_t site)
{
    return plain(draft, function_at(draft, site));
}

const char *stage_title(Draft *draft, int64_t id)
{
    const struct log_stage *stage = stage_of(draft, id);
    if (stage->title == 0 && stage->pool != 0 && !site_is_ours(draft, stage->site)) {
        return plain(draft, draft_text(draft, "%s.task", resource_title(draft, stage->pool)));
    }
    return plain(draft, stage->title != 0
                            ? function_at(draft, stage->title)
                            : draft_text(draft, "%s.task", function_at(draft, stage->site)));
}

const char *resource_title(Draft *draft, int64_t id)
{
    const struct row *row = row_of(draft, LOG_RESOURCE, id);
    if (row->text != NULL && row->text[0] != '\0') {
        return plain(draft, row->text);
    }
    int64_t type = row->resource.type;
    const char *kind = type == RESOURCE_LOCK      ? "lock"
                       : type == RESOURCE_PERMITS ? "permits"
                       : type == RESOURCE_QUEUE   ? "queue"
                                                  : "pool";
    return type == RESOURCE_CARRIERS
               ? "carriers"
               : plain(draft,
                       draft_text(draft, "%s.%s", function_at(draft, row->resource.site), kind));
}

const char *resource_name(Draft *draft, int64_t id)
{
    struct row *row = row_of(draft, LOG_RESOURCE, id);
    if (row->name == NULL) {
        row->name = unique_name(draft, resource_title(draft, id));
    }
    return row->name;
}

const char *site_place(Draft *draft, int64_t site)
{
    const struct row *row = row_of(draft, LOG_SITE, site);
    return row->site.line > 0 ? draft_text(draft, "%s:%d", row->file, (int)row->site.line)
                              : function_at(draft, site);
}

const char *rough_duration(Draft *draft, int64_t duration_ns)
{
    int64_t ms = MAX(duration_ns / NS_PER_MS, 1);
    int64_t unit = 1;
    while (ms / unit >= 10) {
        unit *= 10;
    }
    ms -= ms % unit;
    return draft_text(draft, "%" G_GINT64_FORMAT "%s", ms >= 1000 ? ms / 1000 : ms,
                      ms >= 1000 ? "s" : "ms");
}

static const char *size_text(Draft *draft, int64_t size)
{
    return size == LOG_UNLIMITED ? "unlimited"
                                 : draft_text(draft, "%d", (int)MIN(size, SCENARIO_MAX_REQUESTS));
}

static void write_pool(Draft *draft, const struct row *row, GString *out)
{
    static const char *const policies[] = {"abort", "caller-runs", "block", "discard",
                                           "discard-oldest"};
    const struct log_resource *pool = &row->resource;
    g_string_append_printf(out, "  %s: {threads: %s", row->name, size_text(draft, pool->size));
    if (pool->type != RESOURCE_POOL) {
        g_string_append(out, ", on_wait: suspend}\n");
        return;
    }
    if (pool->max_threads != pool->size) {
        g_string_append_printf(out, ", max_threads: %s", size_text(draft, pool->max_threads));
    }
    g_string_append(out, (pool->flags & RESOURCE_HELPS) != 0 ? ", on_wait: help-own" : "");
    g_string_append(out, (pool->flags & RESOURCE_INSTANT_WAKE) != 0 ? ", instant_wake: true" : "");
    bool can_fill = pool->queue != LOG_UNLIMITED && pool->max_threads != LOG_UNLIMITED;
    if (pool->queue != LOG_UNLIMITED) {
        g_string_append_printf(out, ", queue: %s", size_text(draft, pool->queue));
    }
    if (can_fill && pool->when_full > FULL_ABORT && pool->when_full < FULL_UNKNOWN) {
        g_string_append_printf(out, ", when_full: %s", policies[pool->when_full]);
    } else if (can_fill && pool->when_full == FULL_UNKNOWN) {
        add_sentence(draft->design->doubts,
                     draft_text(draft,
                                "%s has a rejection handler of its own, which was taken to abort.",
                                row->name));
    }
    g_string_append(out, "}\n");
}

static void write_section(const char *key, const GPtrArray *lines, GString *out)
{
    g_string_append(out, lines->len > 0 ? key : "");
    for (guint i = 0; i < lines->len; i++) {
        g_string_append(out, lines->pdata[i]);
    }
}

static bool is_mentioned(Draft *draft, const GString *stages, const char *name)
{
    return name != NULL && (strstr(stages->str, draft_text(draft, "pool: %s\n", name)) != NULL ||
                            strstr(stages->str, draft_text(draft, "acquire: %s,", name)) != NULL ||
                            strstr(stages->str, draft_text(draft, "acquire: %s}", name)) != NULL);
}

static void write_resources(Draft *draft, const GString *stages, GString *out)
{
    g_autoptr(GPtrArray) pools = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) permits = g_ptr_array_new_with_free_func(g_free);
    for (guint id = 1; id < draft->rows[LOG_RESOURCE]->len; id++) {
        const struct row *row = row_of(draft, LOG_RESOURCE, id);
        if (!is_mentioned(draft, stages, row->name)) {
            continue;
        }
        if (row->resource.type < RESOURCE_PERMITS) {
            g_autoptr(GString) line = g_string_new(NULL);
            write_pool(draft, row, line);
            add_sentence(pools, line->str);
        } else {
            add_sentence(permits, draft_text(draft, "  %s: %s\n", row->name,
                                             row->resource.type == RESOURCE_LOCK
                                                 ? "lock"
                                                 : size_text(draft, row->resource.size)));
        }
    }
    g_autoptr(GList) gates = g_hash_table_get_keys(draft->gates);
    for (const GList *gate = gates; gate != NULL; gate = gate->next) {
        if (is_mentioned(draft, stages, gate->data)) {
            add_sentence(permits,
                         draft_text(draft, "  %s: %s\n", (char *)gate->data,
                                    (char *)g_hash_table_lookup(draft->gates, gate->data)));
        }
    }
    write_section("pools:\n", pools, out);
    write_section("permits:\n", permits, out);
}

char *draft_write(Draft *draft, const char *loads)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GList) nodes = g_hash_table_get_values(draft->nodes);
    for (const GList *each = nodes; each != NULL; each = each->next) {
        const struct node *node = each->data;
        if (node->is_used) {
            add_sentence(sorted, draft_text(draft, "  %s:\n%s", node->name, node->body));
        }
    }
    g_autoptr(GString) stages = g_string_new(NULL);
    write_section("stages:\n", sorted, stages);
    GString *out = g_string_new("about: Written by lifeguard record.\n");
    write_resources(draft, stages, out);
    g_string_append_printf(out, "%sload:\n%s", stages->str, loads);
    return g_string_free(out, FALSE);
}
