/* An event loop over one libcurl multi handle. */
#include "loop.h"

#include "base/duration.h"
#include "base/error.h"
#include "exchange.h"
#include "lookup.h"
#include "poller.h"
#include "tls.h"

#include <errno.h>
#include <lifeguard/clock.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define EVENTS_A_TURN 256
/* After the headers a body gets this long to end, so that its connection can be used again. */
#define DRAIN_NS (20 * NS_PER_MS)
#define IDLE_NS NS_PER_S

enum stage {
    STAGE_RESOLVING,
    STAGE_TRANSFERRING,
};

struct request {
    struct exchange exchange; /* first, so that CURLINFO_PRIVATE points to both */
    enum stage stage;
    GList link; /* in `out` or `spare` */
};

struct loop {
    const struct probe_options *options;
    struct trust *trust;
    loop_ended_fn ended;
    void *context;
    struct poller poller;
    int wake_fd;
    CURLM *multi; /* NULL while the loop is idle */
    long kept_connections;
    int64_t curl_due_ns;
    int64_t tend_due_ns; /* when a request next needs attention that libcurl will not ask for */
    int64_t last_busy_ns;
    GQueue out;
    GQueue spare;
};

static int on_socket(CURL *easy, curl_socket_t fd, int what, void *poller, void *unused)
{
    (void)easy;
    (void)unused;
    bool reads = what == CURL_POLL_IN || what == CURL_POLL_INOUT;
    bool writes = what == CURL_POLL_OUT || what == CURL_POLL_INOUT;
    poller_want(poller, fd, (reads ? EPOLLIN : 0) | (writes ? EPOLLOUT : 0));
    return 0;
}

static int on_close_socket(void *poller, curl_socket_t fd)
{
    poller_close(poller, fd);
    return 0;
}

static int on_timer(CURLM *multi, long timeout_ms, void *context)
{
    (void)multi;
    struct loop *loop = context;
    loop->curl_due_ns = timeout_ms < 0 ? INT64_MAX : lg_clock_now(NULL) + timeout_ms * NS_PER_MS;
    return 0;
}

static void open_multi(struct loop *loop)
{
    loop->multi = curl_multi_init();
    curl_multi_setopt(loop->multi, CURLMOPT_SOCKETFUNCTION, on_socket);
    curl_multi_setopt(loop->multi, CURLMOPT_SOCKETDATA, &loop->poller);
    curl_multi_setopt(loop->multi, CURLMOPT_TIMERFUNCTION, on_timer);
    curl_multi_setopt(loop->multi, CURLMOPT_TIMERDATA, loop);
    curl_multi_setopt(loop->multi, CURLMOPT_PIPELINING, CURLPIPE_NOTHING);
    curl_multi_setopt(loop->multi, CURLMOPT_MAXCONNECTS, loop->kept_connections);
}

/* Gives back the kept connections and handles. */
static void close_multi(struct loop *loop)
{
    while (loop->spare.length > 0) {
        struct request *request = g_queue_pop_head_link(&loop->spare)->data;
        exchange_clear(&request->exchange);
        g_free(request);
    }
    curl_multi_cleanup(loop->multi);
    loop->multi = NULL;
    loop->curl_due_ns = INT64_MAX;
}

struct loop *loop_create(const struct probe_options *options, struct trust *trust,
                         loop_ended_fn ended, void *context, GError **error)
{
    struct loop *loop = g_new(struct loop, 1);
    *loop = (struct loop){
        .options = options,
        .trust = trust,
        .ended = ended,
        .context = context,
        .wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
        .curl_due_ns = INT64_MAX,
        .tend_due_ns = INT64_MAX,
    };
    if (!poller_init(&loop->poller) || loop->wake_fd < 0) {
        error_set(error, "cannot start the prober: %s", g_strerror(errno));
        loop_destroy(loop);
        return NULL;
    }
    poller_want(&loop->poller, loop->wake_fd, EPOLLIN);
    return loop;
}

void loop_destroy(struct loop *loop)
{
    close_multi(loop);
    poller_clear(&loop->poller);
    close(loop->wake_fd);
    g_free(loop);
}

