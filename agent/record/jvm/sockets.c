/* The hooks on sockets, which find the calls that a process makes to itself or to another that is
 * being recorded.
 *
 * A blocking read of such a connection is a wait for the task that wrote the answer. A client that
 * does not block reads on one thread and wakes the caller from another, so the reader's ticket
 * carries the answer to whatever it submits or signals next. No byte of the traffic is looked at.
 */
#include "jvm/jvm.h"

#include <netinet/in.h>
#include <stdatomic.h>
#include <string.h>

#define PORTS 65536

/* Of this process's own ports. */
static atomic_bool is_listening[PORTS];
static atomic_bool knows_of_server;

/* By a client's port, the task that its request was handed to. Under the facts' lock. */
static struct answer handed_to[PORTS];

struct connection {
    int own, peer; /* the ports, each 0 if it is no Internet socket */
    bool is_local; /* both ends have one address */
    bool is_netty; /* one of its native transport's, which never block */
};

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

/* Takes the port out of the address. */
static int take_port(union address *address)
{
    in_port_t *port =
        address->any.sa_family == AF_INET ? &address->v4.sin_port : &address->v6.sin6_port;
    bool is_internet = address->any.sa_family == AF_INET || address->any.sa_family == AF_INET6;
    int number = is_internet ? ntohs(*port) : 0;
    *port = 0;
    return number;
}

static struct connection connection_of(JNIEnv *env, jobject socket)
{
    jobject holder = object_field(env, socket, "fd", "Ljava/io/FileDescriptor;");
    bool is_netty = holder == NULL && find_field(env, socket, "fd", "I") != NULL;
    int descriptor =
        is_netty || holder != NULL ? int_field(env, is_netty ? socket : holder, "fd") : -1;
    union address own = {.v6 = {0}};
    union address peer = {.v6 = {0}};
    /* An address that cannot be read stays empty. */
    (void)getsockname(descriptor, &own.any, &(socklen_t){sizeof own});
    (void)getpeername(descriptor, &peer.any, &(socklen_t){sizeof peer});
    struct connection connection = {take_port(&own), take_port(&peer), .is_netty = is_netty};
    connection.is_local = memcmp(&own.v6, &peer.v6, sizeof own.v6) == 0;
    return connection;
}

static bool any_server_is_recorded(void)
{
    if (!knows_of_server && port_get(0, PORT_LISTENS) != 0) {
        knows_of_server = true;
    }
    return knows_of_server;
}

static bool is_served_elsewhere(struct connection connection)
{
    return connection.peer != 0 && !is_listening[connection.peer] &&
           port_get(connection.peer, PORT_LISTENS) != 0;
}

static void bound(const struct event *event)
{
    int64_t port = connection_of(event->env, event->self).own;
    port = port != 0 ? port : call_number(event->env, event->self, "getLocalPort", "()I");
    if (port > 0 && port < PORTS) {
        is_listening[port] = knows_of_server = true;
        port_set((int)port, PORT_LISTENS, true);
        port_set(0, PORT_LISTENS, true);
    }
}

/* Both ends arrive at this key, and no object's hash does. */
static uint64_t connection_key(int server_port, int client_port)
{
    return UINT64_C(3) << 62 | (uint64_t)server_port << 16 | (uint64_t)client_port;
}

/* Its causes are the stages that read requests there, for the watchdog. It needs the facts' lock.
 */
static struct object *server_at(JNIEnv *env, int port)
{
    return object_add(env, NULL, connection_key(port, 0));
}

static void forget_answer(const struct event *event)
{
    struct task *task = event->thread->task;
    event->thread->asking_port = 0;
    if (task != NULL && task->ticket.heard.stage != 0) {
        facts_lock();
        task->ticket.heard = (struct answer){0};
        facts_unlock();
    }
}

static bool is_on_event_loop(const struct task *task)
{
    int64_t pool = facts.stages[task->ticket.stage].log.pool;
    return facts.resources[pool].log.type == RESOURCE_UNKNOWN_POOL;
}

void note_hand_off(struct thread *thread, const struct ticket *ticket)
{
    if (thread->asking_port != 0 && thread->task != NULL && is_on_event_loop(thread->task)) {
        handed_to[thread->asking_port] =
            (struct answer){ticket->stage, LOG_WHOLE_TASK, ticket->serial};
        thread->asking_port = 0;
    }
}

static void answer(const struct event *event, struct connection to)
{
    uint64_t key = connection_key(to.own, to.peer);
    struct task *task = thread_task(event->thread);
    if (task == NULL) {
        return;
    }
    facts_lock();
    stage_add_flag(task->stage, STAGE_ANSWERS);
    bool is_asked_here = object_find(event->env, NULL, key) != NULL;
    facts_unlock();
    if (!is_asked_here && port_get(to.peer, PORT_CALLS) != to.own) {
        return;
    }
    struct place place = thread_place(event->env, event->thread);
    facts_lock();
    /* A server may send the answer after the application's handler has returned. */
    if (facts.sites[place.site].log.origin == ORIGIN_APPLICATION) {
        task_arrive(task, &place);
        handed_to[to.peer] = (struct answer){0};
    }
    /* An event loop writes for the task that it handed the request to. */
    struct answer given = is_on_event_loop(task) && handed_to[to.peer].stage != 0
                              ? handed_to[to.peer]
                              : (struct answer){task->stage, task->last_step, task->ticket.serial};
    if (is_asked_here) {
        object_add(event->env, NULL, key)->ticket.heard = given;
    }
    int64_t exported = is_asked_here ? 0 : answer_export(given);
    facts_unlock();
    if (exported != 0) {
        port_set(to.peer, PORT_ANSWER, exported);
    }
}

