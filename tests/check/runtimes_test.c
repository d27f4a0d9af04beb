/* Verdicts that must hold on other runtimes than our pool, and what a review says of them. */
#include "support/test.h"

#include "replay.h"

#include "base/duration.h"
#include "check/render.h"

#include <string.h>

#define DATA SOURCE_DIR "/tests/data/"

/* A loaded machine must not cut a search short. A longer timeout would also grant more effort. */
static const struct check_options verdict_only = {.timeout_ns = 120 * NS_PER_S,
                                                  .verdict_only = true};
static const struct check_options whole = {.timeout_ns = 30 * NS_PER_S};

typedef struct {
    Scenario *scenario;
    Review *review;
} Reviewed;

static void reviewed_clear(Reviewed *reviewed)
{
    review_destroy(reviewed->review);
    scenario_destroy(reviewed->scenario);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reviewed, reviewed_clear)

/* `name` is under tests/data if it has a slash, and otherwise built in. `setting` may be NULL. */
static Reviewed review_of(const char *name, const char *setting,
                          const struct check_options *options)
{
    g_autofree char *path =
        strchr(name, '/') != NULL ? g_strconcat(DATA, name, ".yaml", NULL) : g_strdup(name);
    g_autoptr(GError) error = NULL;
    Scenario *scenario = scenario_load(path, (const char *[]){setting, NULL}, &error);
    if (scenario == NULL) {
        fail_msg("%s", error->message);
    }
    return (Reviewed){scenario, review_scenario(scenario, options)};
}

static void assert_as_expected(const Review *review)
{
    const CheckResult *result = review->result;
    if (result->verdict != review->scenario->expect) {
        fail_msg("%s is %s, not %s", review->scenario->file, verdict_name(review->scenario->expect),
                 verdict_name(result->verdict));
    }
    assert_true(result->schedule == NULL ||
                replay_requests(review->scenario, result->schedule, result->freedoms,
                                result->verdict, false) > 0);
}

static const struct freedom_use *find_use(const Review *review, const char *name)
{
    for (guint i = 0; i < review->freedoms->len; i++) {
        const struct freedom_use *use = &g_array_index(review->freedoms, struct freedom_use, i);
        if (g_str_has_prefix(freedom_name(use->freedom), name)) {
            return use;
        }
    }
    return NULL;
}

