/* Lists as people save them, and histories as crashes leave them. Nothing is contacted. */
#include "support/test.h"

#include "probe/history.h"
#include "probe/list.h"
#include "probe/options.h"

#include <string.h>

static void note_url(ProbeUrl *url, void *notes)
{
    g_string_append_printf(notes, "%s\n", url->text);
}

static void note_bad_line(const char *message, void *notes)
{
    g_string_append_printf(notes, "%s\n", message);
}

static char *read_file(const char *name, const char *column, const char *bytes, size_t length,
                       size_t piece)
{
    GString *notes = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(ProbeList) list = probe_list_create(
        name, column, &(struct probe_list_handler){note_url, note_bad_line, notes});
    for (size_t at = 0; at < length && error == NULL; at += piece) {
        probe_list_feed(list, bytes + at, MIN(piece, length - at), &error);
    }
    if (error != NULL || !probe_list_feed(list, "", 0, &error)) {
        g_string_append(notes, error->message);
    }
    return g_string_free(notes, FALSE);
}

static char *read_list(const char *bytes, size_t length, size_t piece)
{
    return read_file("list", NULL, bytes, length, piece);
}

static void assert_list_reads(const char *bytes, const char *wanted)
{
    for (size_t piece = 1; piece <= 4096; piece *= 8) {
        g_autofree char *notes = read_list(bytes, strlen(bytes), piece);
        assert_string_equal(notes, wanted);
    }
}

static void untidy_lists_read_like_a_clean_one(void **state)
{
    (void)state;
    static const char *const lists[] = {
        "https://a.test/\nhttps://b.test/\n",
        "\xEF\xBB\xBFhttps://a.test/\r\n\r\nhttps://b.test/",
        "a.test\rb.test\r",
        "# sites\n\n \t\n  # caf\xE9\n\tHTTPS://A.TEST  # first\nb.test#part\t\n",
        "\u00A0a.test\u200B\n\xEF\xBB\xBF<https://b.test>\n",
        "\"a.test\"\n\"\"\n'b.test'\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        assert_list_reads(lists[i], "https://a.test/\nhttps://b.test/\n");
    }
}

static void bad_line_is_numbered_and_the_rest_go_on(void **state)
{
    (void)state;
    assert_list_reads("a.test\r\n\r\nftp://b.test/\r\nc.test\r\n",
                      "https://a.test/\n"
                      "list:3: only http and https URLs are probed: ftp://b.test/\n"
                      "https://c.test/\n");
    assert_list_reads(
        "c.test\nhttp://a.test/,http://b.test/",
        "https://c.test/\n"
        "list:2: this looks like several values; put one URL on each line, or quote it: "
        "http://a.test/,http://b.test/\n");
    assert_list_reads("a.test/caf\xE9", "list:1: this is not UTF-8 text: a.test/caf\uFFFD\n");
}

static void bad_line_shows_no_secret_and_no_escape(void **state)
{
    (void)state;
    assert_list_reads("http://user:sec/ret@a.test/\033[2J",
                      "list:1: the port is not a number from 1 to 65535: ...@a.test/\uFFFD[2J\n");
    assert_list_reads("http://user:sec #ret@a.test/",
                      "list:1: the port is not a number from 1 to 65535: ...@a.test/\n");
}

static void utf_16_reads_like_utf_8(void **state)
{
    (void)state;
    static const char *const encodings[] = {"UTF-16LE", "UTF-16BE"};
    for (size_t i = 0; i < G_N_ELEMENTS(encodings); i++) {
        gsize length = 0;
        g_autofree char *bytes = g_convert("\uFEFFa.test/\U0001F600\r\nb.test", -1, encodings[i],
                                           "UTF-8", NULL, &length, NULL);
        for (size_t piece = 1; piece <= length; piece++) {
            g_autofree char *notes = read_list(bytes, length, piece);
            assert_string_equal(notes, "https://a.test/%F0%9F%98%80\nhttps://b.test/\n");
        }
    }
    g_autofree char *damaged = read_list("\xFF\xFEx\0\0\xD8\n\0y\0z", 11, 1);
    assert_string_equal(damaged, "list:1: this is not UTF-8 text: x\uFFFD\n"
                                 "list:2: this is not UTF-8 text: y\uFFFD\n");
}

static void long_line_and_binary_are_refused(void **state)
{
    (void)state;
    g_autofree char *path = g_strnfill(100000, 'x');
    g_autofree char *list = g_strconcat("a.test/", path, "\nb.test", NULL);
    assert_list_reads(list, "list:1: the line is longer than 32768 bytes\nhttps://b.test/\n");

    g_autofree char *notes = read_list("h\0t\0", 4, 1);
    assert_string_equal(notes, "list is not UTF-8 text, nor UTF-16 with a byte order mark");
}

