/* Results and dead letters as a table, JSON Lines or CSV. */
#include "entry_render.h"

#include "base/json_text.h"
#include "base/table.h"

#define ORIGIN_FIELDS 4
#define DEAD_ROW "%-19s  %-22s  %s"

struct origin {
    struct probe_field items[ORIGIN_FIELDS];
};

static struct origin origin_fields(const char *id, const char *job, const char *worker)
{
    return (struct origin){{
        {.name = "id", .kind = PROBE_FIELD_TEXT, .text = id},
        {.name = "job", .kind = PROBE_FIELD_TEXT, .text = job, .is_null = job == NULL},
        {.name = "worker", .kind = PROBE_FIELD_TEXT, .text = worker, .is_null = worker == NULL},
        {.name = "time", .kind = PROBE_FIELD_TIME, .number = entry_id_ms(id) / 1000},
    }};
}

void entry_render_header(const struct probe_style *style, bool is_dead, GString *out)
{
    if (!is_dead) {
        struct origin origin = origin_fields("", NULL, NULL);
        probe_render_header(style, &(struct probe_fields){origin.items, ORIGIN_FIELDS}, out);
    } else if (style->format == PROBE_FORMAT_CSV) {
        g_string_append(out, "id,job,reason,url\n");
    } else if (style->format == PROBE_FORMAT_TABLE) {
        g_string_append_printf(out, "%s" DEAD_ROW "%s\n", style->palette->bold, "JOB", "REASON",
                               "URL", style->palette->reset);
    }
}

void entry_render_result(const struct probe_style *style, const redisReply *entry,
                         const ProbeResult *result, GString *out)
{
    struct origin origin =
        origin_fields(entry_id(entry), entry_text(entry, "job"), entry_text(entry, "worker"));
    probe_render_result(style, result, &(struct probe_fields){origin.items, ORIGIN_FIELDS}, out);
}

static const char *or_empty(const char *text)
{
    return text != NULL ? text : "";
}

void entry_render_dead(const struct probe_style *style, const redisReply *entry, GString *out)
{
    /* A URL that cannot be read is not shown, because a password could be anywhere in it. */
    g_autoptr(ProbeUrl) parsed = probe_url_parse(or_empty(entry_text(entry, "url")), NULL);
    g_autofree char *url = parsed != NULL ? probe_render_url(style, parsed) : NULL;
    const char *job = or_empty(entry_text(entry, "job"));
    const char *reason = or_empty(entry_text(entry, "reason"));

    if (style->format == PROBE_FORMAT_JSON) {
        json_auto_t *object = json_pack("{ss ss ss so}", "id", entry_id(entry), "job", job,
                                        "reason", reason, "url", json_text(url));
        g_autofree char *line = json_dumps(object, JSON_COMPACT);
        g_string_append(out, line);
    } else if (style->format == PROBE_FORMAT_CSV) {
        const char *cells[] = {entry_id(entry), job, reason, or_empty(url)};
        for (size_t i = 0; i < G_N_ELEMENTS(cells); i++) {
            g_string_append(out, i > 0 ? "," : "");
            csv_append_text(out, cells[i]);
        }
    } else {
        g_string_append_printf(out, DEAD_ROW, job, reason, url != NULL ? url : "-");
    }
    g_string_append_c(out, '\n');
}
