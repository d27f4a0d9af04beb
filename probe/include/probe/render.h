/* Results as a table, JSON Lines or CSV. Each result is one piece of text, so they can stream. */
#pragma once

#include "base/terminal.h"
#include "probe/result.h"

enum probe_format {
    PROBE_FORMAT_TABLE,
    PROBE_FORMAT_JSON,
    PROBE_FORMAT_CSV,
};

struct probe_style {
    enum probe_format format;
    bool is_verbose; /* the table adds each phase's time and the certificate's expiry */
    bool has_whole_urls;
    const struct palette *palette;
};

/* A URL as this style shows it: without its secrets, unless it has whole URLs. */
char *probe_render_url(const struct probe_style *style, const ProbeUrl *url);

/* One named value of a JSON object or a CSV row. */
struct probe_field {
    const char *name;
    enum {
        PROBE_FIELD_TEXT,        /* printable ASCII */
        PROBE_FIELD_COUNT,       /* never negative */
        PROBE_FIELD_THOUSANDTHS, /* the same, shown with three decimals */
        PROBE_FIELD_TIME,        /* Unix time, shown in ISO 8601 */
    } kind;
    bool is_null;
    int64_t number;
    const char *text;
};

/* Fields to put before a result's own in JSON and CSV. */
struct probe_fields {
    const struct probe_field *items;
    size_t count;
};

/* The line that comes before the results, if the format has one. `extra` may be NULL. */
void probe_render_header(const struct probe_style *style, const struct probe_fields *extra,
                         GString *out);
void probe_render_result(const struct probe_style *style, const ProbeResult *result,
                         const struct probe_fields *extra, GString *out);
