/* Results as stream entries. */
#include "entry.h"

#include "base/duration.h"
#include "probe/mask.h"

#include <inttypes.h>
#include <stddef.h>
#include <string.h>

#define LAST_SECOND INT64_C(253402300799) /* of the year 9999 */

/* A missing number is 0. */
static const struct number {
    const char *name;
    size_t offset;
    int64_t unit; /* of an int64_t member; 0 for an int */
    int64_t max;
} numbers[] = {
    {"status", offsetof(ProbeResult, status), 0, 999},
    {"redirects", offsetof(ProbeResult, redirects), 0, INT_MAX},
    {"attempts", offsetof(ProbeResult, attempts), 0, INT_MAX},
    {"retry_after_s", offsetof(ProbeResult, retry_after_s), 0, INT_MAX},
    {"certificate_expiry", offsetof(ProbeResult, certificate_expiry), 1, LAST_SECOND},
    {"total_us", offsetof(ProbeResult, times.total_ns), NS_PER_US, INT64_MAX / NS_PER_US},
    {"queued_us", offsetof(ProbeResult, times.queued_ns), NS_PER_US, INT64_MAX / NS_PER_US},
    {"dns_us", offsetof(ProbeResult, times.dns_ns), NS_PER_US, INT64_MAX / NS_PER_US},
    {"connect_us", offsetof(ProbeResult, times.connect_ns), NS_PER_US, INT64_MAX / NS_PER_US},
    {"tls_us", offsetof(ProbeResult, times.tls_ns), NS_PER_US, INT64_MAX / NS_PER_US},
    {"response_us", offsetof(ProbeResult, times.response_ns), NS_PER_US, INT64_MAX / NS_PER_US},
};

static void add(json_t *fields, const char *name, const char *text)
{
    if (text != NULL) {
        json_array_append_new(fields, json_string(name));
        json_array_append_new(fields, json_string(text));
    }
}

json_t *entry_from_result(const ProbeResult *result, bool has_whole_url)
{
    json_t *fields = json_array();
    bool has_moved = strcmp(result->url->text, result->final_url->text) != 0;
    g_autofree char *masked = probe_mask_listed(result->url->text);
    add(fields, "url", has_whole_url ? result->url->text : masked);
    add(fields, "final_url", has_moved ? result->final_url->text : NULL);
    add(fields, "result", probe_outcome_name(result->outcome));
    add(fields, "cause", probe_cause_name(result->cause));
    add(fields, "detail", result->detail);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        const void *member = (const char *)result + numbers[i].offset;
        int64_t unit = numbers[i].unit;
        int64_t value = unit == 0 ? *(const int *)member : *(const int64_t *)member / unit;
        char text[24];
        g_snprintf(text, sizeof text, "%" PRId64, MIN(value, numbers[i].max));
        add(fields, numbers[i].name, value > 0 ? text : NULL);
    }
    return fields;
}

const char *entry_id(const redisReply *entry)
{
    return entry->element[0]->str;
}

int64_t entry_id_ms(const char *id)
{
    int64_t ms = g_ascii_strtoll(id, NULL, 10);
    return CLAMP(ms, 0, LAST_SECOND * 1000);
}

static const redisReply *find(const redisReply *entry, const char *name)
{
    const redisReply *fields = entry->element[1];
    for (size_t i = 0; i + 1 < fields->elements; i += 2) {
        if (strcmp(fields->element[i]->str, name) == 0) {
            return fields->element[i + 1];
        }
    }
    return NULL;
}

const char *entry_text(const redisReply *entry, const char *name)
{
    const redisReply *value = find(entry, name);
    for (size_t i = 0; value != NULL && i < value->len; i++) {
        if (!g_ascii_isprint(value->str[i])) {
            return NULL;
        }
    }
    return value != NULL ? value->str : NULL;
}

static bool read_numbers(const redisReply *entry, ProbeResult *result)
{
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        const redisReply *text = find(entry, numbers[i].name);
        gint64 value = 0;
        if (text != NULL &&
            !g_ascii_string_to_signed(text->str, 10, 0, numbers[i].max, &value, NULL)) {
            return false;
        }
        void *member = (char *)result + numbers[i].offset;
        if (numbers[i].unit == 0) {
            *(int *)member = (int)value;
        } else {
            *(int64_t *)member = value * numbers[i].unit;
        }
    }
    return true;
}

static bool read_verdict(const redisReply *entry, ProbeResult *result)
{
    const char *outcome = entry_text(entry, "result");
    while (g_strcmp0(outcome, probe_outcome_name(result->outcome)) != 0) {
        if (result->outcome++ == PROBE_FAILED) {
            return false;
        }
    }
    const char *cause = entry_text(entry, "cause");
    while (g_strcmp0(cause, probe_cause_name(result->cause)) != 0) {
        if (result->cause++ == PROBE_CAUSE_STOPPED) {
            return false;
        }
    }
    return true;
}

ProbeResult *entry_to_result(const redisReply *entry)
{
    const char *url = entry_text(entry, "url");
    const char *final_url = entry_text(entry, "final_url");
    g_autoptr(ProbeResult) result = g_new0(ProbeResult, 1);
    result->url = url != NULL ? probe_url_parse_masked(url) : NULL;
    if (result->url == NULL) {
        return NULL;
    }
    result->final_url =
        final_url != NULL ? probe_url_parse(final_url, NULL) : probe_url_retain(result->url);
    result->detail = g_strdup(entry_text(entry, "detail"));
    result->ended_at_us = entry_id_ms(entry_id(entry)) * 1000;
    bool is_whole =
        result->final_url != NULL && read_verdict(entry, result) && read_numbers(entry, result);
    return is_whole ? g_steal_pointer(&result) : NULL;
}
