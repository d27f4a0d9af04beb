/* Every kind of failure in one long run. */
#include "fixture.h"

#include <signal.h>

#define JOBS (test_is_sanitized() ? 4000 : 20000)
#define HOSTS 50
#define WORKERS 4
#define OPTIONS "--lease 2s --timeout 20s --concurrency 32 --per-host 16"

/* Some jobs redirect, so that the faults also find jobs between two hosts. */
static void submit_share(struct fixture *f)
{
    for (int i = 0; i < JOBS / 4; i++) {
        g_autofree char *host = g_strdup_printf("site%d", i % HOSTS);
        g_autofree char *detour = g_strdup_printf("/to/site%d/delay/1-20", i / 10 % HOSTS);
        list_urls(f, host, i % 10 == 0 ? detour : "/delay/1-20", 1);
    }
    submit_list(f);
}

/* The list comes in shares, so that each fault strikes a busy fleet however fast the machine. */
static void get_busy(struct fixture *f)
{
    await(count_workers(f) == WORKERS);
    submit_share(f);
    await(count_results(f) >= f->listed - JOBS / 5);
}

static void each_job_has_one_result_after_every_kind_of_fault(void **state)
{
    struct fixture *f = *state;
    GSubprocess *workers[WORKERS];
    for (int i = 0; i < WORKERS; i++) {
        workers[i] = start_worker(f, OPTIONS);
    }

    get_busy(f);
    child_kill(workers[0]);
    await(count_workers(f) == WORKERS - 1);
    workers[0] = start_worker(f, OPTIONS);

    get_busy(f);
    g_subprocess_send_signal(workers[1], SIGSTOP);
    await(count_workers(f) == WORKERS - 1);
    g_subprocess_send_signal(workers[1], SIGCONT);

    get_busy(f);
    g_free(end_worker(workers[2], SIGTERM));
    workers[2] = start_worker(f, OPTIONS);

    get_busy(f);
    redis_server_kill(&f->redis);
    redis_server_start(&f->redis);

    await(redis_do(&f->redis, "XLEN " KEY("jobs")) == 0);
    for (int i = 0; i < WORKERS; i++) {
        g_autofree char *log = end_worker(workers[i], SIGTERM);
        assert_contains(log, i == 1 ? "is gone" : "Redis is back");
    }
    assert_int_equal(f->listed, JOBS);
    assert_one_result_each(f, "OK");
}

int main(void)
{
    if (!test_has_program("redis-server")) {
        return TEST_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        fleet_test(each_job_has_one_result_after_every_kind_of_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
