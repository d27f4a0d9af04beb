/* The full-screen view. One thread fetches and another draws, so that keys work while a request
 * hangs. */
#include "top/view.h"

#include "base/background.h"
#include "base/error.h"
#include "layout.h"
#include "screen.h"

#include <errno.h>
#include <fcntl.h>
#include <lifeguard/clock.h>
#include <signal.h>
#include <unistd.h>

#define KEYS_INTERVAL_NS LG_MS(30)

/* Standard output or standard error, while it writes to a file and not over the view. */
struct held_stream {
    FILE *stream;
    int terminal_fd; /* -1 if it was not a terminal, and so is not held */
};

struct top_view {
    struct top_source source;
    Screen *screen;
    FILE *held_text;
    struct held_stream held[2];
    Ticker *fetcher;
    Ticker *painter;

    pthread_mutex_t lock;
    struct feed feed; /* lock */
    bool is_stale;    /* lock: the feed has changed since it was drawn */
};

static bool fetch(void *context)
{
    TopView *view = context;
    g_autoptr(GError) error = NULL;
    json_t *document = view->source.fetch(view->source.context, &error);
    pthread_mutex_lock(&view->lock);
    feed_add(&view->feed, document, error, lg_clock_now(NULL));
    view->is_stale = true;
    pthread_mutex_unlock(&view->lock);
    return true;
}

static bool paint(void *context)
{
    TopView *view = context;
    enum screen_key key = screen_poll(view->screen);
    if (key == SCREEN_QUIT) {
        kill(getpid(), SIGINT);
        return false;
    }
    const struct layout_options options = {
        .title = view->source.title,
        .columns = screen_columns(view->screen),
        .unicode = g_get_charset(NULL),
    };
    g_auto(GStrv) lines = NULL;
    pthread_mutex_lock(&view->lock);
    if (view->is_stale || key == SCREEN_CHANGED) {
        lines = layout_lines(&view->feed, &options);
        view->is_stale = false;
    }
    pthread_mutex_unlock(&view->lock);
    if (lines != NULL) {
        screen_draw(view->screen, lines);
    }
    return true;
}

static void hold(struct held_stream *held, FILE *text)
{
    int fd = fileno(held->stream);
    if (isatty(fd)) {
        held->terminal_fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    }
    if (held->terminal_fd >= 0) {
        fflush(held->stream);
        dup2(fileno(text), fd);
    }
}

/* Puts the streams back, and prints what they wrote meanwhile before anything new. */
static void release(TopView *view)
{
    FILE *terminal = NULL;
    flockfile(stdout);
    flockfile(stderr);
    for (size_t i = 0; i < G_N_ELEMENTS(view->held); i++) {
        const struct held_stream *held = &view->held[i];
        if (held->terminal_fd >= 0) {
            fflush(held->stream);
            dup2(held->terminal_fd, fileno(held->stream));
            close(held->terminal_fd);
            terminal = held->stream;
        }
    }
    rewind(view->held_text);
    char bytes[BUFSIZ];
    size_t length = 0;
    while (terminal != NULL && (length = fread(bytes, 1, sizeof bytes, view->held_text)) > 0) {
        fwrite(bytes, 1, length, terminal);
    }
    funlockfile(stderr);
    funlockfile(stdout);
}

static bool take_terminal(TopView *view, FILE *stream, GError **error)
{
    view->held_text = tmpfile();
    if (view->held_text == NULL) {
        return error_set(error, "cannot make a temporary file: %s", g_strerror(errno));
    }
    view->screen = screen_open(stream, error);
    if (view->screen == NULL) {
        return false;
    }
    /* A first write to the file would make it fully buffered, and out of step with stderr. */
    setlinebuf(stdout);
    hold(&view->held[0], view->held_text);
    hold(&view->held[1], view->held_text);
    return true;
}

TopView *top_view_start(const struct top_source *source, FILE *stream, int64_t interval_ns,
                        GError **error)
{
    TopView *view = g_new(TopView, 1);
    *view = (TopView){
        .source = *source,
        .held = {{stdout, -1}, {stderr, -1}},
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .feed.good_ns = lg_clock_now(NULL),
    };
    fetch(view);
    if (take_terminal(view, stream, error)) {
        view->fetcher = ticker_start("lg-top-fetch", interval_ns, fetch, view, error);
    }
    if (view->fetcher != NULL) {
        view->painter = ticker_start("lg-top-paint", KEYS_INTERVAL_NS, paint, view, error);
    }
    if (view->painter == NULL) {
        top_view_stop(view);
        return NULL;
    }
    return view;
}

void top_view_stop(TopView *view)
{
    if (view == NULL) {
        return;
    }
    ticker_stop(view->painter);
    if (view->screen != NULL) {
        screen_close(view->screen);
        release(view);
    }
    ticker_stop(view->fetcher);
    g_clear_pointer(&view->held_text, fclose);
    feed_clear(&view->feed);
    pthread_mutex_destroy(&view->lock);
    g_free(view);
}