static void statuses_are_read_as_ranges_and_classes(void **state)
{
    (void)state;
    struct probe_statuses statuses;
    assert_true(probe_statuses_parse("200-204, 3XX,401", &statuses, NULL));
    for (int status = 0; status < PROBE_STATUS_LIMIT; status++) {
        assert_int_equal(statuses.has[status],
                         (status >= 200 && status <= 204) || status / 100 == 3 || status == 401);
    }
    static const char *const bad[] = {"", "200,", "204-200", "20", "1000", "ok"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        assert_false(probe_statuses_parse(bad[i], &statuses, NULL));
    }
}

#define RECORD "{\"history\":1,\"url\":\"https://a.test/\",\"result\":\"OK\",\"total_ms\":1.5}\n"

static void check_record(const struct probe_record *record, void *context)
{
    (void)context;
    assert_string_equal(record->url, "https://a.test/");
    assert_int_equal(record->total_ns, 1500000);
}

static bool read_history(const char *bytes, size_t length, struct probe_history_reader *reader)
{
    *reader = (struct probe_history_reader){.record = check_record};
    FILE *stream = fmemopen((char *)bytes, length, "r");
    bool is_read = probe_history_read(stream, "history", reader, NULL);
    fclose(stream);
    return is_read;
}

static void history_torn_anywhere_keeps_its_whole_records(void **state)
{
    (void)state;
    const size_t size = strlen(RECORD);
    for (size_t length = 1; length <= 2 * size; length++) {
        struct probe_history_reader reader;
        assert_true(read_history(RECORD RECORD, length, &reader));
        assert_int_equal(reader.records, (length + 1) / size);
        assert_int_equal(reader.whole.bytes + reader.lacks_newline, reader.records * size);
        assert_int_equal(reader.damaged_lines, 0);
    }
}

static void history_skips_damage_and_refuses_what_is_not_its_own(void **state)
{
    (void)state;
    struct probe_history_reader reader;
    static const char damaged[] = RECORD "{\"hist\n" RECORD;
    assert_true(read_history(damaged, strlen(damaged), &reader));
    assert_int_equal(reader.records, 2);
    assert_int_equal(reader.first_damaged_line, 2);

    static const char *const foreign[] = {RECORD "{\"history\":2}\n", "a.test", "{\"a\":1}",
                                          "{a: 1}"};
    for (size_t i = 0; i < G_N_ELEMENTS(foreign); i++) {
        assert_false(read_history(foreign[i], strlen(foreign[i]), &reader));
    }
    assert_false(read_history("\0\0\0data", 7, &reader));
}

static void history_survives_a_long_run_of_zeros(void **state)
{
    (void)state;
    const size_t length = 3 << 20;
    g_autofree char *bytes = g_malloc0(length);
    struct probe_history_reader reader;
    assert_false(read_history(bytes, length, &reader));

    g_strlcpy(bytes, RECORD, length);
    assert_true(read_history(bytes, length, &reader));
    assert_int_equal(reader.whole.bytes, strlen(RECORD));
}

#define A_AND_B "https://a.test/x\nhttps://b.test/\n"

static void tables_read_like_a_plain_list(void **state)
{
    (void)state;
    static const char *const tables[] = {
        "https://a.test/x,Shop,ops@mail.test\nhttps://b.test,Blog,ops@mail.test\n",
        "https://a.test/x;Shop\nhttps://b.test;Blog\n",
        "https://a.test/x\tShop\nhttps://b.test/\tBlog, old\n",
        "\"https://a.test/x\",\"Shop\"\n\"https://b.test/\",\"Blog\"\n",
        "https://a.test/x,,\n,,\nhttps://b.test/,,\n",
        "sep=,\nhttps://a.test/x,Shop,1\nhttps://b.test/,Blog,2\n",
        "URL\nhttps://a.test/x\nhttps://b.test/\n",
        "\xEF\xBB\xBFurl,name\r\nhttps://a.test/x,Shop\r\nhttps://b.test/\r\n",
        "sep=;\nOur sites;;\n\nName;Website;Cost\nCaf\xE9;a.test/x;1,5\nBlog #2;b.test;2.5\n",
        "Kunde;Seite\njohn.smith;https://a.test/x\n# gone\nann;https://b.test/\n",
        "Note,Link\n\"two\nlines, \"\"quoted\"\"\",https://a.test/x\nplain,https://b.test/\n",
        "url,final_url\nhttps://a.test/x,https://c.test/\nhttps://b.test/,https://c.test/\n",
        "https://a.test/x\t,Shop\nhttps://b.test/,Blog\n",
        "https://a.test/x,\"Shop\tmain\"\nhttps://b.test/,Blog\n",
        "https://a.test/x,\tShop\nhttps://b.test/,\tBlog\n",
        "Shop\tmain,https://a.test/x\nBlog,https://b.test/\n",
        "https://a.test/x\tShop, new\nhttps://b.test/\n",
        "#,Address\n#1, https://a.test/x\n#2, https://b.test/\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        assert_list_reads(tables[i], A_AND_B);
    }
}

