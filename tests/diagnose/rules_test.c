/* Corners of the rules, in dumps written out by the test. */
#include "findings.h"
#include "support/test.h"

#define START "Full thread dump OpenJDK:\n"
#define END "JNI global refs: 1\n"
#define THREAD_CPU(name, n, cpu, state)                                                            \
    "\"" name "\" #" #n " prio=5 cpu=" #cpu "ms tid=0x" #n " nid=" #n                              \
    "\njava.lang.Thread.State: " state "\n"
#define THREAD(name, n, state) THREAD_CPU(name, n, 1, state)
#define APP "at app.Main.work(Main.java:1)\n"
#define LOCKED(address) "- locked <" #address "> (a java.lang.Object)\n"
#define WANTS(address) "- waiting to lock <" #address "> (a java.lang.Object)\n"
#define PARK "at jdk.internal.misc.Unsafe.park(Native Method)\n"
#define GET(address)                                                                               \
    PARK "- parking to wait for <" #address "> (a java.util.concurrent.FutureTask)\n"              \
         "at java.util.concurrent.FutureTask.get(FutureTask.java:1)\n" APP
#define LOCK(address)                                                                              \
    PARK "- parking to wait for <" #address                                                        \
         "> (a java.util.concurrent.locks.ReentrantLock$Sync)\n" APP
#define IN_POOL "at java.util.concurrent.ThreadPoolExecutor.runWorker(ThreadPoolExecutor.java:1)\n"
#define IN_WAIT "at java.lang.Object.wait(Native Method)\n"
#define ON_VIRTUAL "at java.lang.VirtualThread.run(VirtualThread.java:1)\n"
#define REPORTED(name, address, holder)                                                            \
    "\"" name "\":\nwaiting for ownable synchronizer " #address                                    \
    ", (a Sync),\nwhich is held by \"" holder "\"\n"

/* Joins the parts into one input. */
#define verdict_of(...) verdict_of_parts((const char *[]){__VA_ARGS__, NULL})

static enum dump_verdict verdict_of_parts(const char **parts)
{
    g_autofree char *joined = g_strjoinv("", (char **)parts);
    g_autoptr(GString) text = g_string_new(joined);
    g_autoptr(DumpFindings) findings = diagnose(text);
    return dump_findings_worst(findings)->verdict;
}

static const char a_wants_2[] = THREAD("a", 1, "BLOCKED") APP WANTS(0x2) LOCKED(0x1);
static const char b_wants_1[] = THREAD("b", 2, "BLOCKED") APP WANTS(0x1) LOCKED(0x2);

static void a_cycle_needs_both_threads_in_one_dump(void **state)
{
    (void)state;
    assert_int_equal(verdict_of(START, a_wants_2, b_wants_1, END), DUMP_DEADLOCK);
    assert_int_equal(verdict_of(a_wants_2, b_wants_1), DUMP_DEADLOCK);
    assert_int_equal(verdict_of(START, a_wants_2, END, START, b_wants_1, END), DUMP_CLEAR);
    assert_int_equal(verdict_of(START, a_wants_2, START, b_wants_1), DUMP_UNKNOWN);
    assert_int_equal(verdict_of(a_wants_2, END, b_wants_1), DUMP_UNKNOWN);
    assert_int_equal(verdict_of(a_wants_2, THREAD("b", 2, "RUNNABLE") APP, b_wants_1),
                     DUMP_UNKNOWN);
}

static void object_wait_gives_up_its_monitor(void **state)
{
    (void)state;
    const char *notified =
        THREAD("b", 2, "BLOCKED") IN_WAIT "- waiting on <0x2> (a X)\n" APP LOCKED(0x2);
    assert_int_equal(verdict_of(START THREAD("a", 1, "BLOCKED") IN_WAIT
                                "- waiting on <0x2> (a X)\n" APP LOCKED(0x2),
                                notified, END),
                     DUMP_CLEAR);
    const char *not_notified = THREAD("b", 2, "WAITING") IN_WAIT APP
        "- waiting to re-lock in wait() <0x1> (a X)\n" LOCKED(0x2);
    assert_int_equal(verdict_of(START, a_wants_2, not_notified, END), DUMP_CLEAR);
}

