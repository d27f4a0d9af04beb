/* Real dumps of programs whose state is known. */
#include "findings.h"
#include "support/test.h"

struct expected {
    const char *files;
    enum jvm_pool_state state; /* of the worst pool */
    unsigned workers;
    enum jvm_activity activity; /* the commonest */
};

static void check(const char *files, const struct expected *expected)
{
    g_autoptr(GString) bytes = load_dumps(files);
    g_autoptr(DumpFindings) findings = diagnose(bytes);
    const struct jvm_pool *pool = worst_pool(findings);
    enum jvm_activity activity = g_array_index(pool->sites, struct jvm_site, 0).activity;
    if (pool->state != expected->state || pool->workers != expected->workers ||
        activity != expected->activity) {
        fail_msg("%s: state %d, %u workers, activity %d", files, pool->state, pool->workers,
                 activity);
    }
    /* jstack omits the virtual threads that are not on a carrier. */
    bool is_jstack_of_carriers = pool->kind == JVM_CARRIERS && !g_str_has_suffix(files, ".json");
    assert_int_equal(dump_findings_worst(findings)->verdict, expected->state >= JVM_POOL_TIMED_WAITS
                                                                 ? DUMP_SUSPECTED
                                                             : is_jstack_of_carriers ? DUMP_UNKNOWN
                                                                                     : DUMP_CLEAR);
    assert_false(dump_findings_worst(findings)->is_cut_off);
}

static void one_dump_two_dumps_and_json_agree(void **state)
{
    (void)state;
    static const struct expected cases[] = {
        /* Frozen for good. */
        {"scheduled-get", JVM_POOL_STARVED, 5, JVM_ON_FUTURE},
        {"future-task", JVM_POOL_STARVED, 5, JVM_ON_FUTURE},
        {"twin-own-pool", JVM_POOL_STARVED, 5, JVM_ON_FUTURE},
        {"discarded", JVM_POOL_STARVED, 3, JVM_ON_FUTURE},
        {"same-names", JVM_POOL_STARVED, 3, JVM_ON_FUTURE},
        {"latch", JVM_POOL_STARVED, 5, JVM_ON_LATCH},
        {"two-permits", JVM_POOL_STARVED, 5, JVM_ON_PERMIT},
        {"blocking-put", JVM_POOL_STARVED, 3, JVM_ON_FULL_QUEUE},
        {"timed-retry", JVM_POOL_TIMED_WAITS, 5, JVM_ON_FUTURE},
        /* These will move again, which no dump can show. */
        {"twin-other-pool", JVM_POOL_STARVED, 5, JVM_ON_FUTURE},
        {"slow-other-pool", JVM_POOL_STARVED, 5, JVM_ON_FUTURE},
        {"outside-completer", JVM_POOL_STARVED, 5, JVM_ON_FUTURE},
        {"timed-get", JVM_POOL_TIMED_WAITS, 5, JVM_ON_FUTURE},
        /* Healthy. */
        {"idle", JVM_POOL_IDLE, 5, JVM_IDLE},
        {"sleeping", JVM_POOL_SATURATED, 5, JVM_SLEEPING},
        {"four-of-five", JVM_POOL_ONE_FROM_FREEZE, 5, JVM_ON_FUTURE},
    };
    static const char *const forms[] = {"@/first.txt", "@/first.txt @/second.txt", "@/dump.json"};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(forms); j++) {
            g_autoptr(GString) files = g_string_new(forms[j]);
            g_string_replace(files, "@", cases[i].files, 0);
            check(files->str, &cases[i]);
        }
    }
}