/* A separate brute-force program found these verdicts, and the freedom that each freeze needs. */
static void small_designs_get_their_verdicts_and_name_their_freedom(void **state)
{
    (void)state;
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(DATA "runtimes.jsonl", &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    for (size_t i = 0; lines[i] != NULL; i++) {
        g_autofree char *name = g_strdup_printf("line %zu", i + 1);
        g_autoptr(Scenario) scenario = scenario_parse(lines[i], strlen(lines[i]), name, NULL, NULL);
        assert_non_null(scenario);
        g_autoptr(Review) review = review_scenario(scenario, &verdict_only);
        assert_as_expected(review);
        const char *kind = scenario->about + strlen("kind: ");
        /* That program counts a queue with no order as stealing. */
        if (review->frozen != NULL && find_use(review, kind) == NULL &&
            !(g_str_equal(kind, "steal") && find_use(review, "any-order") != NULL)) {
            fail_msg("%s does not name %s", name, kind);
        }
    }
}

static void public_reports_and_their_fixes_get_their_verdicts(void **state)
{
    (void)state;
    g_autoptr(GDir) folder = g_dir_open(DATA "field", 0, NULL);
    int count = 0;
    for (const char *file; (file = g_dir_read_name(folder)) != NULL; count++) {
        g_autofree char *name = g_strdup_printf("field/%.*s", (int)strcspn(file, "."), file);
        g_auto(Reviewed) reviewed = review_of(name, NULL, &verdict_only);
        assert_as_expected(reviewed.review);
    }
    assert_true(count >= 24);
}

static void what_froze_on_the_jdk_names_its_freedom_and_the_key_that_rules_it_out(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        const char *freedom;
        bool has_key;
    } designs[] = {
        {"froze-on-jdk/completablefuture-join-runs-other-task", "stealing", true},
        {"froze-on-jdk/forkjoin-join-runs-other-task", "stealing", true},
        {"froze-on-jdk/get-throws-at-first-failure", "early-failure", true},
        {"froze-on-jdk/handoff-after-get", "late-wake", true},
        {"froze-on-jdk/idle-pool-small-queue-caller-runs", "late-wake", true},
        {"froze-on-jdk/idle-pool-small-queue-discard", "late-wake", true},
        {"froze-on-jdk/join-adds-a-spare-thread", "spare-thread", true},
        {"froze-on-jdk/vthread-yields-in-a-submit", "yielding", false},
        {"froze-on-jdk/join-sleeps-beside-a-delayed-task", "overlooking", true},
        {"froze-on-jdk/loop-largest-count", "fewer", false},
        {"froze-on-jdk/unfair-lock-one-carrier", "yielding", false},
        {"froze-on-jdk/vthreads-io-step-left-out", "yielding", false},
        {"field/rayon-lock-around-join", "stealing", true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(designs); i++) {
        print_message("%s\n", designs[i].name);
        g_auto(Reviewed) frozen = review_of(designs[i].name, NULL, &verdict_only);
        assert_as_expected(frozen.review);
        const struct freedom_use *use = find_use(frozen.review, designs[i].freedom);
        assert_non_null(use);
        g_autofree char *setting = freedom_setting(frozen.scenario, use);
        assert_int_equal(setting != NULL, designs[i].has_key);
        if (setting != NULL) {
            g_auto(Reviewed) promised = review_of(designs[i].name, setting, &verdict_only);
            assert_int_equal(promised.review->result->verdict, VERDICT_SAFE);
        }
    }
}

static void a_freeze_that_our_pool_can_play_blames_no_freedom(void **state)
{
    (void)state;
    g_auto(Reviewed) reviewed =
        review_of("field/completablefuture-nested-join", NULL, &verdict_only);
    assert_int_not_equal(scenario_freedoms(reviewed.scenario), FREEDOMS_NONE);
    assert_int_equal(reviewed.review->result->freedoms, FREEDOMS_NONE);
}

static void plain_fork_and_join_is_safe_at_any_load_even_with_stealing(void **state)
{
    (void)state;
    g_auto(Reviewed) reviewed = review_of("nested-fan-out-helped", NULL, &whole);
    assert_true(reviewed.review->result->any_load);
    assert_int_equal(reviewed.review->result->stall.proof, PROOF_NO_CYCLE);
}

static void a_safe_says_what_it_leans_on_and_only_then(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        const char *setting;
        const char *turning_away; /* the pool, or "" */
        const char *core_size;
    } designs[] = {
        {"field/completablefuture-nested-join", "pools.biz.threads=101", "biz", ""},
        {"field/completablefuture-nested-join", "pools.biz.threads=201", "", ""},
        {"field/completablefuture-nested-join-fixed", NULL, "", ""},
        {"froze-on-jdk/tomcat-grows-before-queueing", NULL, "", "http"},
        {"froze-on-jdk/tomcat-grows-before-queueing", "permits.db=201", "", ""},
        /* Its queue has a bound, but 50 requests never fill it, and no more are claimed. */
        {"froze-on-jdk/tomcat-grows-before-queueing", "pools.http.queue=1000", "", ""},
        {"per-stage-pools", NULL, "", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(designs); i++) {
        g_auto(Reviewed) reviewed = review_of(designs[i].name, designs[i].setting, &whole);
        const struct reliance *reliances = reviewed.review->reliances;
        assert_int_equal(reviewed.review->result->verdict, VERDICT_SAFE);
        assert_string_equal(reliances[RELIES_ON_TURNING_AWAY].pool, designs[i].turning_away);
        assert_string_equal(reliances[RELIES_ON_CORE_SIZE].pool, designs[i].core_size);
        assert_int_equal(reliances[RELIES_ON_TURNING_AWAY].holds, *designs[i].turning_away != '\0');
        assert_int_equal(reliances[RELIES_ON_CORE_SIZE].holds, *designs[i].core_size != '\0');
    }
}

static const struct fix *find_fix(const Review *review, enum fix_kind kind, int64_t size)
{
    for (guint i = 0; i < review->fixes->len; i++) {
        const struct fix *fix = &g_array_index(review->fixes, struct fix, i);
        if (fix->changes.of[0].kind == kind && (size == 0 || fix->changes.of[0].size == size)) {
            return fix;
        }
    }
    return NULL;
}

static void a_fix_that_turns_tasks_away_says_so_and_comes_last(void **state)
{
    (void)state;
    g_auto(Reviewed) reviewed = review_of("field/completablefuture-nested-join", NULL, &whole);
    const GArray *fixes = reviewed.review->fixes;
    const struct fix *last = &g_array_index(fixes, struct fix, fixes->len - 1);
    assert_ptr_equal(find_fix(reviewed.review, FIX_THREADS, 101), last);
    g_autofree char *text = fix_text(reviewed.scenario, last);
    assert_contains(text, "only because biz turns tasks away");
    assert_non_null(find_fix(reviewed.review, FIX_THREADS, 201));
}

static void each_public_report_is_offered_the_fix_that_its_project_made(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        enum fix_kind kind;
    } reports[] = {
        {"field/completablefuture-nested-join", FIX_OWN_POOL},
        {"field/fastapi-session-teardown", FIX_OWN_POOL},
        {"field/go-errgroup-limit", FIX_INLINE_OUTER},
        {"field/gorm-prepare-lock", FIX_RELEASE_FIRST},
        {"field/kotlin-suspend-with-connection", FIX_RELEASE_FIRST},
        {"field/okhttp-token-refresh", FIX_OWN_POOL},
        {"field/rayon-lock-around-join", FIX_INLINE},
        {"field/reactor-path-lock", FIX_OWN_POOL},
        {"field/sharding-many-connections", FIX_GATHER},
        {"field/tokio-blocking-in-blocking", FIX_INLINE_OUTER},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(reports); i++) {
        g_auto(Reviewed) reviewed = review_of(reports[i].name, NULL, &whole);
        if (find_fix(reviewed.review, reports[i].kind, 0) == NULL) {
            fail_msg("%s is not offered its fix", reports[i].name);
        }
    }
}

