/* The status block. */
#include "fixture.h"
#include "monitor/document.h"
#include "monitor/status.h"

#include <stdlib.h>

static char *one_block(void)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    StatusPrinter *printer = status_printer_start(stream, LG_FOREVER, NULL);
    status_printer_print(printer);
    status_printer_stop(printer);
    fclose(stream);
    return text;
}

static void block_has_the_figures_of_a_frozen_pool(void **state)
{
    struct fixture *f = *state;
    freeze(f, add_pool(f, "shared", (lg_pool_sizes){5, LG_UNLIMITED, 0, 0}));
    lg_clock_advance(f->clock, LG_MS(1250));
    g_autofree char *block = one_block();
    assert_contains(block, " CPU ");
    assert_contains(block,
                    " MB\n"
                    "shared  5 active, 0 completed, 5 queued; 5 waiting, oldest queued 1.25 s\n"
                    "        5 threads (core 5, max unlimited), shut down: no, "
                    "terminated: no\n");
    g_autofree char *left = status_left_text();
    assert_string_equal(left, "Left in shared: 5 started, 5 queued, 0 not yet due.\n");
}

static void block_fits_80_columns_whatever_the_names_and_figures(void **state)
{
    (void)state;
    const char *figures = "{\"active\": 2000000000, \"completed\": 9000000000000000, \"ready\": 1, "
                          "\"queued\": 2000000000, \"rejected\": 5, \"oldest_queued_ms\": 1e300, "
                          "\"threads\": 2000000000, \"max_threads\": \"many\"}";
    json_auto_t *pool = json_loads(figures, 0, NULL);
    json_auto_t *document = json_pack("{s:{s:O, s:O, s:O, s:n}}", "pools", "注文を処理する", pool,
                                      "a-name-that-is-far-too-long-to-stand-beside-its-figures",
                                      pool, "\033[2J\n", pool, "null");
    g_autoptr(GString) block = g_string_new(NULL);
    const struct palette plain = {"", "", "", "", "", "", ""};
    document_render_status(document, NULL, &plain, block);

    assert_contains(block->str, "注文を処理する  2000000000 active");
    assert_lacks(block->str, "\033");
    g_auto(GStrv) lines = g_strsplit(block->str, "\n", -1);
    for (size_t i = 0; lines[i] != NULL; i++) {
        assert_true(terminal_width(lines[i]) <= TERMINAL_COLUMNS);
    }
}

static size_t blocks_in(const char *path)
{
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_auto(GStrv) parts = g_strsplit(text, "--- status", -1);
    return g_strv_length(parts);
}

static void blocks_stay_whole_among_other_lines(void **state)
{
    struct fixture *f = *state;
    freeze(f, add_pool(f, "shared", (lg_pool_sizes){.threads = 1}));
    g_autofree char *path = g_build_filename(f->folder, "output", NULL);
    FILE *stream = fopen(path, "we");
    StatusPrinter *printer = status_printer_start(stream, LG_MS(1), NULL);
    while (blocks_in(path) < 20) {
        for (int i = 0; i < 200; i++) {
            fputs("other\n", stream);
        }
    }
    status_printer_stop(printer);
    fclose(stream);

    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; line[1] != NULL; line++) {
        if (!g_str_equal(*line, "other")) {
            assert_true(g_str_has_prefix(*line++, "--- status at "));
            assert_true(g_str_has_prefix(*line++, "shared  1 active"));
            assert_true(g_str_has_suffix(*line, "terminated: no"));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(block_has_the_figures_of_a_frozen_pool),
        cmocka_unit_test(block_fits_80_columns_whatever_the_names_and_figures),
        fixture_test(blocks_stay_whole_among_other_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
