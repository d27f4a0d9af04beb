/* Results as a table, JSON Lines or CSV.
 *
 * JSON is written by hand, because a tree of values for each result costs as much as the probe
 * itself on a fast network, as the one-host row of bench/probe shows. Every text is printable
 * ASCII, so two characters need escaping. */
#include "probe/render.h"

#include "base/duration.h"
#include "base/table.h"
#include "probe/mask.h"

#include <string.h>
#include <time.h>

#define RESULT_FIELDS 16

static void append_number(GString *out, int64_t number, int decimals)
{
    char digits[32];
    char *at = digits + sizeof digits;
    for (int digit = 0; number > 0 || digit <= decimals; digit++, number /= 10) {
        if (digit == decimals && decimals > 0) {
            *--at = '.';
        }
        *--at = (char)('0' + number % 10);
    }
    g_string_append_len(out, at, digits + sizeof digits - at);
}

static void append_time(GString *out, time_t time)
{
    struct tm date;
    char text[32];
    size_t length = strftime(text, sizeof text, "%FT%TZ", gmtime_r(&time, &date));
    g_string_append_len(out, text, (gssize)length);
}

static void append_json_text(GString *out, const char *text)
{
    g_string_append_c(out, '"');
    for (const char *special = NULL; (special = strpbrk(text, "\"\\")) != NULL;
         text = special + 1) {
        g_string_append_len(out, text, special - text);
        g_string_append_c(out, '\\');
        g_string_append_c(out, *special);
    }
    g_string_append(out, text);
    g_string_append_c(out, '"');
}

static void append_value(GString *out, const struct probe_field *field, bool is_json)
{
    if (field->is_null) {
        g_string_append(out, is_json ? "null" : "");
    } else if (field->kind == PROBE_FIELD_TEXT) {
        (is_json ? append_json_text : csv_append_text)(out, field->text);
    } else if (field->kind == PROBE_FIELD_TIME) {
        g_string_append(out, is_json ? "\"" : "");
        append_time(out, field->number);
        g_string_append(out, is_json ? "\"" : "");
    } else {
        append_number(out, field->number, field->kind == PROBE_FIELD_THOUSANDTHS ? 3 : 0);
    }
}

static struct probe_field text_field(const char *name, const char *text)
{
    return (struct probe_field){name, PROBE_FIELD_TEXT, text == NULL, .text = text};
}

static struct probe_field count_field(const char *name, int count, bool is_null)
{
    return (struct probe_field){name, PROBE_FIELD_COUNT, is_null, .number = count};
}

static struct probe_field ms_field(const char *name, int64_t ns)
{
    return (struct probe_field){name, PROBE_FIELD_THOUSANDTHS, .number = MAX(ns, 0) / NS_PER_US};
}

static void list_fields(const ProbeResult *result, struct probe_field fields[RESULT_FIELDS])
{
    const struct probe_field listed[RESULT_FIELDS] = {
        text_field("url", result->url->text),
        text_field("result", probe_outcome_name(result->outcome)),
        count_field("status", result->status, result->status == 0),
        text_field("cause", probe_cause_name(result->cause)),
        text_field("detail", result->detail),
        ms_field("total_ms", result->times.total_ns),
        ms_field("queued_ms", result->times.queued_ns),
        ms_field("dns_ms", result->times.dns_ns),
        ms_field("connect_ms", result->times.connect_ns),
        ms_field("tls_ms", result->times.tls_ns),
        ms_field("response_ms", result->times.response_ns),
        text_field("final_url", result->final_url->text),
        count_field("redirects", result->redirects, false),
        count_field("attempts", result->attempts, false),
        count_field("retry_after_s", result->retry_after_s, result->retry_after_s == 0),
        {"certificate_expiry", PROBE_FIELD_TIME, result->certificate_expiry == 0,
         .number = result->certificate_expiry},
    };
    memcpy(fields, listed, sizeof listed);
}

enum row_kind {
    ROW_JSON,
    ROW_CSV,
    ROW_CSV_HEADER,
};

