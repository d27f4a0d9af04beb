/* What is kept of each URL's past results. */
#include "tally.h"

#include "probe/mask.h"
#include "probe/session.h"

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

void tallies_init(struct tallies *tallies)
{
    *tallies = (struct tallies){
        .by_url = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, tally_destroy),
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