static enum dump_verdict verdict_of_bare_waits(const char *frames)
{
    return verdict_of(START THREAD("w-1", 1, "WAITING") IN_WAIT, frames,
                      IN_POOL THREAD("w-2", 2, "WAITING") IN_WAIT, frames, IN_POOL END);
}

static void a_pool_of_bare_waits_is_clear_only_if_they_are_for_input(void **state)
{
    (void)state;
    assert_int_equal(verdict_of_bare_waits("at app.JobQueue.get(Q.java:1)\n"), DUMP_CLEAR);
    assert_int_equal(verdict_of_bare_waits("at app.Jobs.takeOne(Q.java:1)\n"), DUMP_CLEAR);
    assert_int_equal(verdict_of_bare_waits("at app.Box.get(Box.java:1)\n"), DUMP_UNKNOWN);
    assert_int_equal(verdict_of_bare_waits("at app.OrderFuture.get(F.java:1)\n"), DUMP_SUSPECTED);
    assert_int_equal(
        verdict_of_bare_waits("at org.apache.http.concurrent.BasicFuture.get(F.java:1)\n" APP),
        DUMP_SUSPECTED);
    assert_int_equal(verdict_of_bare_waits("at app.Box.get(Box.java:1)\n"
                                           "at jakarta.servlet.http.HttpServlet.service(S:1)\n"),
                     DUMP_SUSPECTED);
}

static void a_second_dump_clears_bare_waits_that_have_run(void **state)
{
    (void)state;
    const char *wait = IN_WAIT "at app.Box.get(Box.java:1)\n" IN_POOL;
    const char *first = START THREAD("w-1", 1, "WAITING");
    const char *second = THREAD("w-2", 2, "WAITING");
    assert_int_equal(verdict_of(first, wait, second, wait, END, first, wait, second, wait, END),
                     DUMP_UNKNOWN);
    assert_int_equal(verdict_of(first, wait, second, wait, END, first, wait,
                                THREAD_CPU("w-2", 2, 9, "WAITING"), wait, END),
                     DUMP_CLEAR);
}

#define SLEEP "at java.lang.Thread.sleep(Native Method)\n"

/* Two workers with these stacks, and with `cpu` in their first lines. */
static char *two_workers(const char *state, const char *cpu, const char *first, const char *second)
{
    GString *text = g_string_new(START);
    for (int n = 1; n <= 2; n++) {
        g_string_append_printf(text,
                               "\"w-%d\" #%d prio=5 %s tid=0x%d nid=%d\n"
                               "java.lang.Thread.State: %s\n%s" IN_POOL,
                               n, n, cpu, n, n, state, n == 1 ? first : second);
    }
    return g_string_free(text, FALSE);
}

static void a_pool_that_runs_in_place_may_be_polling(void **state)
{
    (void)state;
    static const struct {
        const char *state;
        const char *before;
        const char *now;
        enum dump_verdict verdict;
    } cases[] = {
        {"TIMED_WAITING", SLEEP APP, SLEEP APP, DUMP_UNKNOWN},
        {"TIMED_WAITING", PARK APP, PARK APP, DUMP_UNKNOWN},
        {"RUNNABLE", APP, APP, DUMP_UNKNOWN},
        {"RUNNABLE", APP, "at java.lang.Thread.yield(Native Method)\n" APP, DUMP_UNKNOWN},
        {"RUNNABLE", APP, "at java.util.zip.Deflater.deflate(Deflater.java:1)\n" APP, DUMP_CLEAR},
        {"RUNNABLE", APP, "at app.Main.work(Main.java:2)\n", DUMP_CLEAR},
        {"TIMED_WAITING", SLEEP APP "at app.A.a(A.java:1)\n", SLEEP APP "at app.A.b(A.java:2)\n",
         DUMP_CLEAR},
        {"TIMED_WAITING", IN_WAIT "at app.Jobs.take(J.java:1)\n",
         IN_WAIT "at app.Jobs.take(J.java:1)\n", DUMP_CLEAR},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *doing = cases[i].state;
        g_autofree char *before = two_workers(doing, "cpu=1ms", cases[i].before, cases[i].before);
        g_autofree char *now = two_workers(doing, "cpu=9ms", cases[i].before, cases[i].now);
        assert_int_equal(verdict_of(before, END, now, END), cases[i].verdict);
        assert_int_equal(verdict_of(now, END), DUMP_CLEAR);
    }
}

