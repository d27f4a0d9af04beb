/* Reads a stream a page at a time: print, flush, and only then trim. */
#include "fleet/results.h"

#include "base/duration.h"
#include "base/error.h"
#include "base/json_text.h"
#include "base/progress.h"
#include "base/stop_signal.h"
#include "entry.h"
#include "entry_render.h"
#include "fleet/status.h"
#include "probe/append.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#define PAGE_ENTRIES 1000
#define FIRST_PAGE_ENTRIES 32
#define PAGE_BYTES ((size_t)1 << 20) /* Redis holds a page in memory while it sends it */
#define BLOCK_MS "100"

/* What shows a loss, when two of these are compared. */
struct ledger {
    long long created_ms; /* 0 if the fleet is older than that field */
    long long submitted;
    long long missing; /* jobs that are neither waiting nor ended */
};

struct reader {
    FleetLink *link;
    const struct fleet_results_options *options;
    FleetExport *export;
    char *key;
    GString *last_id;
    size_t page_entries;
    int64_t first_job_ms;
    Progress *progress;
    struct ledger ledger;
    bool has_ledger;
    bool has_workers;
    bool has_submitters; /* so more jobs may come */
    bool is_through;     /* it has come to the last entry that was asked for */
};

static bool render_result(struct reader *reader, const redisReply *entry, GString *out)
{
    g_autoptr(ProbeResult) result = entry_to_result(entry);
    const char *job = entry_text(entry, "job");
    if (result == NULL || job == NULL) {
        return false;
    }
    entry_render_result(&reader->options->style, entry, result, out);
    ProbeSummary *summary = &reader->export->summary;
    probe_summary_add(summary, result);
    reader->first_job_ms = MIN(reader->first_job_ms, entry_id_ms(job));
    int64_t span_ms = entry_id_ms(entry_id(entry)) - reader->first_job_ms;
    summary->elapsed_ns = CLAMP(span_ms, 0, INT64_MAX / NS_PER_MS) * NS_PER_MS;
    return true;
}

/* Returns false if it had to leave the entry out. */
static bool render_entry(struct reader *reader, const redisReply *entry, GString *out)
{
    bool is_known = g_strcmp0(entry_text(entry, "v"), ENTRY_FORMAT) == 0;
    if (is_known && reader->options->reads_dead) {
        entry_render_dead(&reader->options->style, entry, out);
    } else if (!is_known || !render_result(reader, entry, out)) {
        progress_clear(reader->progress);
        fprintf(stderr, "lifeguard: skipped entry %s, which is damaged or from a newer release\n",
                entry_id(entry));
        reader->export->damaged++;
        return false;
    }
    reader->export->printed++;
    return true;
}

static bool cannot_write(int cause, GError **error)
{
    return error_set(error, "cannot write the results: %s", g_strerror(cause));
}

/* Not through stdio, which would hide how far a failed write got and report it a second time. */
static bool write_out(const GString *out, bool syncs, GError **error)
{
    return probe_append(STDOUT_FILENO, out, syncs) || cannot_write(errno, error);
}

/* With nothing to write, a follower would never learn that its reader has gone. */
static bool has_reader(GError **error)
{
    struct pollfd output = {.fd = STDOUT_FILENO};
    return poll(&output, 1, 0) <= 0 || cannot_write(EPIPE, error);
}

/* IDs are two numbers with a hyphen between them. */
static int compare_to_last(const struct reader *reader, const redisReply *entry)
{
    const char *last = reader->options->through;
    return last != NULL ? strverscmp(entry_id(entry), last) : -1;
}

static bool print_page(struct reader *reader, const redisReply *entries, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    const char *deletion[PAGE_ENTRIES + 3] = {"XDEL", reader->key};
    size_t printed = 0;
    if (entries->elements > 0 && terminal_is_interactive(stdout)) {
        progress_clear(reader->progress);
    }
    for (size_t i = 0; i < MIN(entries->elements, PAGE_ENTRIES); i++) {
        const redisReply *entry = entries->element[i];
        int order = compare_to_last(reader, entry);
        reader->is_through = order >= 0;
        if (order > 0) {
            break;
        }
        g_string_assign(reader->last_id, entry_id(entry));
        if (render_entry(reader, entry, out)) {
            deletion[2 + printed++] = entry_id(entry);
        }
    }
    if (printed > 0) {
        reader->page_entries = CLAMP(PAGE_BYTES * printed / out->len, 1, PAGE_ENTRIES);
    }
    bool trims = reader->options->trims && printed > 0;
    if (!write_out(out, trims, error)) {
        return false;
    }
    g_autoptr(redisReply) reply = trims ? link_command(reader->link, deletion, error) : NULL;
    return !trims || reply != NULL;
}

