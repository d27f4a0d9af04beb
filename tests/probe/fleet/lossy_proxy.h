/* Stands between one client at a time and the test's Redis. It passes every command on, and cuts
 * each connection in place of its third reply. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

struct lossy_proxy {
    int port;
    atomic_int lost_replies;
    int redis_port;
    int listener;
    pthread_t thread;
};

void lossy_proxy_start(struct lossy_proxy *proxy, int redis_port);

/* Its client must have gone. */
void lossy_proxy_stop(struct lossy_proxy *proxy);
