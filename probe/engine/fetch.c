/* A probe as a pool task makes it: submit, then wait on a promise. */
#include "probe/engine.h"

#include <lifeguard/future.h>

static void on_done(const ProbeResult *result, void *context)
{
    lg_future *promise = context;
    ProbeResult *copy = probe_result_copy(result);
    if (lg_promise_complete(promise, lg_value(copy)) != LG_OK) {
        probe_result_destroy(copy);
    }
    lg_future_release(promise);
}

lg_status probe_engine_fetch(ProbeEngine *engine, ProbeUrl *url, ProbeResult **result)
{
    lg_future *promise = NULL;
    lg_status status = lg_promise_create(LG_SITE("HTTP reply"), &promise);
    if (status != LG_OK) {
        return status;
    }
    probe_engine_submit(engine, url, on_done, lg_future_retain(promise));
    status = lg_future_wait(promise, LG_FOREVER);

    /* Either the cancel wins and on_done frees the result, or the result is here after all. */
    if (status == LG_OK || lg_future_cancel(promise) == LG_TOO_LATE) {
        *result = lg_future_result(promise).value;
        status = LG_OK;
    }
    lg_future_release(promise);
    return status;
}