static void write_to(const struct event *event)
{
    /* A loop that asks over the network is not polling for a task of its own. */
    event->thread->loop.is_explained = true;
    if (!any_server_is_recorded()) {
        return;
    }
    struct connection connection = connection_of(event->env, event->self);
    if (is_listening[connection.own]) {
        answer(event, connection);
        return;
    }
    forget_answer(event);
    if (is_listening[connection.peer]) {
        facts_lock();
        object_add(event->env, NULL, connection_key(connection.peer, connection.own));
        facts_unlock();
    } else if (is_served_elsewhere(connection) &&
               port_get(connection.own, PORT_CALLS) != connection.peer) {
        port_set(connection.own, PORT_ANSWER, 0);
        port_set(connection.own, PORT_CALLS, connection.peer);
    }
}

static int64_t read_timeout_ns(const struct event *event)
{
    jobject settings =
        object_field(event->env, event->self, "impl", "Ljava/net/AbstractPlainSocketImpl;");
    /* A channel's socket passes its limit as an argument. */
    return event->amount > 0
               ? limit_or_none(event->amount)
               : timeout_from_ms(
                     int_field(event->env, settings != NULL ? settings : event->self, "timeout"));
}

static void note_reader(const struct event *event, int port)
{
    const struct task *task = event->thread->task;
    facts_lock();
    if (task != NULL && facts.stages[task->ticket.stage].log.pool != 0) {
        object_add_cause(server_at(event->env, port),
                         (struct cause){task->ticket.stage, .is_answer = true});
    }
    facts_unlock();
}

static void read_from(const struct event *event)
{
    struct call *call = event->call;
    struct connection from =
        any_server_is_recorded() ? connection_of(event->env, event->self) : (struct connection){0};
    forget_answer(event);
    if (is_listening[from.own]) {
        note_reader(event, from.own);
        event->thread->asking_port = from.peer;
    }
    call->is_muted = (!is_listening[from.peer] && !is_served_elsewhere(from)) ||
                     thread_task(event->thread) == NULL;
    if (call->is_muted) {
        return;
    }
    call->key = connection_key(from.peer, from.own);
    call->is_async = from.is_netty || boolean_field(event->env, event->self, "nonBlocking");
    if (call->is_async) {
        return;
    }
    wait_begin(event, NULL, read_timeout_ns(event), 0);
    if (is_listening[from.peer] && from.is_local) {
        facts_lock();
        event->thread->task->blockage.object = object_handle(server_at(event->env, from.peer));
        facts_unlock();
    }
}

static void has_read(const struct event *event)
{
    struct task *task = event->thread->task;
    int own = (int)(event->call->key % PORTS);
    int peer = (int)(event->call->key / PORTS % PORTS);
    int64_t imported =
        !is_listening[peer] && port_get(own, PORT_CALLS) == peer ? port_get(own, PORT_ANSWER) : 0;
    facts_lock();
    task_resume(task);
    const struct object *connection = object_find(event->env, NULL, event->call->key);
    struct answer heard = imported != 0        ? answer_import(imported)
                          : connection != NULL ? connection->ticket.heard
                                               : (struct answer){0};
    if (event->call->is_async) {
        task->ticket.heard = heard;
    } else if (heard.stage != 0) {
        task_waited_for(task, &(struct causes){{cause_of_answer(heard)}, 1}, &event->call->wait);
    }
    facts_unlock();
}

static bool is_for_loopback(JNIEnv *env, jobject uri)
{
    jstring host = object_field(env, uri, "host", "Ljava/lang/String;");
    const char *name = host != NULL ? (*env)->GetStringUTFChars(env, host, NULL) : NULL;
    if (name == NULL) {
        return false;
    }
    bool is_loopback = strcmp(name, "localhost") == 0 || strcmp(name, "127.0.0.1") == 0 ||
                       strcmp(name, "[::1]") == 0;
    (*env)->ReleaseStringUTFChars(env, host, name);
    return is_loopback;
}

/* The JDK's client connects on other threads, so only the request's address shows whom it calls. */
static void http_call(const struct event *event)
{
    jobject uri = object_field(event->env, event->first, "uri", "Ljava/net/URI;");
    int port = int_field(event->env, uri, "port");
    event->call->resource = port;
    event->call->is_muted =
        port <= 0 || port >= PORTS || !is_listening[port] || !is_for_loopback(event->env, uri) ||
        object_field(event->env, event->first, "timeout", "Ljava/time/Duration;") != NULL;
}

static void http_called(const struct event *event)
{
    if (event->self != NULL) {
        uint64_t key = object_key(event->self);
        facts_lock();
        struct handle server = object_handle(server_at(event->env, event->call->resource));
        object_add(event->env, event->self, key)->server = server;
        facts_unlock();
    }
}

const struct handler socket_handlers[HOOK_COUNT] = {
    [HOOK_BIND] = {bound, NULL},
    [HOOK_SOCKET_WRITE] = {write_to, NULL},
    [HOOK_SOCKET_READ] = {read_from, has_read},
    [HOOK_HTTP_CALL] = {http_call, http_called},
    [HOOK_SELECT] = {forget_answer, NULL},
};
