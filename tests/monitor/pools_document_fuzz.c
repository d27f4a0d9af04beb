/* Any JSON as the answer of /pools: both of top's views are safe to print. */
#include "monitor/document.h"
#include "top/layout.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void lay_out(json_t *document, size_t columns)
{
    struct feed feed = {0};
    feed_add(&feed, json_incref(document), NULL, 0);
    feed_add(&feed, json_incref(document), NULL, 1);
    g_auto(GStrv) lines = layout_lines(&feed, &(struct layout_options){"title", columns, true});
    for (char **line = lines; *line != NULL; line++) {
        g_assert_true(g_utf8_validate(*line, -1, NULL));
    }
    feed_clear(&feed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    json_auto_t *document = json_loadb((const char *)data, size, 0, NULL);
    if (!json_is_object(json_object_get(document, "pools"))) {
        return 0;
    }
    lay_out(document, 1 + size % 200);

    FILE *no_terminal = fmemopen((void *)data, size, "r");
    g_autoptr(GString) block = g_string_new(NULL);
    document_render_status(document, document, terminal_palette(no_terminal), block);
    fclose(no_terminal);
    g_assert_true(g_utf8_validate_len(block->str, block->len, NULL));
    g_assert_null(strpbrk(block->str, "\033\r"));
    return 0;
}
