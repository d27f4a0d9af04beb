/* One load: what arrives, when, and at which replica. */
#include "reader.h"

#include "base/duration.h"

static bool read_peak(const struct reader *reader, const YamlNode *node, struct peak *peak)
{
    static const char *const keys[] = {"at", "for", "repeat", "rate", NULL};
    GError **error = reader->error;
    if (!yaml_expect_keys(node, keys, error) || !yaml_require(node, "for", error) ||
        !yaml_require(node, "rate", error) ||
        !yaml_read_duration(yaml_get(node, "at"), &peak->start_ns, error) ||
        !yaml_read_duration(yaml_get(node, "for"), &peak->length_ns, error) ||
        !yaml_read_duration(yaml_get(node, "repeat"), &peak->repeat_ns, error) ||
        !read_rate(reader, yaml_get(node, "rate"), &peak->rate_per_s)) {
        return false;
    }
    if (peak->length_ns == 0) {
        return yaml_fail(yaml_get(node, "for"), error, "a peak must last longer than 0");
    }
    /* Finding the next arrival passes each peak on the way, so they must not be too dense. */
    const YamlNode *repeat = yaml_get(node, "repeat");
    return repeat == NULL || (peak->repeat_ns > peak->length_ns && peak->repeat_ns >= NS_PER_S) ||
           yaml_fail(repeat, error, "'repeat' must be longer than 'for', and at least 1s");
}

static bool read_peaks(const struct reader *reader, const YamlNode *list, struct load *load)
{
    if (list == NULL || !yaml_expect(list, YAML_LIST, reader->error) ||
        !check_length(reader, list, SCENARIO_MAX_PEAKS)) {
        return list == NULL;
    }
    if (load->rate_per_s == 0) {
        return yaml_fail(list->key, reader->error,
                         "'peaks' needs a 'rate' for the time between them");
    }
    load->peak_count = (int)list->items->len;
    for (int i = 0; i < load->peak_count; i++) {
        if (!read_peak(reader, yaml_item(list, i), &load->peaks[i])) {
            return false;
        }
    }
    return true;
}

static bool read_skew(const struct reader *reader, const YamlNode *node, struct spread *spread)
{
    GError **error = reader->error;
    spread->is_random = true;
    if (!yaml_expect_keys(node, (const char *[]){"hot", "share", NULL}, error) ||
        !yaml_require(node, "hot", error) || !yaml_require(node, "share", error) ||
        !yaml_read_number(yaml_get(node, "hot"), 1, SCENARIO_MAX_REPLICAS, &spread->hot, error) ||
        !read_chance(reader, yaml_get(node, "share"), &spread->hot_share)) {
        return false;
    }
    return spread->hot < reader->scenario->replicas ||
           yaml_fail(yaml_get(node, "hot"), error, "'hot' must be fewer than the %d replicas",
                     reader->scenario->replicas);
}

static bool read_spread(const struct reader *reader, const YamlNode *node, struct spread *spread)
{
    if (node == NULL || !check_has_replicas(reader, node)) {
        return node == NULL;
    }
    if (node->kind == YAML_MAPPING) {
        return read_skew(reader, node, spread);
    }
    int choice = 0;
    bool read =
        yaml_read_choice(node, (const char *[]){"even", "random", NULL}, &choice, reader->error);
    spread->is_random = choice == 1;
    return read;
}

bool read_load(const struct reader *reader, const YamlNode *node, struct load *load)
{
    static const char *const keys[] = {"stage", "requests", "at_once", "after", "every",
                                       "rate",  "peaks",    "spread",  NULL};
    GError **error = reader->error;
    *load = (struct load){.at_once = LG_UNLIMITED, .line = node->line};
    if (!yaml_expect_keys(node, keys, error) || !yaml_require(node, "stage", error) ||
        !yaml_require(node, "requests", error)) {
        return false;
    }
    if (yaml_get(node, "every") != NULL && yaml_get(node, "rate") != NULL) {
        return yaml_fail(yaml_get(node, "rate")->key, error,
                         "'every' and 'rate' both say when requests arrive; keep one");
    }
    return read_reference(reader, yaml_get(node, "stage"), reader->stages, "stage", &load->stage) &&
           yaml_read_number(yaml_get(node, "requests"), 1, SCENARIO_MAX_REQUESTS, &load->requests,
                            error) &&
           yaml_read_number(yaml_get(node, "at_once"), 1, SCENARIO_MAX_REQUESTS, &load->at_once,
                            error) &&
           read_span(reader, yaml_get(node, "after"), &load->after) &&
           read_span(reader, yaml_get(node, "every"), &load->every) &&
           read_rate(reader, yaml_get(node, "rate"), &load->rate_per_s) &&
           read_peaks(reader, yaml_get(node, "peaks"), load) &&
           read_spread(reader, yaml_get(node, "spread"), &load->spread);
}
