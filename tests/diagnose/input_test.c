/* Dumps as logs, shells and editors leave them. */
#include "diagnose/render.h"
#include "findings.h"
#include "support/test.h"

#include <string.h>

#define BUSY "busy-other-pool/first.txt busy-other-pool/second.txt"

static const char *const text_samples[] = {
    BUSY,
    "locks/cycle-kill3-jdk8.txt",
    "scheduled-get/plain.txt",
    "mixed/starved-plain-jdk25.txt",
};

static json_t *findings_of(const GString *bytes)
{
    g_autoptr(DumpFindings) findings = diagnose(bytes);
    json_t *value = dump_findings_json(findings);
    json_object_del(value, "source");
    return value;
}

static void assert_same_findings(const GString *clean, const GString *changed)
{
    json_auto_t *wanted = findings_of(clean);
    json_auto_t *got = findings_of(changed);
    if (!json_equal(wanted, got)) {
        fail_msg("%.300s\ngives\n%s", changed->str, json_dumps(got, 0));
    }
}

/* Each "@" in the prefix becomes the line's number. */
static GString *wrap_lines(const GString *text, const char *prefix, const char *suffix)
{
    GString *out = g_string_new(NULL);
    g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
    for (unsigned i = 0; lines[i] != NULL; i++) {
        g_autoptr(GString) start = g_string_new(prefix);
        g_autofree char *number = g_strdup_printf("%u", i);
        g_string_replace(start, "@", number, 0);
        g_string_append_printf(out, "%s%s%s\n", start->str, lines[i], suffix);
    }
    return out;
}

