/* A proxy that loses replies after Redis has acted. */
#include "lossy_proxy.h"

#include "base/background.h"
#include "child.h"
#include "support/test.h"

#include <netinet/in.h>
#include <poll.h>
#include <unistd.h>

#define REPLIES_PASSED 2

static bool pass_on(int from, int to)
{
    char bytes[65536];
    ssize_t length = read(from, bytes, sizeof bytes);
    return length > 0 && write(to, bytes, (size_t)length) == length;
}

static void relay(struct lossy_proxy *proxy, int client, int redis)
{
    struct pollfd ends[] = {{client, POLLIN, 0}, {redis, POLLIN, 0}};
    int commands = 0;
    bool was_reply = true;
    while (poll(ends, 2, -1) > 0) {
        bool is_reply = ends[1].revents != 0;
        commands += was_reply && !is_reply;
        was_reply = is_reply;
        if (is_reply && commands > REPLIES_PASSED) {
            proxy->lost_replies++;
            return;
        }
        if (!pass_on(ends[is_reply].fd, ends[!is_reply].fd)) {
            return;
        }
    }
}

static void *serve(void *arg)
{
    struct lossy_proxy *proxy = arg;
    const struct sockaddr_in address = {
        .sin_family = AF_INET,
        .sin_port = htons(proxy->redis_port),
        .sin_addr.s_addr = htonl(INADDR_LOOPBACK),
    };
    for (int client; (client = accept4(proxy->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;) {
        int redis = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (connect(redis, (const struct sockaddr *)&address, sizeof address) == 0) {
            relay(proxy, client, redis);
        }
        close(redis);
        close(client);
    }
    return NULL;
}

void lossy_proxy_start(struct lossy_proxy *proxy, int redis_port)
{
    *proxy = (struct lossy_proxy){.redis_port = redis_port};
    proxy->listener = bind_loopback(&proxy->port);
    assert_int_equal(listen(proxy->listener, 1), 0);
    assert_true(background_start(&proxy->thread, "lossy-proxy", serve, proxy, NULL));
}

void lossy_proxy_stop(struct lossy_proxy *proxy)
{
    shutdown(proxy->listener, SHUT_RDWR);
    pthread_join(proxy->thread, NULL);
    close(proxy->listener);
}
