/* `designs NAME` sends one request to a pool of four, and exits with 0 if it was served. With a
 * second argument, the design is repaired. */
#include <lifeguard/lifeguard.h>

#include <string.h>

static bool is_fixed;
static lg_pool *front;
static lg_pool *back;
static lg_pool *inner; /* where a request's children go */
static lg_permits *connections;

static lg_result outcome(lg_status status)
{
    return status == LG_OK ? lg_value(NULL) : lg_error((int)status);
}

static lg_result finish(lg_status submitted, lg_future *future)
{
    lg_status status = submitted == LG_OK ? lg_future_wait(future, LG_FOREVER) : submitted;
    lg_future_release(future);
    return outcome(status);
}

static lg_result fetch(void *unused)
{
    return lg_value(unused);
}

static lg_result nested(void *unused)
{
    lg_future *fetched = NULL;
    lg_status status = lg_submit(inner, fetch, unused, &fetched);
    return finish(status, fetched);
}

static lg_result two_permits(void *unused)
{
    (void)unused;
    lg_status status = lg_permits_acquire(connections, LG_FOREVER);
    if (is_fixed) {
        lg_permits_release(connections);
    }
    status = status == LG_OK ? lg_permits_acquire(connections, LG_FOREVER) : status;
    while (lg_permits_release(connections) == LG_OK) {
    }
    return outcome(status);
}

static lg_result keep(void *promised)
{
    return outcome(lg_promise_complete(promised, lg_value(NULL)));
}

static lg_result promise(void *unused)
{
    (void)unused;
    lg_future *promised = NULL;
    lg_status status = lg_promise_create(LG_SITE("reply"), &promised);
    status = status == LG_OK ? lg_submit(inner, keep, promised, NULL) : status;
    return finish(status, promised);
}

/* Either replica will do, so one in another pool is a way out. */
static lg_result any(void *unused)
{
    lg_future *replicas[2] = {NULL};
    size_t first = 0;
    lg_status status = lg_submit(front, fetch, unused, &replicas[0]);
    status = status == LG_OK ? lg_submit(inner, fetch, unused, &replicas[1]) : status;
    status = status == LG_OK ? lg_future_wait_any(replicas, 2, LG_FOREVER, &first) : status;
    lg_future_release(replicas[0]);
    lg_future_release(replicas[1]);
    return outcome(status);
}

/* The join is safe on any pool. The child's own wait is not. */
static lg_result group(void *unused)
{
    lg_group children;
    lg_group_begin(&children, front);
    /* With no children, as at the leaves of a search, it waits for nothing. */
    if (lg_group_join(&children, NULL) != LG_OK) {
        return lg_error(1);
    }
    lg_group_spawn(&children, fetch, unused);
    lg_group_spawn(&children, nested, unused);
    return outcome(lg_group_join(&children, NULL));
}

static lg_result piece(size_t begin, size_t end, void *unused)
{
    return begin < end ? nested(unused) : lg_error(1);
}

static lg_result parallel_for(void *unused)
{
    return outcome(lg_parallel_for(front, 2, 1, piece, unused, NULL));
}

static lg_result pinned(void *unused)
{
    lg_status slept = lg_sleep(1000);
    if (!is_fixed) {
        lg_thread_pin();
    }
    lg_future *fetched = NULL;
    lg_status status = slept == LG_OK ? lg_submit(front, fetch, unused, &fetched) : slept;
    lg_result result = finish(status, fetched);
    if (!is_fixed) {
        lg_thread_unpin();
    }
    return result;
}

static lg_result admitted(void *unused)
{
    lg_result result = nested(unused);
    lg_permits_release(connections);
    return result;
}

/* Three permits admit too few requests to fill the pool. */
static lg_result hand_over(void *unused)
{
    lg_future *done = NULL;
    lg_task task = {admitted, unused, LG_SITE("admitted"),
                    .hand_over = is_fixed ? connections : NULL};
    inner = front;
    lg_status status = is_fixed ? lg_permits_acquire(connections, LG_FOREVER) : LG_OK;
    status = status == LG_OK ? lg_pool_submit(front, &task, &done) : status;
    return finish(status, done);
}

static lg_result request(const char *name)
{
    static const struct {
        const char *name;
        lg_task_fn handle;
    } designs[] = {{"nested", nested}, {"two_permits", two_permits},   {"promise", promise},
                   {"any", any},       {"parallel_for", parallel_for}, {"group", group},
                   {"pinned", pinned}};
    for (size_t i = 0; i < sizeof designs / sizeof *designs; i++) {
        if (strcmp(name, designs[i].name) == 0) {
            lg_future *handled = NULL;
            lg_status status =
                lg_submit_at(front, designs[i].handle, NULL, &handled, LG_SITE("handle"));
            return finish(status, handled);
        }
    }
    return hand_over(NULL);
}

int main(int count, char **arguments)
{
    is_fixed = count > 2;
    lg_pool_options options = {.name = "front", .sizes.threads = 4};
    options.on_wait = strcmp(arguments[1], "pinned") == 0 ? LG_ON_WAIT_SUSPEND : LG_ON_WAIT_BLOCK;
    bool is_ready =
        lg_pool_create(&options, &front) == LG_OK &&
        lg_pool_create(&(lg_pool_options){.name = "back", .sizes.threads = 2}, &back) == LG_OK &&
        lg_permits_create(&(lg_permits_options){.name = "db", .size = 3}, &connections) == LG_OK;
    inner = is_fixed ? back : front;
    bool is_served = is_ready && request(arguments[1]).error == 0;
    lg_pool_destroy(front);
    lg_pool_destroy(back);
    lg_permits_destroy(connections);
    return is_served ? 0 : 9;
}