static void some_cases_need_one_format_or_two_dumps(void **state)
{
    (void)state;
    static const struct expected cases[] = {
        {"scheduled-get/plain.txt", JVM_POOL_STARVED, 5, JVM_ON_FUTURE},
        {"scheduled-get/print.txt", JVM_POOL_STARVED, 5, JVM_ON_FUTURE},
        {"twin-own-pool/second.txt twin-own-pool/after-gc.txt", JVM_POOL_STARVED, 5, JVM_ON_FUTURE},
        {"busy-other-pool/first.txt", JVM_POOL_STARVED, 5, JVM_ON_FUTURE},
        {"busy-other-pool/first.txt busy-other-pool/second.txt", JVM_POOL_SATURATED, 5,
         JVM_SLEEPING},
        {"busy-other-pool/second.txt busy-other-pool/first.txt", JVM_POOL_SATURATED, 5,
         JVM_SLEEPING},
        {"pinned-wait/dump.json", JVM_POOL_STARVED, 2, JVM_ON_LATCH},
        {"pinned-wait/plain.txt", JVM_POOL_STARVED, 2, JVM_ON_LATCH},
        {"pinned-wait/first.txt", JVM_POOL_SATURATED, 2, JVM_CARRYING},
        {"pinned-wait/first.txt pinned-wait/second.txt", JVM_POOL_STARVED, 2, JVM_CARRYING},
        {"pinned-sleep/dump.json", JVM_POOL_PINNED, 2, JVM_SLEEPING},
        {"pinned-sleep/first.txt pinned-sleep/second.txt", JVM_POOL_SATURATED, 2, JVM_CARRYING},
        {"virtual/permits-jdk21.json", JVM_POOL_STARVED, 3, JVM_ON_PERMIT},
        {"virtual/mounted-jdk25.txt", JVM_POOL_WORKING, 2, JVM_RUNNING},
        {"servers/idle.txt", JVM_POOL_IDLE, 3, JVM_IDLE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        check(cases[i].files, &cases[i]);
    }
}

static void lock_cycles_are_deadlocks(void **state)
{
    (void)state;
    static const struct {
        const char *file;
        unsigned threads;
    } cases[] = {
        {"monitor-cycle/first.txt", 2},    {"locks/cycle-kill3-jdk8.txt", 3},
        {"locks/relock-jdk8.txt", 2},      {"locks/relock-jdk25.txt", 2},
        {"locks/class-init-jdk25.txt", 2},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) bytes = load_dumps(cases[i].file);
        g_autoptr(DumpFindings) findings = diagnose(bytes);
        const struct jvm_diagnosis *jvm = dump_findings_worst(findings);
        assert_int_equal(jvm->verdict, DUMP_DEADLOCK);
        assert_int_equal(jvm->cycles->len, 1);
        assert_int_equal(((GArray *)jvm->cycles->pdata[0])->len, cases[i].threads);
    }
}

static void a_cycle_read_one_thread_at_a_time_is_only_suspected(void **state)
{
    (void)state;
    g_autoptr(GString) bytes = load_dumps("virtual/cycle-jdk25.json");
    g_autoptr(GString) later = g_string_new(bytes->str);
    g_string_replace(later, "T08:22", "T08:23", 0);
    for (int dumps = 1; dumps <= 2; dumps++) {
        g_autoptr(DumpFindings) findings = diagnose(bytes);
        const struct jvm_diagnosis *jvm = dump_findings_worst(findings);
        assert_int_equal(jvm->verdict, DUMP_SUSPECTED);
        assert_int_equal(jvm->cycles->len, 1);
        assert_int_equal(jvm->has_lasting_cycle, dumps == 2);
        assert_int_equal(worst_pool(findings)->state, JVM_POOL_STARVED);
        g_string_append_printf(bytes, "\n%s", later->str);
    }
}

static void a_format_that_hides_a_cycle_says_so(void **state)
{
    (void)state;
    g_autoptr(GString) jdk21 = load_dumps("monitor-cycle/dump.json");
    g_autoptr(DumpFindings) without_locks = diagnose(jdk21);
    assert_true(dump_findings_worst(without_locks)->lacks_locks);

    g_autoptr(GString) jdk25 = load_dumps("locks/cycle-plain-jdk25.txt");
    g_autoptr(DumpFindings) without_holders = diagnose(jdk25);
    assert_true(dump_findings_worst(without_holders)->lacks_holders);
    assert_false(dump_findings_worst(without_holders)->is_cut_off);
}