static void only_cpu_time_tells_one_long_sleep_from_a_poll(void **state)
{
    (void)state;
    g_autofree char *timed = two_workers("TIMED_WAITING", "cpu=1ms", SLEEP APP, SLEEP APP);
    assert_int_equal(verdict_of(timed, END, timed, END), DUMP_CLEAR);
    g_autofree char *untimed = two_workers("TIMED_WAITING", "", SLEEP APP, SLEEP APP);
    assert_int_equal(verdict_of(untimed, END, untimed, END), DUMP_UNKNOWN);
}

static void one_poll_among_waits_may_starve_a_pool(void **state)
{
    (void)state;
    const char *before = START THREAD("w-1", 1, "TIMED_WAITING") SLEEP APP LOCKED(0x1) IN_POOL;
    const char *now = START THREAD_CPU("w-1", 1, 9, "TIMED_WAITING") SLEEP APP LOCKED(0x1) IN_POOL;
    const char *waiter = THREAD("w-2", 2, "WAITING") GET(0x2) IN_POOL END;
    const char *served = THREAD_CPU("w-2", 2, 9, "WAITING") GET(0x3) IN_POOL END;
    const char *blocked = THREAD("w-2", 2, "BLOCKED") APP WANTS(0x1) IN_POOL END;
    assert_int_equal(verdict_of(before, waiter, now, waiter), DUMP_UNKNOWN);
    assert_int_equal(verdict_of(before, blocked, now, blocked), DUMP_UNKNOWN);
    assert_int_equal(verdict_of(before, waiter, now, served), DUMP_CLEAR);
}

static enum dump_verdict verdict_beside_served_caller(const char *task)
{
    g_autofree char *before = two_workers("TIMED_WAITING", "cpu=1ms", task, task);
    g_autofree char *now = two_workers("TIMED_WAITING", "cpu=9ms", task, task);
    return verdict_of(before, THREAD("main", 3, "WAITING") GET(0x1) END, now,
                      THREAD_CPU("main", 3, 9, "WAITING") GET(0x2) END);
}

static void tasks_whose_maker_gets_results_are_at_work(void **state)
{
    (void)state;
    assert_int_equal(verdict_beside_served_caller(SLEEP "at app.Main.lambda$work$0(Main.java:1)\n"),
                     DUMP_CLEAR);
    assert_int_equal(verdict_beside_served_caller(SLEEP "at app.Main.lambda$mail$1(Main.java:9)\n"),
                     DUMP_UNKNOWN);
}

#define AWAITS_CLASS(name, n)                                                                      \
    "\"" name "\" #" #n " prio=5 tid=0x" #n " nid=" #n " in Object.wait()  [0x7]"                  \
    "\njava.lang.Thread.State: RUNNABLE\n" APP
#define IN_INITIALIZER(class) "at app." class ".<clinit>(A.java:1)\n"

static void a_wait_for_an_unnamed_class_is_as_stuck_as_the_initializers(void **state)
{
    (void)state;
    const char *waiter = START AWAITS_CLASS("a", 1);
    assert_int_equal(verdict_of(waiter, THREAD("b", 2, "WAITING") GET(0x1) IN_INITIALIZER("B") END),
                     DUMP_SUSPECTED);
    assert_int_equal(
        verdict_of(waiter, IN_INITIALIZER("A") AWAITS_CLASS("b", 2) IN_INITIALIZER("B") END),
        DUMP_SUSPECTED);
    assert_int_equal(verdict_of(waiter, THREAD("b", 2, "RUNNABLE") APP IN_INITIALIZER("B") END),
                     DUMP_CLEAR);
    assert_int_equal(verdict_of(waiter, END), DUMP_CLEAR);
}

