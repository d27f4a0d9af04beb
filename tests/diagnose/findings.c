/* Short ways to diagnose dumps in a test. */
#include "findings.h"

#include "diagnose/reader.h"
#include "support/test.h"

GString *load_dumps(const char *names)
{
    GString *all = g_string_new(NULL);
    g_auto(GStrv) list = g_strsplit(names, " ", -1);
    for (char **name = list; *name != NULL; name++) {
        g_autofree char *path = g_build_filename(DUMPS_DIR, *name, NULL);
        g_autofree char *text = NULL;
        assert_true(g_file_get_contents(path, &text, NULL, NULL));
        g_string_append(all, text);
    }
    return all;
}

DumpFindings *diagnose_bytes(const GString *bytes, GError **error)
{
    g_autoptr(DumpReader) reader = dump_reader_create();
    FILE *stream = fmemopen(bytes->str, bytes->len, "r");
    assert_non_null(stream);
    bool is_read = dump_reader_read(reader, stream, "input", error);
    fclose(stream);
    return is_read ? dump_reader_finish(reader) : NULL;
}

DumpFindings *diagnose(const GString *bytes)
{
    g_autoptr(GError) error = NULL;
    DumpFindings *findings = diagnose_bytes(bytes, &error);
    if (findings == NULL) {
        fail_msg("%s", error->message);
    }
    return findings;
}

const struct jvm_pool *worst_pool(const DumpFindings *findings)
{
    const GArray *pools = dump_findings_worst(findings)->pools;
    assert_true(pools->len > 0);
    return &g_array_index(pools, struct jvm_pool, 0);
}
