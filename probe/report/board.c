/* Each URL's latest result, as metrics. */
#include "probe/board.h"

#include "base/duration.h"
#include "probe/mask.h"

#include <pthread.h>

enum figure {
    FIGURE_SUCCESS,
    FIGURE_DURATION,
    FIGURE_STATUS,
    FIGURE_EXPIRY,
    FIGURE_COUNT,
};

static const struct {
    const char *name;
    const char *help;
} families[FIGURE_COUNT] = {
    {"probe_success", "1 if the URL's latest probe was OK, and otherwise 0."},
    {"probe_duration_seconds", "How long the latest probe took, without its time in the queue."},
    {"probe_http_status_code", "The status of the latest reply, or 0 if there was none."},
    {"probe_ssl_earliest_cert_expiry", "When the first certificate of the chain expires."},
};

struct entry {
    char *label;
    bool has_result;
    double figures[FIGURE_COUNT];
};

struct probe_board {
    pthread_mutex_t lock;
    GArray *entries;       /* lock: they are never removed */
    GHashTable *places;    /* lock: a URL's key to its index plus 1 */
    GHashTable *namesakes; /* lock: how many URLs have each masked form */
};

ProbeBoard *probe_board_create(void)
{
    ProbeBoard *board = g_new(ProbeBoard, 1);
    *board = (ProbeBoard){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .entries = g_array_new(FALSE, FALSE, sizeof(struct entry)),
        .places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .namesakes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    return board;
}

void probe_board_destroy(ProbeBoard *board)
{
    for (guint i = 0; i < board->entries->len; i++) {
        g_free(g_array_index(board->entries, struct entry, i).label);
    }
    g_array_unref(board->entries);
    g_hash_table_unref(board->places);
    g_hash_table_unref(board->namesakes);
    pthread_mutex_destroy(&board->lock);
    g_free(board);
}

void probe_board_add(ProbeBoard *board, const ProbeUrl *url)
{
    if (board == NULL) {
        return;
    }
    g_autofree char *key = probe_url_key(url->text);
    pthread_mutex_lock(&board->lock);
    if (board->entries->len < PROBE_BOARD_LIMIT && !g_hash_table_contains(board->places, key)) {
        char *masked = probe_mask(url->text);
        guint number = GPOINTER_TO_UINT(g_hash_table_lookup(board->namesakes, masked)) + 1;
        struct entry entry = {.label = number > 1 ? g_strdup_printf("%s#%u", masked, number)
                                                  : g_strdup(masked)};
        guint place = g_array_append_val(board->entries, entry)->len;
        g_hash_table_insert(board->places, g_steal_pointer(&key), GUINT_TO_POINTER(place));
        g_hash_table_insert(board->namesakes, masked, GUINT_TO_POINTER(number));
    }
    pthread_mutex_unlock(&board->lock);
}

void probe_board_post(ProbeBoard *board, const ProbeResult *result)
{
    if (board == NULL || probe_cause_is_local(result->cause)) {
        return;
    }
    g_autofree char *key = probe_url_key(result->url->text);
    pthread_mutex_lock(&board->lock);
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(board->places, key));
    if (place > 0) {
        g_array_index(board->entries, struct entry, place - 1).has_result = true;
        double *figures = g_array_index(board->entries, struct entry, place - 1).figures;
        figures[FIGURE_SUCCESS] = result->outcome == PROBE_OK;
        figures[FIGURE_DURATION] = (double)result->times.total_ns / NS_PER_S;
        figures[FIGURE_STATUS] = result->status;
        figures[FIGURE_EXPIRY] = (double)result->certificate_expiry;
    }
    pthread_mutex_unlock(&board->lock);
}

void probe_board_add_metrics(lg_metrics *metrics, void *context)
{
    ProbeBoard *board = context;
    pthread_mutex_lock(&board->lock);
    g_autoptr(GArray) entries = g_array_copy(board->entries);
    pthread_mutex_unlock(&board->lock);

    for (enum figure figure = 0; figure < FIGURE_COUNT; figure++) {
        lg_metrics_family(metrics, families[figure].name, LG_METRIC_GAUGE, families[figure].help);
        for (guint i = 0; i < entries->len; i++) {
            const struct entry *entry = &g_array_index(entries, struct entry, i);
            if (entry->has_result && (figure != FIGURE_EXPIRY || entry->figures[figure] != 0)) {
                lg_metrics_sample(metrics, (const char *[]){"target", entry->label, NULL},
                                  entry->figures[figure]);
            }
        }
    }
}
