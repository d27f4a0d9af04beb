/* Prints the status block on an interval. */
#include "monitor/status.h"

#include "base/background.h"
#include "base/terminal.h"
#include "monitor/document.h"
#include "sampling/sample.h"

struct status_printer {
    FILE *stream;
    Ticker *ticker;
    /* Held from sampling to writing, so that blocks come out in the order of their times. */
    pthread_mutex_t lock;
    int64_t start_ns; /* lock */
    json_t *previous; /* lock */
};

static json_t *take_document(const StatusPrinter *printer)
{
    g_autoptr(Sample) sample = sample_take(NULL);
    return sample_json(sample, printer->start_ns, false);
}

static bool print_block(void *context)
{
    StatusPrinter *printer = context;
    g_autoptr(GString) block = g_string_new(NULL);
    pthread_mutex_lock(&printer->lock);
    json_t *document = take_document(printer);
    document_render_status(document, printer->previous, terminal_palette(printer->stream), block);
    json_decref(printer->previous);
    printer->previous = document;

    /* Emptying the buffer first keeps the block from being cut where the buffer ends. */
    flockfile(printer->stream);
    bool written = fflush(printer->stream) == 0 && fputs(block->str, printer->stream) != EOF &&
                   fflush(printer->stream) == 0;
    funlockfile(printer->stream);
    pthread_mutex_unlock(&printer->lock);
    return written;
}

StatusPrinter *status_printer_start(FILE *stream, int64_t interval_ns, GError **error)
{
    g_autoptr(StatusPrinter) printer = g_new(StatusPrinter, 1);
    *printer = (StatusPrinter){
        .stream = stream,
        .start_ns = lg_clock_now(NULL),
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    printer->previous = take_document(printer);
    printer->ticker = ticker_start("lg-status", interval_ns, print_block, printer, error);
    return printer->ticker != NULL ? g_steal_pointer(&printer) : NULL;
}

void status_printer_count_from(StatusPrinter *printer, int64_t start_ns)
{
    pthread_mutex_lock(&printer->lock);
    printer->start_ns = start_ns;
    json_decref(printer->previous);
    printer->previous = take_document(printer);
    pthread_mutex_unlock(&printer->lock);
}

void status_printer_print(StatusPrinter *printer)
{
    print_block(printer);
}

void status_printer_stop(StatusPrinter *printer)
{
    if (printer == NULL) {
        return;
    }
    ticker_stop(printer->ticker);
    json_decref(printer->previous);
    pthread_mutex_destroy(&printer->lock);
    g_free(printer);
}

char *status_left_text(void)
{
    g_autoptr(Sample) sample = sample_take(NULL);
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < sample->pool_count; i++) {
        const lg_pool_stats *stats = sample->pools[i].stats;
        size_t started = (size_t)stats->active + stats->suspended;
        if (started + stats->ready + stats->delayed > 0) {
            g_autofree char *name = terminal_line(sample->pools[i].name);
            g_string_append_printf(text, "Left in %s: %zu started, %zu queued, %zu not yet due.\n",
                                   name, started, stats->ready, stats->delayed);
        }
    }
    if (text->len == 0) {
        g_string_append(text, "No task was left in a pool.\n");
    }
    return g_string_free(text, FALSE);
}