static void url_with_a_comma_is_kept_whole(void **state)
{
    (void)state;
    static const char *const lists[] = {
        "https://a.test/Paris,Texas\nhttps://b.test/\nhttps://a.test/@1.5,2.5;z\n",
        "https://a.test/?ids=1,2,3\n",
        "https://a.test/x;session=1\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        assert_list_reads(lists[i], lists[i]);
    }
    assert_list_reads("\"https://a.test/b,c\"\n", "https://a.test/b,c\n");
    assert_list_reads("url,name\n\"https://a.test/b,c\",Shop\n", "https://a.test/b,c\n");
    assert_list_reads("https://a.test/b,c\tShop\n", "https://a.test/b,c\n");
    assert_list_reads("https://a.test/b c\nb.test", "https://a.test/b%20c\nhttps://b.test/\n");
    assert_list_reads("https://ann:pass,word@a.test/\n", "https://a.test/\n");
}

static void what_is_ambiguous_is_refused_until_a_column_is_named(void **state)
{
    (void)state;
    static const char *const cases[][4] = {
        {"list", NULL, "https://a.test/x,Shop\n", "list: each line has a ','"},
        {"list", "1", "https://a.test/x,Shop\n", "https://a.test/x\n"},
        {"a.CSV", NULL, "https://a.test/x,Shop\n", "https://a.test/x\n"},
        {"a.csv", "none", "https://a.test/x,Shop\n", "https://a.test/x,Shop\n"},
        {"a.csv", NULL, "a.test\nb.test/x,Shop\n", "https://a.test/\na.csv:2: this looks like sev"},
        {"list", NULL, "https://a.test/x  Old shop\n", "list: each line has a ' '"},
        {"a.csv", NULL, "https://a.test/x Shop\n", "a.csv: each line has a ' '"},
        {"list", "1", "a.test/x  Shop\nb.test/ Old blog\n", A_AND_B},
        {"list", "none", "https://a.test/x y\n", "https://a.test/x%20y\n"},
        {"list", "url", "URL\nhttps://a.test/x y\n", "https://a.test/x%20y\n"},
        {"list", NULL, "Old,New\nhttp://a.test,http://b.test\n", "list: more than one column"},
        {"list", "new", "Old,New\nhttp://a.test,http://b.test\n", "http://b.test/\n"},
        {"list", "2", "Old,New\nhttp://a.test,http://b.test\n", "http://b.test/\n"},
        {"list", "Newer", "Old,New\nhttp://a.test,http://b.test\n", "list: no column has the"},
        {"list", NULL, "url,name\nhttp://a.test/b,c,Shop\n", "list:2: this row has too many"},
        {"list", NULL, "name,url\nTotal,3\n", "list:2: this row has no URL"},
        {"list", NULL, "url,name\nhttp://a.test,\"Shop\nb.test,x", "list:2: a quotation mark"},
        {"list", NULL, "htp://a.test,Shop\nhttp://b.test,Blog", "list:1: only http"},
        {"list", "none", "http://a.test:81,Shop,ops@mail.test\n", "list:1: this looks like sev"},
        {"list", NULL, "http://a.test ops@mail.test\n", "list:1: this looks like several"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *notes =
            read_file(cases[i][0], cases[i][1], cases[i][2], strlen(cases[i][2]), 7);
        if (!g_str_has_prefix(notes, cases[i][3])) {
            fail_msg("%s was read as %s", cases[i][2], notes);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(untidy_lists_read_like_a_clean_one),
        cmocka_unit_test(bad_line_is_numbered_and_the_rest_go_on),
        cmocka_unit_test(bad_line_shows_no_secret_and_no_escape),
        cmocka_unit_test(utf_16_reads_like_utf_8),
        cmocka_unit_test(long_line_and_binary_are_refused),
        cmocka_unit_test(statuses_are_read_as_ranges_and_classes),
        cmocka_unit_test(history_torn_anywhere_keeps_its_whole_records),
        cmocka_unit_test(history_skips_damage_and_refuses_what_is_not_its_own),
        cmocka_unit_test(history_survives_a_long_run_of_zeros),
        cmocka_unit_test(tables_read_like_a_plain_list),
        cmocka_unit_test(url_with_a_comma_is_kept_whole),
        cmocka_unit_test(what_is_ambiguous_is_refused_until_a_column_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
