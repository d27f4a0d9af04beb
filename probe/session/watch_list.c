/* The URLs that rounds watch. */
#include "watch_list.h"

#include "base/error.h"
#include "probe/session.h"

#include <inttypes.h>

void watch_list_clear(WatchList *list)
{
    g_clear_pointer(&list->history, probe_history_close);
    g_clear_pointer(&list->by_url, g_hash_table_unref);
    g_clear_pointer(&list->watches, g_ptr_array_unref);
}

static void on_bad_line(const char *message, void *context)
{
    WatchList *list = context;
    list->bad_lines++;
    fprintf(stderr, "lifeguard: %s\n", message);
}

static void on_url(ProbeUrl *url, void *context)
{
    WatchList *list = context;
    const struct watch *known = g_hash_table_lookup(list->by_url, url->text);
    if (known == NULL) {
        struct watch *watch = watch_create(url);
        g_ptr_array_add(list->watches, watch);
        g_hash_table_insert(list->by_url, (char *)url->text, watch);
    } else if (g_strcmp0(known->url->credentials, url->credentials) != 0) {
        /* Reports never show credentials, so they could not tell the two apart. */
        g_autofree char *message = g_strdup_printf(
            "%s is listed again with other credentials; only the first is watched", url->text);
        on_bad_line(message, list);
    }
}

static void on_record(const struct probe_record *record, void *context)
{
    const WatchList *list = context;
    struct watch *watch = g_hash_table_lookup(list->by_url, record->url);
    if (watch != NULL) {
        watch_count(watch, record->outcome, record->total_ns);
    }
}

static bool load_history(WatchList *list, const char *path, GError **error)
{
    struct probe_history_reader reader = {.record = on_record, .context = list};
    list->history = probe_history_open(path, &reader, error);
    if (list->history != NULL && reader.damaged_lines > 0) {
        g_autofree char *name = terminal_printable(path);
        fprintf(stderr, "lifeguard: %s:%" PRIu64 ": skipped a damaged line (%" PRIu64 " in all)\n",
                name, reader.first_damaged_line, reader.damaged_lines);
    }
    return list->history != NULL;
}

bool watch_list_load(WatchList *list, ProbeInput *input, const char *history_path, GError **error)
{
    list->watches = g_ptr_array_new_with_free_func((GDestroyNotify)watch_destroy);
    list->by_url = g_hash_table_new(g_str_hash, g_str_equal);
    const struct probe_list_handler handler = {on_url, on_bad_line, list};
    while (!probe_input_has_ended(input)) {
        if (!probe_input_read(input, &handler, error)) {
            return false;
        }
        if (list->watches->len > PROBE_MAX_WATCHED) {
            return error_set(error, "rounds watch at most %d URLs; split the list",
                             PROBE_MAX_WATCHED);
        }
    }
    return history_path == NULL || list->watches->len == 0 ||
           load_history(list, history_path, error);
}
