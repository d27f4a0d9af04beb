// The public headers and their macros, from C++.
#include <lifeguard/lifeguard.h>
#include <lifeguard/monitor.h>

static lg_result use_permit(void *arg)
{
    auto *permits = static_cast<lg_permits *>(arg);
    lg_status status = lg_permits_acquire(permits, LG_FOREVER);
    return lg_error(status == LG_OK ? lg_permits_release(permits) : status);
}

int main()
{
    lg_permits_options options{};
    options.size = 1;
    lg_permits *permits = nullptr;
    lg_pool *pool = nullptr;
    lg_future *future = nullptr;
    bool works = lg_permits_create(&options, &permits) == LG_OK &&
                 lg_pool_create(nullptr, &pool) == LG_OK &&
                 lg_submit(pool, use_permit, permits, &future) == LG_OK &&
                 lg_future_wait(future, LG_SECONDS(60)) == LG_OK;
    lg_future_release(future);
    lg_pool_destroy(pool);
    lg_permits_destroy(permits);
    return works ? 0 : 1;
}