static void append_row(enum row_kind kind, const ProbeResult *result,
                       const struct probe_fields *extra, GString *out)
{
    struct probe_field own[RESULT_FIELDS];
    list_fields(result, own);
    size_t extra_count = extra != NULL ? extra->count : 0;
    for (size_t i = 0; i < extra_count + RESULT_FIELDS; i++) {
        const struct probe_field *field =
            i < extra_count ? &extra->items[i] : &own[i - extra_count];
        if (i > 0 || kind == ROW_JSON) {
            g_string_append_c(out, i > 0 ? ',' : '{');
        }
        if (kind == ROW_JSON) {
            g_string_append_c(out, '"');
            g_string_append(out, field->name);
            g_string_append_c(out, '"');
            g_string_append_c(out, ':');
        }
        if (kind == ROW_CSV_HEADER) {
            g_string_append(out, field->name);
        } else {
            append_value(out, field, kind == ROW_JSON);
        }
    }
    g_string_append(out, kind == ROW_JSON ? "}\n" : "\n");
}

static void append_phases(const ProbeResult *result, GString *out)
{
    const struct probe_times *times = &result->times;
    g_string_append_printf(
        out, "  queued %s, DNS %s, connect %s, TLS %s, response %s\n",
        duration_format(times->queued_ns).text, duration_format(times->dns_ns).text,
        duration_format(times->connect_ns).text, duration_format(times->tls_ns).text,
        duration_format(times->response_ns).text);
    if (result->certificate_expiry != 0) {
        g_string_append(out, "  certificate expires ");
        append_time(out, result->certificate_expiry);
        g_string_append_c(out, '\n');
    }
}

static void append_table_row(const struct probe_style *style, const ProbeResult *result,
                             GString *out)
{
    const struct palette *palette = style->palette;
    const char *colours[] = {palette->good, palette->warning, palette->bad};
    char status[8] = "-";
    if (result->status != 0) {
        g_snprintf(status, sizeof status, "%d", result->status);
    }
    const char *cause = probe_cause_name(result->cause);
    g_string_append_printf(out, "%s%-10s%s  %6s  %7s  %s", colours[result->outcome],
                           probe_outcome_name(result->outcome), palette->reset, status,
                           duration_format(result->times.total_ns).text, result->url->text);
    if (strcmp(result->url->text, result->final_url->text) != 0) {
        g_string_append_printf(out, " %s-> %s%s", palette->dim, result->final_url->text,
                               palette->reset);
    }
    if (cause != NULL) {
        g_string_append_printf(out, "  %s%s%s", colours[result->outcome], cause, palette->reset);
    }
    if (result->detail != NULL) {
        g_string_append_printf(out, " (%s)", result->detail);
    }
    if (result->attempts > 1) {
        g_string_append_printf(out, " after %d attempts", result->attempts);
    }
    g_string_append_c(out, '\n');
    if (style->is_verbose) {
        append_phases(result, out);
    }
}

void probe_render_header(const struct probe_style *style, const struct probe_fields *extra,
                         GString *out)
{
    if (style->format == PROBE_FORMAT_CSV) {
        ProbeUrl none = {0};
        append_row(ROW_CSV_HEADER, &(ProbeResult){.url = &none, .final_url = &none}, extra, out);
    } else if (style->format == PROBE_FORMAT_TABLE) {
        g_string_append_printf(out, "%sRESULT      STATUS     TIME  URL%s\n", style->palette->bold,
                               style->palette->reset);
    }
}

char *probe_render_url(const struct probe_style *style, const ProbeUrl *url)
{
    return style->has_whole_urls ? g_strdup(url->text) : probe_mask_listed(url->text);
}

void probe_render_result(const struct probe_style *style, const ProbeResult *result,
                         const struct probe_fields *extra, GString *out)
{
    g_autofree char *url = probe_render_url(style, result->url);
    g_autofree char *final_url = probe_render_url(style, result->final_url);
    ProbeResult shown = *result;
    shown.url = &(ProbeUrl){.text = url};
    shown.final_url = &(ProbeUrl){.text = final_url};
    if (style->format == PROBE_FORMAT_TABLE) {
        append_table_row(style, &shown, out);
    } else {
        append_row(style->format == PROBE_FORMAT_JSON ? ROW_JSON : ROW_CSV, &shown, extra, out);
    }
}
