/* Any bytes as a history: the repair that opening it makes loses no record and no whole line. */
#include "probe/history.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_record(const struct probe_record *record, void *context)
{
    (void)context;
    g_assert_true(record->total_ns >= 0 && record->outcome <= PROBE_FAILED);
    g_assert_true(g_utf8_validate(record->url, -1, NULL));
}

static bool read_history(const uint8_t *data, size_t size, struct probe_history_reader *reader)
{
    *reader = (struct probe_history_reader){.record = check_record};
    FILE *stream = fmemopen((void *)data, size, "r");
    bool is_read = probe_history_read(stream, "history", reader, NULL);
    fclose(stream);
    return is_read;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct probe_history_reader before;
    struct probe_history_reader after;
    if (read_history(data, size, &before)) {
        size_t kept = (size_t)before.whole.bytes;
        g_assert_true(kept <= size && memchr(data + kept, '\n', size - kept) == NULL);
        g_assert_true(read_history(data, kept, &after));
        g_assert_true(after.records == before.records && after.whole.bytes == before.whole.bytes);
    }
    return 0;
}
