/* What is kept of each URL's past results. */
#include "tally.h"

#include "base/duration.h"
#include "probe/mask.h"
#include "probe/session.h"

#include <string.h>

#define FIGURES_LINE_BYTES 130
#define LATENCY_BYTES 7

void tally_count(struct tally *tally, enum probe_outcome outcome, int64_t total_ns)
{
    tally->probes++;
    tally->successes += outcome == PROBE_OK;
    tally->failures_in_a_row = outcome == PROBE_OK ? 0 : tally->failures_in_a_row + 1;
    /* The time that a failure took is our limit, or a refusal's speed, and not a latency. */
    if (outcome != PROBE_FAILED) {
        uint64_t place = tally->replies++ % TALLY_LATENCIES;
        g_array_set_size(tally->latencies_ns, (guint)MIN(tally->replies, TALLY_LATENCIES));
        g_array_index(tally->latencies_ns, int64_t, place) = total_ns;
    }
}

static void tally_destroy(void *data)
{
    struct tally *tally = data;
    g_array_unref(tally->latencies_ns);
    g_free(tally);
}

/* Keys are compared by their digests, so that a release may mask more and keep old figures. */
static const char *identity(const char *key)
{
    const char *digest = strchr(key, '#');
    return digest != NULL ? digest : key;
}

static guint hash_key(const void *key)
{
    return g_str_hash(identity(key));
}

static gboolean are_same_key(const void *a, const void *b)
{
    return g_str_equal(identity(a), identity(b));
}

void tallies_init(struct tallies *tallies)
{
    *tallies = (struct tallies){
        .by_url = g_hash_table_new_full(hash_key, are_same_key, g_free, tally_destroy),
    };
}

void tallies_clear(struct tallies *tallies)
{
    g_clear_pointer(&tallies->by_url, g_hash_table_unref);
}

struct tally *tallies_add(struct tallies *tallies, const char *url)
{
    struct tally *tally = g_new0(struct tally, 1);
    tally->latencies_ns = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_hash_table_insert(tallies->by_url, probe_url_key(url), tally);
    return tally;
}

struct tally *tallies_find(struct tallies *tallies, const char *url)
{
    g_autofree char *key = probe_url_key(url);
    struct tally *tally = g_hash_table_lookup(tallies->by_url, key);
    if (tally != NULL) {
        return tally;
    }
    /* Once a URL has been left out, a new tally might miss some of its URL's records. */
    tallies->lacks_others |= tallies->others == PROBE_MAX_WATCHED;
    if (tallies->lacks_others) {
        return NULL;
    }
    tallies->others++;
    return tallies_add(tallies, url);
}

static json_t *figures_json(const char *url, const struct tally *tally)
{
    json_t *latencies = json_array();
    for (uint64_t reply = tally->replies - tally->latencies_ns->len; reply < tally->replies;
         reply++) {
        int64_t latency_ns = g_array_index(tally->latencies_ns, int64_t, reply % TALLY_LATENCIES);
        json_array_append_new(latencies, json_integer(latency_ns / NS_PER_US));
    }
    return json_pack("{ss sI sI sI so}", "url", url, "probes", (json_int_t)tally->probes,
                     "successes", (json_int_t)tally->successes, "failures_in_a_row",
                     (json_int_t)tally->failures_in_a_row, "latencies_us", latencies);
}

void tallies_render(const struct tallies *tallies, GString *out)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, tallies->by_url);
    for (void *url = NULL, *tally = NULL; g_hash_table_iter_next(&each, &url, &tally);) {
        json_auto_t *line = json_pack("{si so}", "history", PROBE_HISTORY_VERSION, "figures",
                                      figures_json(url, tally));
        g_autofree char *text = json_dumps(line, JSON_COMPACT);
        g_string_append_printf(out, "%s\n", text);
    }
}

int64_t tallies_bytes(const struct tallies *tallies)
{
    size_t bytes = 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, tallies->by_url);
    for (void *url = NULL, *value = NULL; g_hash_table_iter_next(&each, &url, &value);) {
        const struct tally *tally = value;
        bytes +=
            FIGURES_LINE_BYTES + strlen(url) + (size_t)LATENCY_BYTES * tally->latencies_ns->len;
    }
    return (int64_t)bytes;
}

bool tallies_take_figures(json_t *figures, void *tallies)
{
    const char *url = NULL;
    json_int_t probes = 0;
    json_int_t successes = 0;
    json_int_t failures = 0;
    json_t *latencies = NULL;
    if (json_unpack(figures, "{ss sI sI sI so}", "url", &url, "probes", &probes, "successes",
                    &successes, "failures_in_a_row", &failures, "latencies_us", &latencies) != 0 ||
        successes < 0 || failures < 0 || probes < successes) {
        return false;
    }
    struct tally *tally = tallies_find(tallies, url);
    if (tally == NULL) {
        return true;
    }
    *tally = (struct tally){.latencies_ns = g_array_set_size(tally->latencies_ns, 0)};
    for (size_t i = 0; i < json_array_size(latencies); i++) {
        json_int_t latency_us = json_integer_value(json_array_get(latencies, i));
        tally_count(tally, PROBE_OK, CLAMP(latency_us, 0, INT64_MAX / NS_PER_US) * NS_PER_US);
    }
    tally->probes = (uint64_t)probes;
    tally->successes = (uint64_t)successes;
    tally->failures_in_a_row = (uint64_t)failures;
    return true;
}
