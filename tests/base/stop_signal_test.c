/* Signals as a request to stop. */
#include "support/test.h"

#include "base/stop_signal.h"

#include <poll.h>
#include <signal.h>

static void signal_is_recorded_and_wakes_every_wait(void **state)
{
    (void)state;
    assert_true(stop_signal_watch(NULL));
    struct pollfd watched = {.fd = stop_signal_fd(), .events = POLLIN};
    assert_false(stop_signal_wait(1000));
    assert_int_equal(poll(&watched, 1, 0), 0);

    raise(SIGTERM);

    assert_int_equal(stop_signal_received(), SIGTERM);
    assert_true(stop_signal_wait(INT64_MAX));
    assert_int_equal(poll(&watched, 1, 0), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(signal_is_recorded_and_wakes_every_wait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
