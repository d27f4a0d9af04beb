/* One pass over a list. The engine's threads render each result, and the calling thread reads the
 * list and prints, a bunch at a time, so that a stalled reader never delays a probe under way. */
#include "probe/session.h"

#include "base/duration.h"
#include "base/error.h"
#include "base/progress.h"
#include "base/stop_signal.h"

#include <errno.h>
#include <inttypes.h>
#include <lifeguard/clock.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define PRINT_EVERY_MS 20

struct batch {
    const struct probe_session *session;
    const struct probe_batch_options *options;
    Progress *progress;
    int idle_fd; /* readable once no probe is unfinished */
    uint64_t submitted;
    uint64_t printed;
    uint64_t bad_lines;
    bool has_header;
    GString *out; /* kept between printings, so that its pages stay mapped */

    pthread_mutex_t lock;
    GQueue rows;           /* lock: in the order of printing */
    uint64_t unfinished;   /* lock */
    size_t url_bytes;      /* lock: of the unfinished */
    size_t held_bytes;     /* lock: of the rows that have their text */
    ProbeSummary *summary; /* lock */
};

struct row {
    struct batch *batch;
    char *text; /* lock: NULL until its probe ends */
    size_t url_bytes;
    GList link;
};

static size_t row_bytes(const struct row *row)
{
    return sizeof *row + strlen(row->text);
}

static void on_done(const ProbeResult *result, void *context)
{
    struct row *row = context;
    struct batch *batch = row->batch;
    g_autoptr(GString) text = g_string_sized_new(500);
    if (result->cause != PROBE_CAUSE_STOPPED) {
        probe_render_result(&batch->session->style, result, NULL, text);
    }
    char *trimmed = g_strdup(text->str);
    probe_board_post(batch->session->board, result);

    pthread_mutex_lock(&batch->lock);
    row->text = trimmed;
    batch->url_bytes -= row->url_bytes;
    batch->held_bytes += row_bytes(row);
    if (!batch->options->in_input_order) {
        g_queue_push_tail_link(&batch->rows, &row->link);
    }
    probe_summary_add(batch->summary, result);
    bool is_idle = --batch->unfinished == 0;
    pthread_mutex_unlock(&batch->lock);
    if (is_idle) {
        eventfd_write(batch->idle_fd, 1);
    }
}

static void on_url(ProbeUrl *url, void *context)
{
    struct batch *batch = context;
    struct row *row = g_new(struct row, 1);
    *row = (struct row){.batch = batch, .url_bytes = probe_url_bytes(url), .link.data = row};
    batch->submitted++;
    probe_board_add(batch->session->board, url);

    pthread_mutex_lock(&batch->lock);
    batch->unfinished++;
    batch->url_bytes += row->url_bytes;
    if (batch->options->in_input_order) {
        g_queue_push_tail_link(&batch->rows, &row->link);
    }
    pthread_mutex_unlock(&batch->lock);
    probe_engine_submit(batch->session->engine, url, on_done, row);
}

static void on_bad_line(const char *message, void *context)
{
    struct batch *batch = context;
    batch->bad_lines++;
    progress_clear(batch->progress);
    fprintf(stderr, "lifeguard: %s\n", message);
}

static void print_rows(struct batch *batch, GQueue *rows)
{
    GString *out = g_string_truncate(batch->out, 0);
    if (!batch->has_header) {
        probe_render_header(&batch->session->style, NULL, out);
        batch->has_header = true;
    }
    while (rows->length > 0) {
        struct row *row = g_queue_pop_head_link(rows)->data;
        g_string_append(out, row->text);
        g_free(row->text);
        g_free(row);
        batch->printed++;
    }
    progress_clear(batch->progress);
    fwrite(out->str, 1, out->len, stdout);
    fflush(stdout);
}

