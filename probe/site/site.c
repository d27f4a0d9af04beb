/* The practice site's server. It writes replies byte for byte, which an HTTP library would not,
 * so that pages can be as broken as real ones. */
#include "probe/site.h"

#include "base/background.h"
#include "base/duration.h"
#include "base/error.h"
#include "engine/resources.h"
#include "site_pages.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <event2/listener.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define MAX_HEAD_BYTES 131072
#define NEEDED_DESCRIPTORS 8
#define DRIP_NS (10 * NS_PER_MS)
#define ACCEPT_PAUSE_NS (10 * NS_PER_MS)

/* Only the site's thread touches what has no guard named. */
struct practice_site {
    struct practice_site_options options;
    uint16_t port;
    char *origin;
    GRand *random;
    struct event_base *base;
    struct evconnlistener *listener;
    struct event *accept_timer;
    struct event *stop_event;
    int stop_fd;
    pthread_t thread;
    bool has_thread;
    GQueue visitors;

    pthread_mutex_t lock;
    struct practice_counts total; /* lock */
    GHashTable *hosts;            /* lock: name to struct practice_counts */
};

struct visitor {
    PracticeSite *site;
    struct bufferevent *stream;
    struct event *timer;
    struct practice_reply reply;
    struct practice_counts *host; /* while its request is held */
    GList link;
};

static void start_timer(struct event *timer, int64_t delay_ns)
{
    struct timeval delay = {delay_ns / NS_PER_S, delay_ns % NS_PER_S / NS_PER_US};
    evtimer_add(timer, &delay);
}

static char *host_of(const char *head)
{
    const char *header = strcasestr(head, "\r\nHost: ");
    const char *host = header != NULL ? header + strlen("\r\nHost: ") : "";
    return g_strndup(host, strcspn(host, ":\r"));
}

static void count_arrival(struct practice_counts *counts)
{
    counts->requests++;
    counts->held++;
    counts->peak = MAX(counts->peak, counts->held);
}

static void hold(struct visitor *visitor, const char *head)
{
    PracticeSite *site = visitor->site;
    g_autofree char *name = host_of(head);
    pthread_mutex_lock(&site->lock);
    visitor->host = g_hash_table_lookup(site->hosts, name);
    if (visitor->host == NULL) {
        visitor->host = g_new0(struct practice_counts, 1);
        g_hash_table_insert(site->hosts, g_steal_pointer(&name), visitor->host);
    }
    count_arrival(visitor->host);
    count_arrival(&site->total);
    pthread_mutex_unlock(&site->lock);
}

static void let_go(struct visitor *visitor)
{
    if (visitor->host != NULL) {
        pthread_mutex_lock(&visitor->site->lock);
        visitor->host->held--;
        visitor->site->total.held--;
        pthread_mutex_unlock(&visitor->site->lock);
        visitor->host = NULL;
    }
}

static void dismiss(struct visitor *visitor)
{
    let_go(visitor);
    g_queue_unlink(&visitor->site->visitors, &visitor->link);
    bufferevent_free(visitor->stream);
    event_free(visitor->timer);
    g_string_free(visitor->reply.bytes, TRUE);
    g_free(visitor);
}

static void on_timer(evutil_socket_t fd, short events, void *context)
{
    (void)fd;
    (void)events;
    struct visitor *visitor = context;
    struct practice_reply *reply = &visitor->reply;
    let_go(visitor);
    if (reply->bytes->len == 0 && reply->then_close) {
        dismiss(visitor);
        return;
    }
    bufferevent_write(visitor->stream, reply->bytes->str, reply->bytes->len);
    if (reply->drip != NULL) {
        g_string_assign(reply->bytes, reply->drip);
        start_timer(visitor->timer, DRIP_NS);
    }
}

static void answer(struct visitor *visitor, const char *head)
{
    const PracticeSite *site = visitor->site;
    const char *target = strchrnul(head, ' ');
    target += *target == ' ';
    g_autofree char *path = g_strndup(target, strcspn(target, " \r"));
    const struct practice_request request = {.path = path, .head = head};
    struct practice_reply *reply = &visitor->reply;
    *reply = (struct practice_reply){.bytes = g_string_truncate(reply->bytes, 0)};

    hold(visitor, head);
    if (site->options.answer == NULL ||
        !site->options.answer(&request, reply, site->options.context)) {
        site_pages_answer(path, site->random, reply);
    }
    double delay_ns = (double)reply->delay_ns / site->options.speed;
    if (reply->delay_ns < INT64_MAX && delay_ns < (double)(INT64_MAX / 2)) {
        start_timer(visitor->timer, (int64_t)delay_ns);
    }
}

static void on_readable(struct bufferevent *stream, void *context)
{
    struct visitor *visitor = context;
    struct evbuffer *input = bufferevent_get_input(stream);
    ev_ssize_t end = evbuffer_search(input, "\r\n\r\n", 4, NULL).pos;
    size_t length = evbuffer_get_length(input);
    /* A TLS handshake, say, is not a request and would never end like one. */
    bool is_request = length <= MAX_HEAD_BYTES && g_ascii_isupper(*evbuffer_pullup(input, 1));
    if (!is_request || visitor->host != NULL) {
        dismiss(visitor);
    } else if (end >= 0) {
        g_autofree char *head = g_strndup((char *)evbuffer_pullup(input, -1), (size_t)end + 2);
        evbuffer_drain(input, length);
        answer(visitor, head);
    }
}