static void a_lock_with_two_holders_proves_nothing(void **state)
{
    (void)state;
    const char *rival = THREAD("c", 3, "RUNNABLE") APP LOCKED(0x2);
    assert_int_equal(verdict_of(START, a_wants_2, b_wants_1, rival, END), DUMP_CLEAR);
    assert_int_equal(verdict_of(START, rival, a_wants_2, b_wants_1, END), DUMP_CLEAR);
}

static void a_torn_first_line_does_not_merge_two_threads(void **state)
{
    (void)state;
    assert_int_equal(verdict_of(START THREAD("a", 1, "BLOCKED") APP WANTS(0x2),
                                "\"c\" #3 pr\njava.lang.Thread.State: RUNNABLE\n" APP LOCKED(0x1),
                                b_wants_1, END),
                     DUMP_CLEAR);
}

static void the_jvms_report_names_holders_among_namesakes(void **state)
{
    (void)state;
    const char *threads =
        START THREAD("w", 1, "WAITING") LOCK(0x1) THREAD("w", 2, "WAITING") LOCK(0x2) END;
    const char *report = "Found one Java-level deadlock:\n" REPORTED("w", 0x1, "w")
        REPORTED("w", 0x2, "w") "Java stack information for the threads listed above:\n";
    assert_int_equal(verdict_of(threads), DUMP_CLEAR);
    assert_int_equal(verdict_of(threads, report), DUMP_DEADLOCK);
}

static void a_lock_starves_a_pool_only_if_its_holder_waits_for_work(void **state)
{
    (void)state;
    const char *worker = THREAD("w-1", 1, "BLOCKED") APP WANTS(0x1) IN_POOL;
    assert_int_equal(verdict_of(worker, THREAD("main", 2, "WAITING") GET(0x9) LOCKED(0x1)),
                     DUMP_SUSPECTED);
    assert_int_equal(verdict_of(START, worker, THREAD("main", 2, "RUNNABLE") APP LOCKED(0x1), END),
                     DUMP_CLEAR);
}

static void a_worker_with_a_shortened_stack_still_counts(void **state)
{
    (void)state;
    const char *waiter = THREAD("w-1", 1, "WAITING") GET(0x1) IN_POOL;
    assert_int_equal(verdict_of(waiter), DUMP_SUSPECTED);
    assert_int_equal(verdict_of(START, waiter, THREAD("w-2", 2, "RUNNABLE") APP, END), DUMP_CLEAR);
}

static void work_done_before_a_freeze_does_not_clear_it(void **state)
{
    (void)state;
    const char *now = START THREAD_CPU("w-1", 1, 9, "WAITING") GET(0x2) IN_POOL END;
    assert_int_equal(verdict_of(START THREAD("w-1", 1, "RUNNABLE") APP IN_POOL END, now),
                     DUMP_SUSPECTED);
    assert_int_equal(verdict_of(START THREAD("w-1", 1, "WAITING") GET(0x1) IN_POOL END, now),
                     DUMP_CLEAR);
}

static void a_new_timed_wait_is_progress_only_with_a_helper_and_no_collection(void **state)
{
    (void)state;
    const char *before = START THREAD("other", 2, "WAITING") GET(0x7) THREAD("h-1", 3, "RUNNABLE")
        APP IN_POOL THREAD("w-1", 1, "TIMED_WAITING") GET(0x1) IN_POOL END;
    const char *unmoved = START THREAD("other", 2, "WAITING") GET(0x7);
    const char *moved = START THREAD("other", 2, "WAITING") GET(0x8);
    const char *helper = THREAD_CPU("h-1", 3, 9, "RUNNABLE") APP IN_POOL;
    const char *no_helper = THREAD("h-1", 3, "RUNNABLE") APP IN_POOL;
    const char *worker = THREAD_CPU("w-1", 1, 9, "TIMED_WAITING") GET(0x2) IN_POOL END;
    assert_int_equal(verdict_of(before, unmoved, helper, worker), DUMP_CLEAR);
    assert_int_equal(verdict_of(before, moved, helper, worker), DUMP_SUSPECTED);
    assert_int_equal(verdict_of(before, unmoved, no_helper, worker), DUMP_SUSPECTED);
}

