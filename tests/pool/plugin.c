/* A shared object with its own copy of the library. */
#include "lifeguard/lifeguard.h"

static lg_result answer(void *arg)
{
    return lg_value(arg);
}

LG_API lg_status plugin_work(void);

lg_status plugin_work(void)
{
    lg_pool *pool = NULL;
    lg_future *future = NULL;
    lg_status status = lg_pool_create(NULL, &pool);
    status = status == LG_OK ? lg_submit(pool, answer, NULL, &future) : status;
    lg_pool_destroy(pool);
    lg_future_release(future);
    return status;
}