/* Says in `is_at_end` whether that was the last of what the stream holds now. */
static bool read_page(struct reader *reader, bool waits, bool *is_at_end, GError **error)
{
    g_autofree char *count = g_strdup_printf("%zu", reader->page_entries);
    const char *after = reader->last_id->str;
    const char *now[] = {"XREAD", "COUNT", count, "STREAMS", reader->key, after, NULL};
    const char *soon[] = {"XREAD",   "BLOCK",     BLOCK_MS, "COUNT", count,
                          "STREAMS", reader->key, after,    NULL};
    g_autoptr(redisReply) reply = link_command(reader->link, waits ? soon : now, error);
    if (reply == NULL) {
        return false;
    }
    const redisReply *entries = reply->elements > 0 ? reply->element[0]->element[1] : reply;
    *is_at_end = entries->elements < reader->page_entries;
    return print_page(reader, entries, error);
}

/* A worker makes a lost fleet anew, and its empty backlog would pass for the end of the work. */
static bool check_ledger(struct reader *reader, const json_t *status, GError **error)
{
    const struct ledger last = reader->ledger;
    struct ledger now = {json_get_count(status, "created_ms"), json_get_count(status, "submitted"),
                         0};
    now.missing =
        now.submitted - json_get_count(status, "backlog") - json_get_count(status, "ended");
    bool has_lost =
        reader->has_ledger && ((last.created_ms != 0 && now.created_ms != last.created_ms) ||
                               now.submitted < last.submitted || now.missing > last.missing);
    reader->ledger = now;
    reader->has_ledger = true;
    if (reader->options->end == FLEET_END_NEVER) {
        return true;
    }
    bool is_empty = reader->options->end == FLEET_END_OF_BACKLOG && now.submitted == 0;
    reader->export->has_lost_jobs = has_lost || is_empty;
    if (has_lost) {
        return error_set(error, "Redis has lost jobs or results, so these are not all; "
                                "submit again the URLs that have no result");
    }
    return !is_empty ||
           error_set(
               error,
               "the fleet has no jobs to wait for; none was submitted, or Redis has lost them");
}

static bool read_counts(struct reader *reader, GError **error)
{
    json_auto_t *status = fleet_status_fetch(reader->link, error);
    reader->export->backlog = (uint64_t)json_get_count(status, "backlog");
    reader->export->dead = (uint64_t)json_get_count(status, "dead");
    reader->has_submitters = json_get_count(status, "submitting") > 0;
    reader->has_workers = json_array_size(json_object_get(status, "workers")) > 0;
    return status != NULL && check_ledger(reader, status, error);
}

static void show_progress(const struct reader *reader)
{
    const FleetExport *export = reader->export;
    if (export->backlog == 0) {
        progress_clear(reader->progress);
    } else if (!reader->options->reads_dead) {
        progress_update(reader->progress, export->printed, export->printed + export->backlog,
                        reader->has_workers ? NULL : "no worker is running");
    }
}

/* The backlog is read before the page, so an empty one means that no result is still to come. */
static bool read_pages(struct reader *reader, GError **error)
{
    enum fleet_results_end end = reader->options->end;
    while (stop_signal_received() == 0 && !reader->is_through) {
        bool has_work = reader->export->backlog > 0 || reader->has_submitters;
        bool waits = end == FLEET_END_NEVER || (end == FLEET_END_OF_BACKLOG && has_work);
        bool is_at_end = false;
        if (!read_page(reader, waits, &is_at_end, error)) {
            return false;
        }
        if (is_at_end && !waits) {
            /* A loss just before that page would have left it empty. */
            json_auto_t *status = fleet_status_fetch(reader->link, error);
            return status != NULL && check_ledger(reader, status, error);
        }
        if (is_at_end) {
            if (!has_reader(error) || !read_counts(reader, error)) {
                return false;
            }
            show_progress(reader);
        }
    }
    return true;
}

bool fleet_results_print(FleetLink *link, const struct fleet_results_options *options,
                         FleetExport *export, GError **error)
{
    g_autofree char *key = link_key(link, options->reads_dead ? "dead" : "results");
    g_autoptr(GString) last_id = g_string_new(options->after != NULL ? options->after : "0");
    g_autoptr(Progress) progress = progress_create("URLs");
    struct reader reader = {
        .link = link,
        .options = options,
        .export = export,
        .key = key,
        .last_id = last_id,
        .page_entries = FIRST_PAGE_ENTRIES,
        .first_job_ms = INT64_MAX,
        .progress = progress,
    };

    g_autoptr(GString) header = g_string_new(NULL);
    entry_render_header(&options->style, options->reads_dead, header);
    return read_counts(&reader, error) && write_out(header, false, error) &&
           read_pages(&reader, error);
}

void fleet_export_clear(FleetExport *export)
{
    probe_summary_clear(&export->summary);
}
