/* The report as data and as words. */
#include "fixture.h"

#include <stdio.h>
#include <string.h>

static lg_deadlock report;
static char words[8192];

static void add_handles(uint32_t count)
{
    report = (lg_deadlock){.resources = {{.name = "shared", .size = count, .queued = count}},
                           .resource_count = 1};
    for (uint32_t i = count; i > 0; i--) {
        lg_wait_info wait = {
            .task = {"handle", "app.c", 12, i},
            .pool = "shared",
            .thread = i,
            .need = LG_NEED_QUEUED_TASK,
            .target = {"fetch", "app.c", 40, i},
            .resource = "shared",
            .place = {"wait", "app.c", 41, 0},
        };
        lg_deadlock_add(&report, &wait);
    }
    lg_deadlock_format(&report, words, sizeof words);
}

POOL_TEST(few_waits_are_told_one_by_one)
{
    add_handles(2);
    assert_string_equal(
        words, "DEADLOCK: starved pool\n"
               "All 2 threads of pool shared are held by tasks that wait, so nothing can run the\n"
               "2 tasks in its queue.\n"
               "  thread shared-1: handle #1 waits for fetch #1, which is queued in shared\n"
               "  thread shared-2: handle #2 waits for fetch #2, which is queued in shared\n"
               "In the source:\n"
               "  handle (app.c:12) waits at app.c:41 for fetch (app.c:40)\n"
               "None of them can go on without help from outside.\n");
}

POOL_TEST(many_like_waits_fold_into_one)
{
    add_handles(200);
    assert_int_equal(report.wait_count, 1);
    assert_contains(words, "200 threads of shared: each handle waits for fetch, which is queued");
}

POOL_TEST(waits_that_do_not_fit_are_counted)
{
    report = (lg_deadlock){0};
    for (int i = 0; i < LG_DEADLOCK_WAITS + 3; i++) {
        lg_wait_info wait = {.need = LG_NEED_STARTED_TASK};
        snprintf(wait.task.label, sizeof wait.task.label, "stage-%d", i);
        lg_deadlock_add(&report, &wait);
    }
    lg_deadlock_format(&report, words, sizeof words);
    assert_contains(words, "  and 3 more\n");
}

POOL_TEST(short_buffer_is_cut_and_told_the_length)
{
    add_handles(2);
    char few[9];
    assert_int_equal(lg_deadlock_format(&report, few, sizeof few), strlen(words));
    assert_string_equal(few, "DEADLOCK");
    assert_int_equal(lg_deadlock_format(&report, NULL, 0), strlen(words));
}

POOL_TEST(labels_cannot_steer_a_terminal)
{
    lg_wait_info wait = {.need = LG_NEED_STARTED_TASK, .target.label = "a\033[2J\n\xc2\x9b%s"};
    lg_wait_format(&wait, words, sizeof words);
    assert_string_equal(words, "waits for a?[2J??%s to end");
}

POOL_TEST(long_name_is_cut_between_characters)
{
    char name[2 * LG_NAME_BYTES + 1] = "";
    for (size_t i = 0; i < LG_NAME_BYTES; i++) {
        memcpy(name + 2 * i, "\xc3\xa9", 3);
    }
    lg_pool_stats stats = stats_of(make_pool((lg_pool_options){.name = name}));
    assert_int_equal(strlen(stats.name), LG_NAME_BYTES - 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(few_waits_are_told_one_by_one),
        pool_test(many_like_waits_fold_into_one),
        pool_test(waits_that_do_not_fit_are_counted),
        pool_test(short_buffer_is_cut_and_told_the_length),
        pool_test(labels_cannot_steer_a_terminal),
        pool_test(long_name_is_cut_between_characters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