#define VIRTUAL(n)                                                                                 \
    "#" #n " \"\" virtual\n" PARK                                                                  \
    "at java.util.concurrent.Semaphore.acquire(Semaphore.java:1)\n" APP ON_VIRTUAL

static void virtual_threads_that_ended_are_progress(void **state)
{
    (void)state;
    const char *platform = "#1 \"main\"\n#2 \"Finalizer\"\n#3 \"Cleaner\"\n";
    g_autofree char *before =
        g_strconcat("7\n2026-03-01T10:00:00.1Z\n", platform, VIRTUAL(20) VIRTUAL(21), NULL);
    g_autofree char *later = g_strconcat("7\n2026-03-01T10:00:05.1Z\n", platform, NULL);
    assert_int_equal(verdict_of(before, later, VIRTUAL(20) VIRTUAL(21) VIRTUAL(22)),
                     DUMP_SUSPECTED);
    assert_int_equal(verdict_of(before, later, VIRTUAL(30) VIRTUAL(31)), DUMP_CLEAR);
}

#define TO_FILE(process, time) #process "\n2026-03-01T" time ".1Z\n"
#define WORKER(name, n)                                                                            \
    "#" #n " \"" name "\"\n" GET(0x1) IN_POOL "at java.lang.Thread.run(Thread.java:1)\n"

static void progress_seen_by_jstack_clears_the_same_workers_in_another_format(void **state)
{
    (void)state;
    const char *pair =
        "2026-03-01 10:00:00\n" START THREAD("w-1", 101, "WAITING") GET(0x1) IN_POOL END
        "2026-03-01 10:00:10\n" START THREAD_CPU("w-1", 101, 9, "WAITING") GET(0x2) IN_POOL END;
    const char *same = TO_FILE(100, "10:00:15") WORKER("w-1", 101);
    assert_int_equal(verdict_of(same), DUMP_SUSPECTED);
    assert_int_equal(verdict_of(pair, same), DUMP_CLEAR);
    assert_int_equal(verdict_of(same, pair), DUMP_CLEAR);

    static const char *const others[] = {
        TO_FILE(100, "10:05:00") WORKER("w-1", 101),
        TO_FILE(50, "10:00:15") WORKER("w-1", 101),
        TO_FILE(100, "10:00:15") WORKER("x-1", 101),
        TO_FILE(100, "10:00:15") WORKER("w-1", 101) WORKER("w-2", 102),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        assert_int_equal(verdict_of(pair, others[i]), DUMP_SUSPECTED);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cycle_needs_both_threads_in_one_dump),
        cmocka_unit_test(object_wait_gives_up_its_monitor),
        cmocka_unit_test(a_pool_of_bare_waits_is_clear_only_if_they_are_for_input),
        cmocka_unit_test(a_second_dump_clears_bare_waits_that_have_run),
        cmocka_unit_test(a_pool_that_runs_in_place_may_be_polling),
        cmocka_unit_test(only_cpu_time_tells_one_long_sleep_from_a_poll),
        cmocka_unit_test(one_poll_among_waits_may_starve_a_pool),
        cmocka_unit_test(tasks_whose_maker_gets_results_are_at_work),
        cmocka_unit_test(a_wait_for_an_unnamed_class_is_as_stuck_as_the_initializers),
        cmocka_unit_test(a_lock_with_two_holders_proves_nothing),
        cmocka_unit_test(a_torn_first_line_does_not_merge_two_threads),
        cmocka_unit_test(the_jvms_report_names_holders_among_namesakes),
        cmocka_unit_test(a_lock_starves_a_pool_only_if_its_holder_waits_for_work),
        cmocka_unit_test(a_worker_with_a_shortened_stack_still_counts),
        cmocka_unit_test(work_done_before_a_freeze_does_not_clear_it),
        cmocka_unit_test(a_new_timed_wait_is_progress_only_with_a_helper_and_no_collection),
        cmocka_unit_test(virtual_threads_that_ended_are_progress),
        cmocka_unit_test(progress_seen_by_jstack_clears_the_same_workers_in_another_format),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
