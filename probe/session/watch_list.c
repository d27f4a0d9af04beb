/* The URLs that rounds watch. */
#include "watch_list.h"

#include "base/error.h"
#include "probe/mask.h"
#include "probe/session.h"

#include <inttypes.h>

void watch_list_clear(WatchList *list)
{
    g_clear_pointer(&list->history, probe_history_close);
    g_clear_pointer(&list->by_url, g_hash_table_unref);
    g_clear_pointer(&list->watches, g_ptr_array_unref);
    tallies_clear(&list->tallies);
    g_free(list->checkpoint.path);
    g_clear_error(&list->write_error);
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
        struct watch *watch = watch_create(url, tallies_add(&list->tallies, url->text));
        list->url_bytes += probe_url_bytes(url);
        g_ptr_array_add(list->watches, watch);
        g_hash_table_insert(list->by_url, (char *)url->text, watch);
    } else if (g_strcmp0(known->url->credentials, url->credentials) != 0) {
        /* Reports never show credentials, so they could not tell the two apart. */
        g_autofree char *shown = probe_mask(url->text);
        g_autofree char *message = g_strdup_printf(
            "%s is listed again with other credentials; only the first is watched", shown);
        on_bad_line(message, list);
    }
}

static void on_record(const struct probe_record *record, void *context)
{
    struct tally *tally = tallies_find(context, record->url);
    if (tally != NULL) {
        tally_count(tally, record->outcome, record->total_ns);
    }
}

static bool load_history(WatchList *list, const char *path, GError **error)
{
    list->history = probe_history_open(path, error);
    if (list->history == NULL) {
        return false;
    }
    struct probe_history_reader reader = {
        .record = on_record, .figures = tallies_take_figures, .context = &list->tallies};
    list->checkpoint.path = g_strconcat(path, ".checkpoint", NULL);
    checkpoint_restore(&list->checkpoint, list->history, &list->tallies, &reader);
    if (!probe_history_load(list->history, &reader, error)) {
        return false;
    }
    if (reader.damaged_lines > 0) {
        g_autofree char *name = terminal_printable(path);
        fprintf(stderr, "lifeguard: %s:%" PRIu64 ": skipped a damaged line (%" PRIu64 " in all)\n",
                name, reader.first_damaged_line, reader.damaged_lines);
    }
    return true;
}

bool watch_list_load(WatchList *list, ProbeInput *input, const char *history_path, GError **error)
{
    list->watches = g_ptr_array_new_with_free_func((GDestroyNotify)watch_destroy);
    list->by_url = g_hash_table_new(g_str_hash, g_str_equal);
    tallies_init(&list->tallies);
    const struct probe_list_handler handler = {on_url, on_bad_line, list};
    while (!probe_input_has_ended(input)) {
        if (!probe_input_await(input, -1)) {
            return true;
        }
        if (!probe_input_read(input, &handler, error)) {
            return false;
        }
        if (list->watches->len > PROBE_MAX_WATCHED || list->url_bytes > PROBE_URLS_BYTES) {
            return error_set(error,
                             "rounds watch at most %d URLs, of %zu MiB in all; split the list",
                             PROBE_MAX_WATCHED, PROBE_URLS_BYTES >> 20);
        }
    }
    return history_path == NULL || list->watches->len == 0 ||
           load_history(list, history_path, error);
}

static void warn(const GError *fault, const char *consequence)
{
    g_autofree char *text = terminal_printable(fault->message);
    fprintf(stderr, "lifeguard: %s; %s\n", text, consequence);
}

/* A limit below the size of the figures would renew the file in every round. */
static bool is_over_limit(const WatchList *list)
{
    int64_t bytes = probe_history_end(list->history).bytes;
    return list->history_limit_bytes > 0 && bytes > list->history_limit_bytes &&
           bytes > 2 * tallies_bytes(&list->tallies);
}

static bool store(WatchList *list, const GString *records, GError **error)
{
    if (!probe_history_follow(list->history, &list->lacks_figures, error) ||
        !probe_history_append(list->history, records, error)) {
        return false;
    }
    bool renews = is_over_limit(list);
    if (!renews && !list->lacks_figures) {
        return true;
    }
    g_autoptr(GString) figures = g_string_new(NULL);
    tallies_render(&list->tallies, figures);
    checkpoint_start_over(&list->checkpoint);
    return (renews ? probe_history_renew : probe_history_append)(list->history, figures, error);
}

void watch_list_record(WatchList *list)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    for (guint i = 0; i < list->watches->len; i++) {
        const struct watch *watch = list->watches->pdata[i];
        if (watch->is_fresh && !probe_cause_is_local(watch->latest->cause)) {
            tally_count(watch->tally, watch->latest->outcome, watch->latest->times.total_ns);
            probe_history_render(watch->latest, lines);
        }
    }
    if (list->history == NULL) {
        return;
    }
    g_autoptr(GError) last_error = g_steal_pointer(&list->write_error);
    list->lacks_figures = !store(list, lines, &list->write_error);
    if (list->write_error != NULL) {
        if (last_error == NULL) {
            warn(list->write_error, "the rounds go on without their records");
        }
        return;
    }
    if (last_error != NULL) {
        fputs("lifeguard: the history is being written again\n", stderr);
    }
    g_autoptr(GError) fault = NULL;
    if (!checkpoint_update(&list->checkpoint, list->history, &list->tallies, &fault)) {
        warn(fault, "the next start will take longer");
    }
}
