/* Any bytes as thread dumps: the report is safe to print, and a deadlock comes with its cycle. */
#include "diagnose/reader.h"
#include "diagnose/render.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check(const DumpFindings *findings, FILE *stream)
{
    const struct jvm_diagnosis *worst = dump_findings_worst(findings);
    g_assert_true((worst->verdict == DUMP_DEADLOCK) ==
                  (worst->cycles->len > 0 && !worst->has_unproved_cycles));

    g_autoptr(GString) text = g_string_new(NULL);
    dump_findings_render(findings, terminal_palette(stream), text);
    g_assert_true(g_utf8_validate_len(text->str, text->len, NULL));
    g_assert_null(strpbrk(text->str, "\033\r"));

    json_auto_t *document = dump_findings_json(findings);
    g_assert_true(json_array_size(json_object_get(document, "pools")) == worst->pools->len);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(DumpReader) reader = dump_reader_create();
    FILE *stream = fmemopen((void *)data, size, "r");
    if (dump_reader_read(reader, stream, "input", NULL)) {
        g_autoptr(DumpFindings) findings = dump_reader_finish(reader);
        check(findings, stream);
    }
    fclose(stream);
    return 0;
}
