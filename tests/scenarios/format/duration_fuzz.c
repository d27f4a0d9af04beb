/* Any text as a duration. */
#include "base/duration.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup(size > 0 ? (const char *)data : "", size);
    g_autoptr(GError) error = NULL;
    int64_t duration_ns = -1;
    if (!duration_parse(text, &duration_ns, &error)) {
        g_assert(error != NULL && duration_ns == -1);
        return 0;
    }
    /* What is printed reads back, to its three digits. */
    int64_t again_ns = -1;
    g_assert(duration_ns >= 0);
    g_assert(duration_parse(duration_format(duration_ns).text, &again_ns, NULL));
    g_assert(ABS(again_ns - duration_ns) <= duration_ns / 100);
    return 0;
}
