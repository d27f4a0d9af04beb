/* The tallies as of some point of a history, in a file: a title, a checksum and a GVariant. */
#include "checkpoint.h"

#include "base/error.h"
#include "probe/mask.h"

#include <string.h>

#define TITLE "lifeguard checkpoint"
#define FIRST_LINE TITLE ", format 1 \n"
#define CHECKSUM_BYTES 64
#define HEAD_BYTES (sizeof FIRST_LINE - 1 + CHECKSUM_BYTES)
_Static_assert(HEAD_BYTES % 8 == 0, "the GVariant after the head must be aligned");
/* A URL, the four counts of its tally, and its latencies. */
#define TALLY_TYPE "(sttttax)"
/* The history's fingerprint, bytes and lines, whether URLs were left out, and the tallies. */
#define BODY_TYPE "(sxtba" TALLY_TYPE ")"
/* Reading this much of a history takes about 20 ms. */
#define LEAST_INTERVAL_BYTES (1 << 20)

/* Waiting for as many bytes as it holds keeps both its writing and a start's reading in bounds. */
static void plan_next(struct checkpoint *checkpoint, int64_t history_bytes, size_t own_bytes)
{
    checkpoint->due_bytes = history_bytes + MAX(LEAST_INTERVAL_BYTES, (int64_t)own_bytes);
}

static char *head_for(const void *body, size_t length)
{
    g_autofree char *checksum = g_compute_checksum_for_data(G_CHECKSUM_SHA256, body, length);
    return g_strconcat(FIRST_LINE, checksum, NULL);
}

/* Whether the file is a checkpoint of any format, and so ours to read and to replace. */
static bool is_checkpoint(const char *path)
{
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    char title[sizeof TITLE] = "";
    bool is_read = file != NULL && fgets(title, sizeof title, file) != NULL;
    g_clear_pointer(&file, fclose);
    return is_read && strcmp(title, TITLE) == 0;
}

static GVariant *read_body(const char *path)
{
    char *bytes = NULL;
    size_t length = 0;
    if (!is_checkpoint(path) || !g_file_get_contents(path, &bytes, &length, NULL)) {
        return NULL;
    }
    g_autofree char *head =
        length > HEAD_BYTES ? head_for(bytes + HEAD_BYTES, length - HEAD_BYTES) : NULL;
    if (head == NULL || !g_str_has_prefix(bytes, head)) {
        g_free(bytes);
        return NULL;
    }
    return g_variant_ref_sink(g_variant_new_from_data(G_VARIANT_TYPE(BODY_TYPE), bytes + HEAD_BYTES,
                                                      length - HEAD_BYTES, FALSE, g_free, bytes));
}

static bool has_every_watched(GVariant *saved, const struct tallies *tallies)
{
    guint found = 0;
    const char *url = NULL;
    GVariantIter each;
    g_variant_iter_init(&each, saved);
    while (g_variant_iter_next(&each, "(&stttt@ax)", &url, NULL, NULL, NULL, NULL, NULL)) {
        g_autofree char *key = probe_url_key(url);
        found += g_hash_table_contains(tallies->by_url, key);
    }
    return found == g_hash_table_size(tallies->by_url);
}

static void fill_tallies(GVariant *saved, struct tallies *tallies)
{
    const char *url = NULL;
    struct tally counts;
    GVariant *latencies = NULL;
    GVariantIter each;
    g_variant_iter_init(&each, saved);
    while (g_variant_iter_loop(&each, "(&stttt@ax)", &url, &counts.probes, &counts.successes,
                               &counts.failures_in_a_row, &counts.replies, &latencies)) {
        struct tally *tally = tallies_find(tallies, url);
        if (tally != NULL) {
            size_t count = 0;
            const void *values = g_variant_get_fixed_array(latencies, &count, sizeof(int64_t));
            counts.latencies_ns = g_array_append_vals(tally->latencies_ns, values, (guint)count);
            *tally = counts;
        }
    }
}

void checkpoint_restore(struct checkpoint *checkpoint, const ProbeHistory *history,
                        struct tallies *tallies, struct probe_history_reader *reader)
{
    plan_next(checkpoint, 0, 0);
    g_autoptr(GVariant) body = read_body(checkpoint->path);
    if (body == NULL) {
        return;
    }
    const char *fingerprint = NULL;
    struct probe_history_place place;
    gboolean lacks_others = FALSE;
    g_autoptr(GVariant) saved = NULL;
    g_variant_get(body, "(&sxtb@a" TALLY_TYPE ")", &fingerprint, &place.bytes, &place.lines,
                  &lacks_others, &saved);
    g_autofree char *present = probe_history_fingerprint(history, place.bytes);
    if (g_strcmp0(present, fingerprint) == 0 &&
        (!lacks_others || has_every_watched(saved, tallies))) {
        fill_tallies(saved, tallies);
        tallies->lacks_others |= lacks_others;
        reader->whole = place;
        reader->is_history = true;
        plan_next(checkpoint, place.bytes, g_variant_get_size(body));
    }
}

static GVariant *pack_tallies(const struct tallies *tallies)
{
    GVariantBuilder packed;
    g_variant_builder_init(&packed, G_VARIANT_TYPE("a" TALLY_TYPE));
    GHashTableIter each;
    g_hash_table_iter_init(&each, tallies->by_url);
    for (void *url = NULL, *value = NULL; g_hash_table_iter_next(&each, &url, &value);) {
        const struct tally *tally = value;
        const GArray *ring = tally->latencies_ns;
        GVariant *latencies = g_variant_new_from_data(
            G_VARIANT_TYPE("ax"), ring->data, ring->len * sizeof(int64_t), TRUE, NULL, NULL);
        g_variant_builder_add(&packed, "(stttt@ax)", url, tally->probes, tally->successes,
                              tally->failures_in_a_row, tally->replies, latencies);
    }
    return g_variant_builder_end(&packed);
}

bool checkpoint_update(struct checkpoint *checkpoint, const ProbeHistory *history,
                       const struct tallies *tallies, GError **error)
{
    struct probe_history_place end = probe_history_end(history);
    if (end.bytes < checkpoint->due_bytes) {
        return true;
    }
    checkpoint->due_bytes = INT64_MAX;
    if (g_file_test(checkpoint->path, G_FILE_TEST_EXISTS) && !is_checkpoint(checkpoint->path)) {
        return error_set(error, "%s is in the way of a checkpoint", checkpoint->path);
    }
    g_autofree char *fingerprint = probe_history_fingerprint(history, end.bytes);
    if (fingerprint == NULL) {
        return error_set(error, "another program has changed the history");
    }
    g_autoptr(GVariant) body =
        g_variant_ref_sink(g_variant_new("(sxtb@a" TALLY_TYPE ")", fingerprint, end.bytes,
                                         end.lines, tallies->lacks_others, pack_tallies(tallies)));
    size_t length = g_variant_get_size(body);
    g_autofree char *bytes = g_malloc(HEAD_BYTES + length);
    g_variant_store(body, bytes + HEAD_BYTES);
    g_autofree char *head = head_for(bytes + HEAD_BYTES, length);
    memcpy(bytes, head, HEAD_BYTES);
    /* It names the URLs, so it is no more readable than the history. */
    if (!g_file_set_contents_full(checkpoint->path, bytes, (gssize)(HEAD_BYTES + length),
                                  G_FILE_SET_CONTENTS_CONSISTENT, probe_history_mode(history),
                                  error)) {
        return false;
    }
    plan_next(checkpoint, end.bytes, length);
    return true;
}

void checkpoint_start_over(struct checkpoint *checkpoint)
{
    plan_next(checkpoint, 0, 0);
}
