/* The hooks on sockets, which find the calls that a process makes to itself.
 *
 * A blocking read of such a connection is a wait for the task that wrote the answer. A client that
 * does not block reads on one thread and wakes the caller from another, so the reader's ticket
 * carries the answer to whatever it submits or signals next. No byte of the traffic is looked at.
 */
#include "jvm/jvm.h"

#include <netinet/in.h>
#include <stdatomic.h>

#define PORTS 65536

static atomic_bool is_listening[PORTS];
static atomic_bool has_server;

static int descriptor_of(JNIEnv *env, jobject socket)
{
    jobject descriptor = object_field(env, socket, "fd", "Ljava/io/FileDescriptor;");
    return descriptor != NULL ? int_field(env, descriptor, "fd") : -1;
}

/* 0 if it is no Internet socket. */
static int port_of(int descriptor, bool of_peer)
{
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } address = {.v6 = {0}};
    socklen_t length = sizeof address;
    int failure = of_peer ? getpeername(descriptor, &address.any, &length)
                          : getsockname(descriptor, &address.any, &length);
    if (failure == 0 && address.any.sa_family == AF_INET) {
        return ntohs(address.v4.sin_port);
    }
    return failure == 0 && address.any.sa_family == AF_INET6 ? ntohs(address.v6.sin6_port) : 0;
}

static void bound(const struct event *event)
{
    int descriptor = descriptor_of(event->env, event->self);
    int64_t port = descriptor >= 0 ? port_of(descriptor, false)
                                   : call_number(event->env, event->self, "getLocalPort", "()I");
    if (port > 0 && port < PORTS) {
        is_listening[port] = true;
        has_server = true;
    }
}

/* Both ends arrive at this key, and no object's hash does. */
static uint64_t connection_key(int server_port, int client_port)
{
    return UINT64_C(3) << 62 | (uint64_t)server_port << 16 | (uint64_t)client_port;
}

static void forget_answer(const struct event *event)
{
    struct task *task = event->thread->task;
    if (task != NULL && task->ticket.heard.stage != 0) {
        facts_lock();
        task->ticket.heard = (struct answer){0};
        facts_unlock();
    }
}

static void answer(const struct event *event, uint64_t key)
{
    struct task *task = thread_task(event->thread);
    if (task == NULL) {
        return;
    }
    facts_lock();
    if ((facts.stages[task->stage].log.flags & STAGE_ANSWERS) == 0) {
        facts.stages[task->stage].log.flags |= STAGE_ANSWERS;
        fact_write(LOG_STAGE, task->stage);
    }
    bool is_asked_here = object_find(event->env, NULL, key) != NULL;
    facts_unlock();
    if (!is_asked_here) {
        return;
    }
    struct place place = thread_place(event->env, event->thread);
    facts_lock();
    /* A server may send the answer after the application's handler has returned. */
    if (facts.sites[place.site].log.origin == ORIGIN_APPLICATION) {
        task_arrive(task, &place);
    }
    struct object *connection = object_add(event->env, NULL, key);
    connection->ticket.heard = (struct answer){task->stage, task->last_step, task->ticket.serial};
    facts_unlock();
}

static void write_to(const struct event *event)
{
    if (!has_server) {
        return;
    }
    int descriptor = descriptor_of(event->env, event->self);
    int own = port_of(descriptor, false);
    int peer = port_of(descriptor, true);
    if (is_listening[own]) {
        answer(event, connection_key(own, peer));
        return;
    }
    forget_answer(event);
    if (is_listening[peer]) {
        facts_lock();
        object_add(event->env, NULL, connection_key(peer, own));
        facts_unlock();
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

static void read_from(const struct event *event)
{
    struct call *call = event->call;
    int descriptor = has_server ? descriptor_of(event->env, event->self) : -1;
    int peer = descriptor >= 0 ? port_of(descriptor, true) : 0;
    forget_answer(event);
    call->is_muted = !is_listening[peer] || thread_task(event->thread) == NULL;
    if (call->is_muted) {
        return;
    }
    call->key = connection_key(peer, port_of(descriptor, false));
    call->is_async = boolean_field(event->env, event->self, "nonBlocking");
    if (!call->is_async) {
        wait_begin(event, NULL, read_timeout_ns(event), 0);
    }
}

static void has_read(const struct event *event)
{
    struct task *task = event->thread->task;
    facts_lock();
    task_resume(task);
    const struct object *connection = object_find(event->env, NULL, event->call->key);
    struct answer heard = connection != NULL ? connection->ticket.heard : (struct answer){0};
    if (event->call->is_async) {
        task->ticket.heard = heard;
    } else if (heard.stage != 0) {
        task_waited_for(task, &(struct causes){{cause_of_answer(heard)}, 1}, &event->call->wait);
    }
    facts_unlock();
}

const struct handler socket_handlers[HOOK_COUNT] = {
    [HOOK_BIND] = {bound, NULL},
    [HOOK_SOCKET_WRITE] = {write_to, NULL},
    [HOOK_SOCKET_READ] = {read_from, has_read},
    [HOOK_SELECT] = {forget_answer, NULL},
};
