/* The kinds of value that only a scenario has: names, ranges, chances and rates. */
#include "reader.h"

#include "base/duration.h"
#include "base/nearest.h"

#include <math.h>
#include <string.h>

#define MAX_RATE_PER_S 1e9
#define MIN_CORES 0.001
#define MAX_CORES 100000
/* The 99th percentile of the standard normal distribution. */
#define NORMAL_P99 2.3263478740408408

bool check_length(const struct reader *reader, const YamlNode *node, guint limit)
{
    return node->items->len <= limit ||
           yaml_fail(yaml_item(node, limit), reader->error,
                     "too many entries in '%s'; the limit is %u", node->key->text, limit);
}

bool check_has_replicas(const struct reader *reader, const YamlNode *node)
{
    return reader->scenario->replicas > 0 ||
           yaml_fail(node->key, reader->error, "'%s' needs replicas; give a pool 'replicas: N'",
                     node->key->text);
}

char *section_hint(const YamlNode *section, const char *name, const YamlNode *skip)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; section != NULL && i < section->items->len; i++) {
        if (yaml_item(section, i) != skip) {
            g_ptr_array_add(names, yaml_item(section, i)->key->text);
        }
    }
    g_ptr_array_add(names, NULL);
    return nearest_hint(name, (const char *const *)names->pdata);
}

bool read_reference(const struct reader *reader, const YamlNode *node, const YamlNode *section,
                    const char *noun, int *index)
{
    if (node == NULL || !yaml_expect(node, YAML_TEXT, reader->error)) {
        return node == NULL;
    }
    g_autofree char *name = g_utf8_normalize(node->text, -1, G_NORMALIZE_NFC);
    guint found = 0;
    if (section != NULL && g_ptr_array_find(section->items, yaml_get(section, name), &found)) {
        *index = (int)found;
        return true;
    }
    g_autofree char *hint = section_hint(section, name, NULL);
    return yaml_fail(node, reader->error, "the %s '%s' is not defined; %s", noun, name, hint);
}

bool read_text(const struct reader *reader, const YamlNode *node, const char **text)
{
    if (node == NULL || !yaml_expect(node, YAML_TEXT, reader->error)) {
        return node == NULL;
    }
    *text = g_strstrip(g_string_chunk_insert(reader->scenario->strings, node->text));
    return true;
}

static bool read_lognormal(const YamlNode *node, struct span *span, GError **error)
{
    span->shape = SPAN_LOGNORMAL;
    int64_t p99_ns = 0;
    if (!yaml_require(node, "lognormal", error) || !yaml_require(node, "p99", error) ||
        !yaml_read_duration(yaml_get(node, "lognormal"), &span->scale_ns, error) ||
        !yaml_read_duration(yaml_get(node, "p99"), &p99_ns, error)) {
        return false;
    }
    if (span->scale_ns == 0 || p99_ns < span->scale_ns) {
        return yaml_fail(yaml_get(node, "lognormal"), error,
                         "'lognormal' is the median, which must be above 0 and at most 'p99'");
    }
    span->sigma = log((double)p99_ns / (double)span->scale_ns) / NORMAL_P99;
    return true;
}

static bool read_distribution(const YamlNode *node, struct span *span, GError **error)
{
    static const char *const keys[] = {"exponential", "lognormal", "p99", NULL};
    if (!yaml_expect_keys(node, keys, error)) {
        return false;
    }
    span->given = true;
    const YamlNode *mean = yaml_get(node, "exponential");
    if (node->items->len == 0 || (mean != NULL && node->items->len > 1)) {
        return yaml_fail(node, error,
                         "write either {exponential: MEAN} or {lognormal: MEDIAN, p99: DURATION}");
    }
    if (mean == NULL) {
        return read_lognormal(node, span, error);
    }
    span->shape = SPAN_EXPONENTIAL;
    return yaml_read_duration(mean, &span->scale_ns, error);
}

bool read_span(const struct reader *reader, const YamlNode *node, struct span *span)
{
    if (node != NULL && node->kind == YAML_MAPPING) {
        return read_distribution(node, span, reader->error);
    }
    if (node == NULL || !yaml_expect(node, YAML_TEXT, reader->error)) {
        return node == NULL;
    }
    g_auto(GStrv) ends = g_strsplit(node->text, "..", 2);
    g_autoptr(GError) cause = NULL;
    if (!duration_parse(ends[0], &span->min_ns, &cause) ||
        !duration_parse(ends[ends[1] != NULL], &span->max_ns, &cause)) {
        return yaml_fail(node, reader->error, "%s, or a range such as 10ms..50ms", cause->message);
    }
    span->given = true;
    return span->min_ns <= span->max_ns ||
           yaml_fail(node, reader->error, "the range '%s' is reversed; put the shorter end first",
                     node->text);
}

/* Reads the decimal number that starts `text`. Returns what follows its spaces, or NULL. */
static char *read_decimal(const char *text, double *number)
{
    g_autofree char *plain = g_strstrip(g_utf8_normalize(text, -1, G_NORMALIZE_NFKC));
    char *rest = NULL;
    *number = g_ascii_strtod(plain, &rest);
    bool is_decimal = rest > plain && rest == plain + strspn(plain, "0123456789.");
    return is_decimal ? g_strdup(g_strchug(rest)) : NULL;
}

bool read_chance(const struct reader *reader, const YamlNode *node, double *chance)
{
    if (node == NULL || !yaml_expect(node, YAML_TEXT, reader->error)) {
        return node == NULL;
    }
    double percent = 0;
    g_autofree char *unit = read_decimal(node->text, &percent);
    if (g_strcmp0(unit, "%") != 0 || percent > 100) {
        return yaml_fail(
            node, reader->error,
            "'%s' is not a chance; write a percentage from 0%% to 100%%, such as 1.5%%",
            node->text);
    }
    *chance = percent / 100;
    return true;
}

bool read_rate(const struct reader *reader, const YamlNode *node, double *rate_per_s)
{
    if (node == NULL || !yaml_expect(node, YAML_TEXT, reader->error)) {
        return node == NULL;
    }
    double count = 0;
    g_autofree char *unit = read_decimal(node->text, &count);
    int64_t period_ns = 0;
    if (unit != NULL && unit[0] == '/' && !duration_parse(unit + 1, &period_ns, NULL)) {
        unit[0] = '1';
        duration_parse(unit, &period_ns, NULL);
    }
    *rate_per_s = period_ns > 0 ? count * NS_PER_S / (double)period_ns : 0;
    return (*rate_per_s > 0 && *rate_per_s <= MAX_RATE_PER_S) ||
           yaml_fail(
               node, reader->error,
               "'%s' is not a rate; write a number above 0 and /s, /m, /h or /d, such as 100/s",
               node->text);
}

bool read_cores(const struct reader *reader, const YamlNode *node, double *cores)
{
    if (node == NULL || !yaml_expect(node, YAML_TEXT, reader->error)) {
        return node == NULL;
    }
    g_autofree char *unit = read_decimal(node->text, cores);
    bool is_milli = g_strcmp0(unit, "m") == 0; /* as Kubernetes writes it */
    *cores /= is_milli ? 1000 : 1;
    return ((is_milli || g_strcmp0(unit, "") == 0) && *cores >= MIN_CORES && *cores <= MAX_CORES) ||
           yaml_fail(node, reader->error,
                     "'%s' is not a CPU quota; write a number of cores from %g to %d, such as 2, "
                     "0.5 or 500m",
                     node->text, MIN_CORES, MAX_CORES);
}