void loop_keep_connections(struct loop *loop, int count)
{
    if (count != loop->kept_connections) {
        loop->kept_connections = count;
        curl_multi_setopt(loop->multi, CURLMOPT_MAXCONNECTS, loop->kept_connections);
    }
}

/* The exchange's `hop` is set. */
static void end_request(struct loop *loop, struct request *request)
{
    if (request->stage != STAGE_RESOLVING) {
        curl_multi_remove_handle(loop->multi, request->exchange.easy);
    }
    loop->ended(request->exchange.job, &request->exchange.hop, loop->context);
    exchange_reset(&request->exchange);
    g_queue_unlink(&loop->out, &request->link);
    g_queue_push_head_link(&loop->spare, &request->link);
}

static void conclude(struct loop *loop, struct request *request, CURLcode code)
{
    exchange_conclude(&request->exchange, code);
    end_request(loop, request);
}

static void fail(struct loop *loop, struct request *request, enum probe_cause cause,
                 const char *detail)
{
    exchange_fail(&request->exchange, cause, detail);
    end_request(loop, request);
}

static void tend_by(struct loop *loop, int64_t due_ns)
{
    loop->tend_due_ns = MIN(loop->tend_due_ns, due_ns);
}

static void transfer(struct loop *loop, struct request *request, const char *addresses)
{
    exchange_configure(&request->exchange, addresses);
    if (curl_multi_add_handle(loop->multi, request->exchange.easy) == CURLM_OK) {
        request->stage = STAGE_TRANSFERRING;
        tend_by(loop, exchange_deadline(&request->exchange));
    } else {
        fail(loop, request, PROBE_CAUSE_LOCAL_LIMIT, "out of memory");
    }
}

static void tend_lookup(struct loop *loop, struct request *request, int64_t now_ns)
{
    struct lookup *lookup = request->exchange.job->lookup;
    enum lookup_state state = lookup_poll(lookup);
    int64_t deadline_ns = exchange_connect_deadline(&request->exchange);
    if (state == LOOKUP_FOUND) {
        transfer(loop, request, lookup_answer(lookup));
    } else if (state == LOOKUP_FAILED) {
        fail(loop, request, PROBE_CAUSE_DNS, lookup_answer(lookup));
    } else if (state == LOOKUP_SHORTAGE) {
        fail(loop, request, PROBE_CAUSE_LOCAL_LIMIT, "no thread or descriptor for a name lookup");
    } else if (now_ns >= deadline_ns) {
        fail(loop, request, PROBE_CAUSE_DNS, "the lookup timed out");
    } else {
        tend_by(loop, deadline_ns);
    }
}

static void tend_transfer(struct loop *loop, struct request *request, int64_t now_ns)
{
    int64_t answered_ns = request->exchange.progress.answered_ns;
    int64_t due_ns =
        answered_ns != 0 ? answered_ns + DRAIN_NS : exchange_deadline(&request->exchange);
    if (now_ns >= due_ns) {
        conclude(loop, request, CURLE_OPERATION_TIMEDOUT);
    } else {
        tend_by(loop, due_ns);
    }
}

static void tend_requests(struct loop *loop, int64_t now_ns)
{
    loop->tend_due_ns = INT64_MAX;
    for (GList *at = loop->out.head, *next = NULL; at != NULL; at = next) {
        next = at->next;
        struct request *request = at->data;
        if (request->stage == STAGE_RESOLVING) {
            tend_lookup(loop, request, now_ns);
        } else {
            tend_transfer(loop, request, now_ns);
        }
    }
}

static struct request *take_spare(struct loop *loop)
{
    if (loop->spare.length > 0) {
        return g_queue_pop_head_link(&loop->spare)->data;
    }
    struct request *request = g_new0(struct request, 1);
    request->link.data = request;
    if (!exchange_init(&request->exchange, loop->options, loop->trust)) {
        g_free(request);
        return NULL;
    }
    curl_easy_setopt(request->exchange.easy, CURLOPT_CLOSESOCKETFUNCTION, on_close_socket);
    curl_easy_setopt(request->exchange.easy, CURLOPT_CLOSESOCKETDATA, &loop->poller);
    return request;
}

