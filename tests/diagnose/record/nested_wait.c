/* One request to a pool of four. With an argument, its child has a pool of its own. */
#include <lifeguard/lifeguard.h>

#include <stddef.h>

static lg_result fetch(void *unused)
{
    return lg_value(unused);
}

static lg_result handle(void *pool)
{
    lg_future *fetched = NULL;
    bool is_done = lg_submit(pool, fetch, NULL, &fetched) == LG_OK &&
                   lg_future_wait(fetched, LG_FOREVER) == LG_OK;
    lg_future_release(fetched);
    return is_done ? lg_value(NULL) : lg_error(1);
}

int main(int count, char **arguments)
{
    (void)arguments;
    lg_pool *front = NULL;
    lg_pool *back = NULL;
    lg_future *handled = NULL;
    bool is_done =
        lg_pool_create(&(lg_pool_options){.name = "front", .sizes.threads = 4}, &front) == LG_OK &&
        lg_pool_create(&(lg_pool_options){.name = "back", .sizes.threads = 2}, &back) == LG_OK &&
        lg_submit(front, handle, count > 1 ? back : front, &handled) == LG_OK &&
        lg_future_wait(handled, LG_FOREVER) == LG_OK;
    lg_future_release(handled);
    lg_pool_destroy(front);
    lg_pool_destroy(back);
    return is_done ? 0 : 9;
}
