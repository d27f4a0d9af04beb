/* A regression test for a pool design. One request is enough, and nothing sleeps.
 *
 * Build: cc design_test.c $(pkg-config --cflags --libs lifeguard cmocka)
 * `./a.out per-stage` passes. `./a.out shared` fails, though that request succeeds too. */
#include <lifeguard/lifeguard.h>

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

/* The service under test: handle waits for fetch, and schedules push for 50 ms later. */
struct service {
    lg_pool *handlers;
    lg_pool *fetchers;
    int pushes;
};

static lg_result fetch(void *service)
{
    return lg_value(service);
}

static lg_result push(void *arg)
{
    struct service *service = arg;
    service->pushes++;
    return lg_value(NULL);
}

static lg_result handle(void *arg)
{
    struct service *service = arg;
    lg_future *page = NULL;
    lg_status status = lg_submit(service->fetchers, fetch, service, &page);
    if (status == LG_OK) {
        status = lg_future_wait(page, LG_FOREVER);
        lg_future_release(page);
    }
    if (status == LG_OK) {
        lg_task task = {.run = push, .arg = service, .site = LG_SITE("push")};
        status =
            lg_pool_schedule(service->handlers, &task, &(lg_schedule){.delay_ns = LG_MS(50)}, NULL);
    }
    return lg_error(status);
}

static lg_pool *create_pool(const char *name, lg_clock *clock)
{
    lg_pool *pool = NULL;
    lg_pool_options options = {.name = name, .sizes.threads = 5, .clock = clock};
    assert_int_equal(lg_pool_create(&options, &pool), LG_OK);
    return pool;
}

static void no_load_can_freeze_the_service(void **design)
{
    lg_clock *clock = NULL;
    assert_int_equal(lg_clock_create(&clock), LG_OK);
    lg_pool *handlers = create_pool("handlers", clock);
    lg_pool *fetchers = strcmp(*design, "shared") == 0 ? NULL : create_pool("fetchers", clock);
    struct service service = {handlers, fetchers != NULL ? fetchers : handlers, 0};

    lg_future *request = NULL;
    assert_int_equal(lg_submit(handlers, handle, &service, &request), LG_OK);
    assert_int_equal(lg_future_wait(request, LG_FOREVER), LG_OK);
    lg_future_release(request);

    assert_int_equal(service.pushes, 0);
    lg_clock_advance(clock, LG_MS(50));
    assert_int_equal(lg_pool_settle(handlers, LG_SECONDS(10)), LG_OK);
    assert_int_equal(service.pushes, 1);

    lg_pool_destroy(handlers);
    lg_pool_destroy(fetchers);
    lg_clock_destroy(clock);
    assert_int_equal(lg_events_count(LG_EVENT_HAZARD), 0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(no_load_can_freeze_the_service, argc > 1 ? argv[1] : "per-stage"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
