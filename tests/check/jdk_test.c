/* Holds the rules to the JDK: no design that the checker calls safe may freeze on its executors.
 *
 * `check_jdk_test FIRST COUNT TRIES` tries other seeds, or more. */
#include "support/command.h"
#include "support/jdk.h"
#include "support/scratch.h"
#include "support/test.h"

#include "random_design.h"

#include "base/duration.h"
#include "check/check.h"

#include <string.h>

static guint32 first_seed = 1;
static guint32 seed_count = 150;
static const char *tries = "12";

/* Takes back what the JDK does not promise, and the sizes that a ForkJoinPool cannot have. */
static void fit_to_jdk(Scenario *scenario)
{
    for (int i = 0; i < scenario->pool_count; i++) {
        struct pool_spec *spec = &scenario->pools[i].spec;
        scenario->pools[i].instant_wake = false;
        if (spec->on_wait == LG_ON_WAIT_HELP) {
            *spec = (struct pool_spec){spec->threads, spec->threads, LG_UNLIMITED,
                                       .on_wait = LG_ON_WAIT_HELP, .steals = true};
        }
    }
}

static void write_stage(GString *out, const struct stage *stage)
{
    g_string_append_printf(out, " %d %d %d", stage->pool, stage->once, stage->step_count);
    for (int i = 0; i < stage->step_count; i++) {
        const struct step *step = &stage->steps[i];
        g_string_append_printf(out, " %s %d %d %d %g %d %d %d %d", verb_name(step->verb),
                               step->stage, step->permit, step->count, step->chance,
                               step->after.given, step->timeout.given, step->pinned, step->all);
    }
}

static void write_load(GString *out, const Scenario *scenario, const struct load *load)
{
    int copies = load_copies(scenario, load);
    g_string_append_printf(out, " %d %d %d %d", load->requests, MIN(load->at_once, load->requests),
                           load->after.given, copies);
    for (int replica = 1; replica <= copies; replica++) {
        g_string_append_printf(out, " %d",
                               scenario->loads[lineage_index(&load->lineage, replica)].stage);
    }
}

/* As jdk/Design.java reads it. */
static void write_design(GString *out, const Scenario *scenario)
{
    g_string_append_printf(out, " %d", scenario->pool_count);
    for (int i = 0; i < scenario->pool_count; i++) {
        const struct pool_spec *spec = &scenario->pools[i].spec;
        g_string_append_printf(out, " %d %d %d %s %s", spec->threads, spec->max_threads,
                               spec->queue, when_full_name(spec->when_full),
                               pool_spec_on_wait(spec));
    }
    g_string_append_printf(out, " %d", scenario->permit_count);
    for (int i = 0; i < scenario->permit_count; i++) {
        g_string_append_printf(out, " %d", scenario->permits[i].size);
    }
    g_string_append_printf(out, " %d", scenario->stage_count);
    for (int i = 0; i < scenario->stage_count; i++) {
        write_stage(out, &scenario->stages[i]);
    }
    g_string_append_printf(out, " %d", scenario->written_loads);
    for (int i = 0; i < scenario->written_loads; i++) {
        write_load(out, scenario, &scenario->loads[i]);
    }
    g_string_append_c(out, '\n');
}

/* Returns the player's input, and sets each design's verdict. */
static char *judge_designs(enum verdict *verdicts)
{
    GString *input = g_string_new(NULL);
    const struct check_options options = {.timeout_ns = 2 * NS_PER_S, .verdict_only = true};
    for (guint32 i = 0; i < seed_count; i++) {
        g_autofree char *text = random_design(first_seed + i, 2);
        g_autoptr(Scenario) scenario = scenario_parse(text, strlen(text), "random", NULL, NULL);
        fit_to_jdk(scenario);
        g_autoptr(CheckResult) result = check_scenario(scenario, &options);
        verdicts[i] = result->verdict;
        g_string_append_printf(input, "%s %u", verdict_name(result->verdict), first_seed + i);
        write_design(input, scenario);
    }
    return g_string_free(input, FALSE);
}

/* JDK 21 where there is one, since only that and later ones have virtual threads. */
static const struct jdk *choose_jdk(void)
{
    const struct jdk *chosen = NULL;
    for (guint i = 0; i < test_jdks()->len && (chosen == NULL || chosen->release < 21); i++) {
        const struct jdk *jdk = &g_array_index(test_jdks(), struct jdk, i);
        chosen = jdk->release >= (chosen == NULL ? 17 : 21) ? jdk : chosen;
    }
    return chosen;
}

static GStrv play_designs(const char *input, const char *classes)
{
    const struct jdk *jdk = choose_jdk();
    jdk_compile(jdk, SOURCE_DIR "/tests/check/jdk", classes, (const char *[]){NULL});
    g_autofree char *java = jdk_program(jdk, "java");
    g_autoptr(Outcome) outcome =
        run_program(input, (const char *[]){java, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC",
                                            "--add-opens=java.base/java.lang=ALL-UNNAMED",
                                            "--add-exports=java.base/jdk.internal.vm=ALL-UNNAMED",
                                            "-cp", classes, "Player", tries, NULL});
    if (outcome->status != 0) {
        fail_msg("%s", outcome->err);
    }
    print_message("played on JDK %d\n", jdk->release);
    return g_strsplit(g_strchomp(outcome->out), "\n", -1);
}

static void nothing_called_safe_freezes_and_most_that_is_condemned_does(void **state)
{
    g_autofree enum verdict *verdicts = g_new0(enum verdict, seed_count);
    g_autofree char *input = judge_designs(verdicts);
    g_auto(GStrv) lines = play_designs(input, *state);
    assert_int_equal(g_strv_length(lines), seed_count);

    guint32 played[VERDICT_UNKNOWN + 1] = {0};
    guint32 frozen[VERDICT_UNKNOWN + 1] = {0};
    for (guint32 i = 0; i < seed_count; i++) {
        bool froze = g_str_has_suffix(lines[i], " froze");
        played[verdicts[i]] += !g_str_has_suffix(lines[i], " skipped");
        frozen[verdicts[i]] += froze;
        if (froze && verdicts[i] == VERDICT_SAFE) {
            g_autofree char *text = random_design(first_seed + i, 2);
            print_error("seed %u is called safe, and froze:\n%s", first_seed + i, text);
        }
    }
    guint32 condemned = played[VERDICT_STALL] + played[VERDICT_DEADLOCK];
    guint32 confirmed = frozen[VERDICT_STALL] + frozen[VERDICT_DEADLOCK];
    print_message("froze: %u of %u safe, %u of %u condemned, %u of %u unknown\n",
                  frozen[VERDICT_SAFE], played[VERDICT_SAFE], confirmed, condemned,
                  frozen[VERDICT_UNKNOWN], played[VERDICT_UNKNOWN]);
    assert_int_equal(frozen[VERDICT_SAFE], 0);
    assert_true(played[VERDICT_SAFE] >= seed_count / 4 && condemned >= seed_count / 10);
    assert_true(2 * confirmed > condemned);
}

int main(int argc, char **argv)
{
    if (argc > 3) {
        first_seed = (guint32)g_ascii_strtoull(argv[1], NULL, 10);
        seed_count = (guint32)g_ascii_strtoull(argv[2], NULL, 10);
        tries = argv[3];
    }
    if (choose_jdk() == NULL) {
        print_message("This test needs JDK 17 or later.\n");
        return TEST_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(nothing_called_safe_freezes_and_most_that_is_condemned_does,
                               scratch_set_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