static void no_fix_enlarges_a_lock(void **state)
{
    (void)state;
    g_auto(Reviewed) quota = review_of("field/rayon-lock-around-join", NULL, &whole);
    g_auto(Reviewed) lock = review_of("field/rayon-lock-around-join", "permits.mutex=lock", &whole);
    assert_non_null(find_fix(quota.review, FIX_PERMITS, 0));
    assert_int_equal(lock.review->result->verdict, VERDICT_DEADLOCK);
    assert_null(find_fix(lock.review, FIX_PERMITS, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_designs_get_their_verdicts_and_name_their_freedom),
        cmocka_unit_test(public_reports_and_their_fixes_get_their_verdicts),
        cmocka_unit_test(what_froze_on_the_jdk_names_its_freedom_and_the_key_that_rules_it_out),
        cmocka_unit_test(a_freeze_that_our_pool_can_play_blames_no_freedom),
        cmocka_unit_test(plain_fork_and_join_is_safe_at_any_load_even_with_stealing),
        cmocka_unit_test(a_safe_says_what_it_leans_on_and_only_then),
        cmocka_unit_test(a_fix_that_turns_tasks_away_says_so_and_comes_last),
        cmocka_unit_test(each_public_report_is_offered_the_fix_that_its_project_made),
        cmocka_unit_test(no_fix_enlarges_a_lock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