static const struct jvm_pool *find_pool(const DumpFindings *findings, const char *prefix)
{
    const GArray *pools = dump_findings_worst(findings)->pools;
    for (unsigned i = 0; i < pools->len; i++) {
        if (g_str_has_prefix(g_array_index(pools, struct jvm_pool, i).name, prefix)) {
            return &g_array_index(pools, struct jvm_pool, i);
        }
    }
    fail_msg("no pool is named %s", prefix);
    return worst_pool(findings);
}

static void every_way_to_starve_is_known_on_old_and_new_jdks(void **state)
{
    (void)state;
    static const char *const files[] = {"mixed/starved-jdk8.txt", "mixed/starved-plain-jdk25.txt"};
    static const char *const pools[] = {"get",        "join",          "invokeAll",
                                        "ecs",        "barrier",       "single",
                                        "behindLock", "behindMonitor", "ForkJoinPool"};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autoptr(GString) bytes = load_dumps(files[i]);
        g_autoptr(DumpFindings) findings = diagnose(bytes);
        for (size_t j = 0; j < G_N_ELEMENTS(pools); j++) {
            assert_int_equal(find_pool(findings, pools[j])->state, JVM_POOL_STARVED);
        }
    }
}

static void consumers_contention_and_a_timed_cycle_are_clear(void **state)
{
    (void)state;
    g_autoptr(GString) bytes = load_dumps("mixed/healthy-jdk25.txt");
    g_autoptr(DumpFindings) findings = diagnose(bytes);
    assert_int_equal(dump_findings_worst(findings)->verdict, DUMP_CLEAR);
    assert_true(dump_findings_worst(findings)->has_unproved_report);
    assert_int_equal(find_pool(findings, "consumer")->doing[JVM_ON_INPUT], 3);
    assert_int_equal(find_pool(findings, "contended-")->doing[JVM_ON_LOCK], 2);
    assert_int_equal(find_pool(findings, "contendedLock")->doing[JVM_ON_LOCK], 2);
    assert_int_equal(find_pool(findings, "io")->doing[JVM_IN_IO], 2);
}

static void servers_starve_on_connection_pools(void **state)
{
    (void)state;
    g_autoptr(GString) bytes = load_dumps("servers/stuck.txt");
    g_autoptr(DumpFindings) findings = diagnose(bytes);
    const struct jvm_pool *tomcat = find_pool(findings, "http-nio");
    assert_int_equal(tomcat->kind, JVM_TOMCAT);
    assert_int_equal(tomcat->state, JVM_POOL_TIMED_WAITS);
    assert_int_equal(tomcat->doing[JVM_ON_CONNECTION], 3);
    assert_string_equal(g_array_index(tomcat->sites, struct jvm_site, 0).frame,
                        "W.twice(W.java:5)");

    /* Its acceptor, selector and reserved thread take no queued request. */
    const struct jvm_pool *jetty = find_pool(findings, "qtp");
    assert_int_equal(jetty->kind, JVM_JETTY);
    assert_int_equal(jetty->state, JVM_POOL_STARVED);
    assert_int_equal(jetty->doing[JVM_ON_CONNECTION], 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_dump_two_dumps_and_json_agree),
        cmocka_unit_test(some_cases_need_one_format_or_two_dumps),
        cmocka_unit_test(lock_cycles_are_deadlocks),
        cmocka_unit_test(a_cycle_read_one_thread_at_a_time_is_only_suspected),
        cmocka_unit_test(a_format_that_hides_a_cycle_says_so),
        cmocka_unit_test(every_way_to_starve_is_known_on_old_and_new_jdks),
        cmocka_unit_test(consumers_contention_and_a_timed_cycle_are_clear),
        cmocka_unit_test(servers_starve_on_connection_pools),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