void loop_start(struct loop *loop, struct job *job)
{
    if (loop->multi == NULL) {
        open_multi(loop);
    }
    struct request *request = take_spare(loop);
    if (request == NULL) {
        loop->ended(job, &(struct hop){.cause = PROBE_CAUSE_LOCAL_LIMIT}, loop->context);
        return;
    }
    g_queue_push_tail_link(&loop->out, &request->link);
    request->stage = STAGE_RESOLVING;
    if (!exchange_begin(&request->exchange, job)) {
        end_request(loop, request);
    } else if (job->lookup != NULL) {
        tend_lookup(loop, request, request->exchange.progress.started_ns);
    } else {
        transfer(loop, request, NULL);
    }
}

static void run_curl(struct loop *loop, curl_socket_t fd, int flags, int64_t now_ns)
{
    int count = 0;
    curl_multi_socket_action(loop->multi, fd, flags, &count);
    tend_by(loop, now_ns + DRAIN_NS); /* headers may have ended, on a timer as on an event */
    const CURLMsg *message = NULL;
    while ((message = curl_multi_info_read(loop->multi, &count)) != NULL) {
        char *owner = NULL;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &owner);
        conclude(loop, (struct request *)owner, message->data.result);
    }
}

static void handle_event(struct loop *loop, const struct epoll_event *event, int64_t now_ns)
{
    if (event->data.fd == loop->wake_fd) {
        eventfd_t count = 0;
        eventfd_read(loop->wake_fd, &count);
        tend_by(loop, now_ns); /* a lookup may have ended */
        return;
    }
    run_curl(loop, event->data.fd,
             (event->events & (EPOLLIN | EPOLLHUP | EPOLLERR) ? CURL_CSELECT_IN : 0) |
                 (event->events & (EPOLLOUT | EPOLLERR) ? CURL_CSELECT_OUT : 0),
             now_ns);
}

static int wait_ms(const struct loop *loop, int64_t until_ns)
{
    bool is_idle = loop->multi != NULL && loop->out.length == 0;
    int64_t due_ns = MIN(until_ns, is_idle ? loop->last_busy_ns + IDLE_NS : INT64_MAX);
    due_ns = MIN(due_ns, loop->curl_due_ns);
    due_ns = MIN(due_ns, loop->tend_due_ns);
    int64_t left_ns = due_ns - lg_clock_now(NULL);
    return left_ns <= 0 ? 0 : (int)MIN(left_ns / NS_PER_MS + 1, G_MAXINT);
}

void loop_turn(struct loop *loop, int64_t until_ns)
{
    bool is_busy = loop->out.length > 0;
    struct epoll_event events[EVENTS_A_TURN];
    int count = poller_wait(&loop->poller, events, EVENTS_A_TURN, wait_ms(loop, until_ns));
    int64_t now_ns = lg_clock_now(NULL);
    for (int i = 0; i < count; i++) {
        handle_event(loop, &events[i], now_ns);
    }
    if (now_ns >= loop->curl_due_ns) {
        /* libcurl calls on_timer only when its next time differs from the last. */
        loop->curl_due_ns = loop->out.length > 0 ? now_ns + NS_PER_MS : INT64_MAX;
        run_curl(loop, CURL_SOCKET_TIMEOUT, 0, now_ns);
    }
    if (now_ns >= loop->tend_due_ns) {
        tend_requests(loop, now_ns);
    }
    if (is_busy) {
        loop->last_busy_ns = now_ns;
    } else if (loop->multi != NULL && now_ns >= loop->last_busy_ns + IDLE_NS) {
        close_multi(loop);
    }
}

void loop_wake(struct loop *loop)
{
    eventfd_write(loop->wake_fd, 1);
}

void loop_abort(struct loop *loop)
{
    while (loop->out.length > 0) {
        struct request *request = g_queue_peek_head(&loop->out);
        if (request->exchange.hop.head.state == HEAD_COMPLETE) {
            conclude(loop, request, CURLE_OK);
        } else {
            fail(loop, request, PROBE_CAUSE_STOPPED, NULL);
        }
    }
}