static void log_prefixes_and_line_ends_change_nothing(void **state)
{
    (void)state;
    static const char *const wrappers[][2] = {
        {"", "\r"},
        {"", "\n"},
        {"2026-03-01T10:00:00.@Z ", ""},
        {"2026-03-01T10:00:00.@Z stdout F ", ""},
        {"[pod/web-5d8f/app] ", ""},
        {"\033[36mweb-1  | \033[0m", ""},
        {"Mar 01 10:00:@ host java[812]: ", ""},
        {"INFO   | jvm 1    | 2026/03/01 10:00:@ | ", ""},
        {"event-a@ ", ""},
        {"time=\"10:00:@\" ", ""},
        {"", "\n10:00:01 INFO [main] order #12 status=\"UP\" at shop.Health (ok)"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(text_samples); i++) {
        g_autoptr(GString) clean = load_dumps(text_samples[i]);
        for (size_t j = 0; j < G_N_ELEMENTS(wrappers); j++) {
            g_autoptr(GString) changed = wrap_lines(clean, wrappers[j][0], wrappers[j][1]);
            assert_same_findings(clean, changed);
        }
    }
}

static void whitespace_and_decimal_commas_change_nothing(void **state)
{
    (void)state;
    static const char *const edits[][2] = {
        {"\n[ \t]+", "\n"},
        {"\n\n+", "\n"},
        {"\t", "#011"},
        {"  +", " "},
        {"((?:cpu|elapsed)=\\d+)\\.", "\\1,"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(text_samples); i++) {
        g_autoptr(GString) clean = load_dumps(text_samples[i]);
        for (size_t j = 0; j < G_N_ELEMENTS(edits); j++) {
            g_autoptr(GRegex) regex = g_regex_new(edits[j][0], G_REGEX_RAW, 0, NULL);
            g_autofree char *text = g_regex_replace(regex, clean->str, -1, 0, edits[j][1], 0, NULL);
            g_autoptr(GString) changed = g_string_new(text);
            assert_same_findings(clean, changed);
        }
    }
}

static void byte_order_marks_and_utf16_change_nothing(void **state)
{
    (void)state;
    static const char *const samples[] = {BUSY, "pinned-wait/dump.json", "pinned-wait/plain.txt"};
    static const char *const encodings[] = {"UTF-8", "UTF-16LE", "UTF-16BE"};
    for (size_t i = 0; i < G_N_ELEMENTS(samples); i++) {
        g_autoptr(GString) clean = load_dumps(samples[i]);
        g_autoptr(GString) marked = g_string_prepend(wrap_lines(clean, "", "\r"), "\xEF\xBB\xBF");
        for (size_t j = 0; j < G_N_ELEMENTS(encodings); j++) {
            gsize length = 0;
            g_autofree char *bytes =
                g_convert(marked->str, -1, encodings[j], "UTF-8", NULL, &length, NULL);
            g_autoptr(GString) changed = g_string_new_len(bytes, (gssize)length);
            assert_same_findings(clean, changed);
        }
    }
}

static void dockers_json_log_changes_nothing(void **state)
{
    (void)state;
    g_autoptr(GString) clean = load_dumps("locks/cycle-kill3-jdk8.txt");
    g_autoptr(GString) log = g_string_new(NULL);
    g_auto(GStrv) lines = g_strsplit(clean->str, "\n", -1);
    for (char **line = lines; *line != NULL; line++) {
        json_auto_t *record = json_pack("{s:s+, s:s}", "log", *line, "\n", "stream", "stdout");
        g_autofree char *text = json_dumps(record, JSON_COMPACT);
        g_string_append_printf(log, "%s\n", text);
    }
    assert_same_findings(clean, log);
}

static void json_may_be_on_one_line_or_have_its_keys_sorted(void **state)
{
    (void)state;
    g_autoptr(GString) clean = load_dumps("same-names/dump.json");
    json_auto_t *tree = json_loads(clean->str, 0, NULL);
    g_autofree char *text = json_dumps(tree, JSON_COMPACT | JSON_SORT_KEYS);
    g_autoptr(GString) changed = g_string_new(text);
    assert_same_findings(clean, changed);
}

static void interleaved_containers_are_told_apart(void **state)
{
    (void)state;
    g_autoptr(GString) first = load_dumps("locks/cycle-kill3-jdk8.txt");
    g_autoptr(GString) second = load_dumps("latch/first.txt");
    g_auto(GStrv) deadlocked = g_strsplit(first->str, "\n", -1);
    g_auto(GStrv) starved = g_strsplit(second->str, "\n", -1);
    g_autoptr(GString) log = g_string_new(NULL);
    char **a = deadlocked;
    char **b = starved;
    g_string_append_printf(log, "web-1 | %s\n", *a++);
    while (*a != NULL || *b != NULL) {
        g_string_append_printf(log, "web-1 | %s\n", *a != NULL ? *a++ : "");
        g_string_append_printf(log, "web-2 | %s\n", *b != NULL ? *b++ : "");
    }
    g_autoptr(DumpFindings) findings = diagnose(log);
    assert_int_equal(findings->jvms_seen, 2);
    assert_int_equal(dump_findings_worst(findings)->verdict, DUMP_DEADLOCK);
    const struct jvm_diagnosis *other = findings->jvms->pdata[1];
    assert_int_equal(other->verdict, DUMP_SUSPECTED);
    assert_int_equal(g_array_index(other->pools, struct jvm_pool, 0).doing[JVM_ON_LATCH], 5);
}

/* The same dumps, as another JVM would give them. */
static GString *load_as_jvm(const char *names, int number)
{
    GString *text = load_dumps(names);
    g_autofree char *address = g_strdup_printf("tid=0x%02d", number);
    g_string_replace(text, "tid=0x00", address, 0);
    return text;
}

#define PODS 40

/* The pool looks starved in each dump, so a JVM is clear only if its dumps are paired. */
static void assert_every_pod_is_clear(const GString *log)
{
    g_autoptr(DumpFindings) findings = diagnose(log);
    assert_int_equal(findings->jvms_seen, PODS);
    assert_int_equal(dump_findings_worst(findings)->verdict, DUMP_CLEAR);
}

static void dumps_of_many_jvms_in_turn_are_paired(void **state)
{
    (void)state;
    g_autoptr(GString) log = g_string_new(NULL);
    for (int i = 0; i < 2 * PODS; i++) {
        g_autoptr(GString) dump = load_as_jvm(
            i < PODS ? "busy-other-pool/first.txt" : "busy-other-pool/second.txt", i % PODS);
        g_string_append(log, dump->str);
    }
    assert_every_pod_is_clear(log);
}

static void many_interleaved_containers_are_told_apart(void **state)
{
    (void)state;
    GStrv lines[PODS];
    for (int pod = 0; pod < PODS; pod++) {
        g_autoptr(GString) dumps = load_as_jvm(BUSY, pod);
        lines[pod] = g_strsplit(dumps->str, "\n", -1);
    }
    g_autoptr(GString) log = g_string_new(NULL);
    for (size_t i = 0; lines[0][i] != NULL; i++) {
        for (int pod = 0; pod < PODS; pod++) {
            g_string_append_printf(log, "web-%d | %s\n", pod, lines[pod][i]);
        }
    }
    for (int pod = 0; pod < PODS; pod++) {
        g_strfreev(lines[pod]);
    }
    assert_every_pod_is_clear(log);
}

static void a_freeze_is_not_lost_behind_later_jvms(void **state)
{
    (void)state;
    g_autoptr(GString) log = load_dumps("monitor-cycle/first.txt");
    /* More than are followed at once. */
    for (int i = 0; i < 1010; i++) {
        g_autoptr(GString) restarted = load_as_jvm("idle/first.txt", i);
        g_string_append(log, restarted->str);
    }
    g_autoptr(DumpFindings) findings = diagnose(log);
    assert_int_equal(findings->jvms_seen, 1011);
    assert_int_equal(dump_findings_worst(findings)->verdict, DUMP_DEADLOCK);
    assert_int_equal(findings->last_threads, 23);
}

/* The second dump is the first with `from` replaced, and with no thread waiting for a future. */
static enum dump_verdict verdict_after_healthy(const char *file, const char *from, const char *to)
{
    g_autoptr(GString) log = load_dumps(file);
    g_autoptr(GString) healthy = g_string_new(log->str);
    g_string_replace(healthy, "Unsafe.park", "Unsafe.copy", 0);
    assert_true(g_string_replace(healthy, from, to, 0) > 0);
    g_string_append_printf(log, "\n%s", healthy->str);
    g_autoptr(DumpFindings) findings = diagnose(log);
    return dump_findings_worst(findings)->verdict;
}

static void a_healthy_replica_does_not_clear_a_frozen_one(void **state)
{
    (void)state;
    assert_int_equal(verdict_after_healthy("latch/dump.json", "@", "@"), DUMP_CLEAR);
    assert_int_equal(verdict_after_healthy("latch/dump.json", "Executor@", "Executor@1"),
                     DUMP_SUSPECTED);
    assert_int_not_equal(verdict_after_healthy("field/threadinfo.txt", "@", "@"), DUMP_SUSPECTED);
    assert_int_equal(verdict_after_healthy("field/threadinfo.txt", "$Lock@", "$Lock@1"),
                     DUMP_SUSPECTED);
}

static void a_restart_does_not_hide_a_deadlock_in_a_format_without_ids(void **state)
{
    (void)state;
    g_autoptr(GString) log =
        g_string_new("\"main\" Id=1 BLOCKED on A@1 owned by \"b\" Id=2\n\tat A.a(A.java:1)\n\n"
                     "\"b\" Id=2 BLOCKED on A@2 owned by \"main\" Id=1\n\tat A.b(A.java:2)\n\n"
                     "\"main\" Id=1 RUNNABLE\n\tat A.a(A.java:1)\n\n"
                     "\"b\" Id=2 RUNNABLE\n\tat A.b(A.java:2)\n\n");
    g_autoptr(DumpFindings) findings = diagnose(log);
    assert_int_equal(findings->dumps, 2);
    assert_int_equal(dump_findings_worst(findings)->verdict, DUMP_DEADLOCK);
}

static void cut_before(GString *text, const char *part)
{
    g_string_truncate(text, (size_t)(g_strrstr(text->str, part) - text->str));
}

static void a_cut_dump_is_judged_with_a_note(void **state)
{
    (void)state;
    g_autoptr(GString) text = load_dumps("latch/first.txt");
    cut_before(text, "\"VM Thread\"");
    g_autoptr(GString) json = load_dumps("latch/dump.json");
    cut_before(json, "\"threadCount\"");
    const GString *const inputs[] = {text, json};
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++) {
        g_autoptr(DumpFindings) findings = diagnose(inputs[i]);
        assert_int_equal(dump_findings_worst(findings)->verdict, DUMP_SUSPECTED);
        assert_true(dump_findings_worst(findings)->is_cut_off);
    }
}

static void a_whole_dump_is_preferred_to_a_later_cut_one(void **state)
{
    (void)state;
    g_autoptr(GString) text = load_dumps("four-of-five/first.txt four-of-five/second.txt");
    cut_before(text, "\"pool-1-thread-5\"");
    g_autoptr(DumpFindings) findings = diagnose(text);
    assert_int_equal(worst_pool(findings)->state, JVM_POOL_ONE_FROM_FREEZE);
    assert_true(dump_findings_worst(findings)->skipped_cut_off);
}

static void damaged_json_is_refused_with_its_line(void **state)
{
    (void)state;
    g_autoptr(GString) text = load_dumps("latch/dump.json");
    g_string_replace(text, "\"name\": \"main\",", "\"name\": main,", 1);
    g_autoptr(GError) error = NULL;
    assert_null(diagnose_bytes(text, &error));
    assert_contains(error->message, "input: line ");
    assert_contains(error->message, "the JSON dump is damaged");
}

static void a_log_with_stack_traces_is_not_a_dump(void **state)
{
    (void)state;
    g_autoptr(GString) log = g_string_new("10:00 WARN order #12 \"socks\"\n"
                                          "java.lang.IllegalStateException: no stock\n"
                                          "\tat shop.Order.place(Order.java:10)\n");
    g_autoptr(GError) error = NULL;
    assert_null(diagnose_bytes(log, &error));
    assert_contains(error->message, "no JVM thread dump found");
}

static void damage(GString *text, GRand *random)
{
    for (int edits = g_rand_int_range(random, 1, 12); edits > 0 && text->len > 200; edits--) {
        int at = g_rand_int_range(random, 0, (int)text->len - 100);
        switch (g_rand_int_range(random, 0, 8)) {
        case 0:
            g_string_truncate(text, (size_t)at + 1);
            break;
        case 1:
        case 2:
            text->str[at] = (char)g_rand_int_range(random, 0, 256);
            break;
        default:
            g_string_erase(text, at, g_rand_int_range(random, 1, 100));
        }
    }
}

static void damage_never_makes_a_deadlock(void **state)
{
    (void)state;
    static const char *const samples[] = {"mixed/healthy-jdk25.txt", "mixed/starved-jdk8.txt",
                                          "mixed/starved-plain-jdk25.txt", "pinned-wait/dump.json",
                                          BUSY};
    const guint32 seed = 20;
    print_message("seed %u\n", seed);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    unsigned judged = 0;
    for (size_t round = 0; round < 400; round++) {
        g_autoptr(GString) text = load_dumps(samples[round % G_N_ELEMENTS(samples)]);
        damage(text, random);
        g_autoptr(DumpFindings) findings = diagnose_bytes(text, NULL);
        if (findings != NULL) {
            assert_int_not_equal(dump_findings_worst(findings)->verdict, DUMP_DEADLOCK);
            g_autoptr(GString) page = g_string_new(NULL);
            dump_findings_render(findings, terminal_palette(stdin), page);
            assert_true(g_utf8_validate(page->str, (gssize)page->len, NULL));
            judged++;
        }
    }
    assert_true(judged > 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(log_prefixes_and_line_ends_change_nothing),
        cmocka_unit_test(whitespace_and_decimal_commas_change_nothing),
        cmocka_unit_test(byte_order_marks_and_utf16_change_nothing),
        cmocka_unit_test(dockers_json_log_changes_nothing),
        cmocka_unit_test(json_may_be_on_one_line_or_have_its_keys_sorted),
        cmocka_unit_test(interleaved_containers_are_told_apart),
        cmocka_unit_test(dumps_of_many_jvms_in_turn_are_paired),
        cmocka_unit_test(many_interleaved_containers_are_told_apart),
        cmocka_unit_test(a_freeze_is_not_lost_behind_later_jvms),
        cmocka_unit_test(a_healthy_replica_does_not_clear_a_frozen_one),
        cmocka_unit_test(a_restart_does_not_hide_a_deadlock_in_a_format_without_ids),
        cmocka_unit_test(a_cut_dump_is_judged_with_a_note),
        cmocka_unit_test(a_whole_dump_is_preferred_to_a_later_cut_one),
        cmocka_unit_test(damaged_json_is_refused_with_its_line),
        cmocka_unit_test(a_log_with_stack_traces_is_not_a_dump),
        cmocka_unit_test(damage_never_makes_a_deadlock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