static void show_what_is_ready(struct batch *batch)
{
    GQueue ready = G_QUEUE_INIT;
    pthread_mutex_lock(&batch->lock);
    while (batch->rows.length > 0 && ((struct row *)batch->rows.head->data)->text != NULL) {
        batch->held_bytes -= row_bytes(batch->rows.head->data);
        g_queue_push_tail_link(&ready, g_queue_pop_head_link(&batch->rows));
    }
    uint64_t done = batch->submitted - batch->unfinished;
    uint64_t not_ok = probe_summary_not_ok(batch->summary);
    pthread_mutex_unlock(&batch->lock);

    if (ready.length > 0) {
        print_rows(batch, &ready);
    }
    if (batch->options->shows_progress && done < batch->submitted) {
        g_autofree char *note = not_ok > 0 ? g_strdup_printf("%" PRIu64 " not OK", not_ok) : NULL;
        bool knows_total = probe_input_has_ended(batch->session->input);
        progress_update(batch->progress, done, knows_total ? batch->submitted : 0, note);
    }
}

/* Waits until it is time to print, or sooner for `input_fd`, and says whether that is readable. */
static bool await(struct batch *batch, int input_fd, int stop_fd)
{
    struct pollfd watched[] = {
        {.fd = input_fd, .events = POLLIN},
        {.fd = batch->idle_fd, .events = POLLIN},
        {.fd = stop_fd, .events = POLLIN},
    };
    poll(watched, G_N_ELEMENTS(watched), batch->printed < batch->submitted ? PRINT_EVERY_MS : -1);
    eventfd_t count = 0;
    if (watched[1].revents != 0) {
        eventfd_read(batch->idle_fd, &count);
    }
    return watched[0].revents != 0;
}

static bool has_room(struct batch *batch)
{
    pthread_mutex_lock(&batch->lock);
    bool is_roomy = batch->unfinished < PROBE_LOOK_AHEAD && batch->url_bytes < PROBE_URLS_BYTES &&
                    batch->held_bytes < PROBE_HELD_BYTES;
    pthread_mutex_unlock(&batch->lock);
    return is_roomy;
}

static bool probe_all(struct batch *batch, GError **error)
{
    ProbeInput *input = batch->session->input;
    const struct probe_list_handler handler = {on_url, on_bad_line, batch};
    while (stop_signal_received() == 0 && !ferror(stdout) &&
           (!probe_input_has_ended(input) || batch->printed < batch->submitted)) {
        bool wants_input = !probe_input_has_ended(input) && has_room(batch);
        int fd = wants_input ? probe_input_fd(input) : -1;
        bool can_read = (wants_input && fd < 0) || await(batch, fd, stop_signal_fd());
        if (can_read && !probe_input_read(input, &handler, error)) {
            return false;
        }
        show_what_is_ready(batch);
    }
    return true;
}

static void drain(struct batch *batch)
{
    const struct probe_session *session = batch->session;
    probe_engine_drain(session->engine);
    progress_clear(batch->progress);
    int64_t deadline_ns = lg_clock_now(NULL) + session->begin_drain(session->context);
    while (batch->printed < batch->submitted && lg_clock_now(NULL) < deadline_ns) {
        await(batch, -1, -1);
        show_what_is_ready(batch);
    }
}

bool probe_batch_run(const struct probe_session *session, const struct probe_batch_options *options,
                     ProbeSummary *summary, GError **error)
{
    int64_t start_ns = lg_clock_now(NULL);
    g_autoptr(Progress) progress = progress_create("URLs");
    g_autoptr(GString) out = g_string_new(NULL);
    struct batch batch = {
        .session = session,
        .options = options,
        .progress = progress,
        .out = out,
        .idle_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .summary = summary,
    };
    if (batch.idle_fd < 0) {
        return error_set(error, "cannot start the prober: %s", g_strerror(errno));
    }
    bool is_read = stop_signal_watch(error) && probe_all(&batch, error);
    if (stop_signal_received() == SIGTERM) {
        drain(&batch);
    }
    probe_engine_stop(session->engine);
    show_what_is_ready(&batch);

    summary->bad_lines = batch.bad_lines;
    summary->has_unread_input = !probe_input_has_ended(session->input);
    summary->elapsed_ns = lg_clock_now(NULL) - start_ns;
    close(batch.idle_fd);
    pthread_mutex_destroy(&batch.lock);
    return is_read;
}