static void on_written(struct bufferevent *stream, void *context)
{
    (void)stream;
    struct visitor *visitor = context;
    if (visitor->reply.then_close && visitor->host == NULL) {
        dismiss(visitor);
    }
}

static void on_closed(struct bufferevent *stream, short events, void *context)
{
    (void)stream;
    (void)events;
    dismiss(context);
}

static void on_accept(struct evconnlistener *listener, evutil_socket_t fd, struct sockaddr *peer,
                      int length, void *context)
{
    (void)listener;
    (void)peer;
    (void)length;
    PracticeSite *site = context;
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    struct visitor *visitor = g_new(struct visitor, 1);
    *visitor = (struct visitor){
        .site = site,
        .stream = bufferevent_socket_new(site->base, fd, BEV_OPT_CLOSE_ON_FREE),
        .timer = evtimer_new(site->base, on_timer, visitor),
        .reply.bytes = g_string_new(NULL),
        .link.data = visitor,
    };
    g_queue_push_tail_link(&site->visitors, &visitor->link);
    bufferevent_setcb(visitor->stream, on_readable, on_written, on_closed, visitor);
    bufferevent_enable(visitor->stream, EV_READ);
}

/* Out of descriptors, the listener would stay readable and spin. */
static void on_accept_failed(struct evconnlistener *listener, void *context)
{
    PracticeSite *site = context;
    evconnlistener_disable(listener);
    start_timer(site->accept_timer, ACCEPT_PAUSE_NS);
}

static void on_accept_timer(evutil_socket_t fd, short events, void *context)
{
    (void)fd;
    (void)events;
    evconnlistener_enable(context);
}

static void on_stop(evutil_socket_t fd, short events, void *context)
{
    (void)fd;
    (void)events;
    event_base_loopbreak(context);
}

static void *serve(void *arg)
{
    event_base_dispatch(arg);
    return NULL;
}

static bool open_base(PracticeSite *site)
{
    /* libevent ends the process if it cannot open its own descriptors. */
    if (descriptors_raise_limit() < NEEDED_DESCRIPTORS) {
        errno = EMFILE;
        return false;
    }
    struct event_config *config = event_config_new();
    event_config_set_flag(config, EVENT_BASE_FLAG_PRECISE_TIMER | EVENT_BASE_FLAG_NOLOCK);
    site->base = event_base_new_with_config(config);
    event_config_free(config);
    site->stop_fd = eventfd(0, EFD_CLOEXEC);
    if (site->base == NULL || site->stop_fd < 0) {
        return false;
    }
    site->stop_event = event_new(site->base, site->stop_fd, EV_READ, on_stop, site->base);
    return event_add(site->stop_event, NULL) == 0;
}

static bool open_listener(PracticeSite *site)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t length = sizeof address;
    site->listener = evconnlistener_new_bind(site->base, on_accept, site,
                                             LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC,
                                             G_MAXUINT16, (struct sockaddr *)&address, (int)length);
    if (site->listener == NULL || getsockname(evconnlistener_get_fd(site->listener),
                                              (struct sockaddr *)&address, &length) != 0) {
        return false;
    }
    evconnlistener_set_error_cb(site->listener, on_accept_failed);
    site->accept_timer = evtimer_new(site->base, on_accept_timer, site->listener);
    site->port = ntohs(address.sin_port);
    site->origin = g_strdup_printf("http://127.0.0.1:%d", site->port);
    return true;
}

PracticeSite *practice_site_create(const struct practice_site_options *options, GError **error)
{
    g_autoptr(PracticeSite) site = g_new(PracticeSite, 1);
    *site = (PracticeSite){
        .options = options != NULL ? *options : (struct practice_site_options){0},
        .stop_fd = -1,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .hosts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
    site->options.speed = site->options.speed > 0 ? site->options.speed : 1;
    const guint32 seed[] = {(guint32)site->options.seed, (guint32)(site->options.seed >> 32)};
    site->random = g_rand_new_with_seed_array(seed, G_N_ELEMENTS(seed));

    if (!open_base(site) || !open_listener(site)) {
        error_set(error, "cannot start the practice site: %s", g_strerror(errno));
        return NULL;
    }
    site->has_thread = background_start(&site->thread, "practice-site", serve, site->base, error);
    return site->has_thread ? g_steal_pointer(&site) : NULL;
}

void practice_site_destroy(PracticeSite *site)
{
    if (site->has_thread) {
        eventfd_write(site->stop_fd, 1);
        pthread_join(site->thread, NULL);
    }
    while (site->visitors.length > 0) {
        dismiss(g_queue_peek_head(&site->visitors));
    }
    g_clear_pointer(&site->accept_timer, event_free);
    g_clear_pointer(&site->stop_event, event_free);
    g_clear_pointer(&site->listener, evconnlistener_free);
    g_clear_pointer(&site->base, event_base_free);
    close(site->stop_fd);
    pthread_mutex_destroy(&site->lock);
    g_hash_table_unref(site->hosts);
    g_rand_free(site->random);
    g_free(site->origin);
    g_free(site);
}

uint16_t practice_site_port(const PracticeSite *site)
{
    return site->port;
}

const char *practice_site_origin(const PracticeSite *site)
{
    return site->origin;
}

struct practice_counts practice_site_counts(PracticeSite *site, const char *host)
{
    pthread_mutex_lock(&site->lock);
    const struct practice_counts *found =
        host != NULL ? g_hash_table_lookup(site->hosts, host) : &site->total;
    struct practice_counts counts = found != NULL ? *found : (struct practice_counts){0};
    pthread_mutex_unlock(&site->lock);
    return counts;
}
