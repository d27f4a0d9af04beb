/* Any text as a saved schedule. */
#include "format/library.h"
#include "model/model.h"
#include "schedule_text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* It allows every kind of move. */
    static const char *const settings[] = {"pools.shared={threads: 1, max_threads: 2, queue: 0}",
                                           "stages.fetch.steps.0.chance=50%", NULL};
    static Scenario *scenario;
    if (scenario == NULL) {
        scenario = library_load("timed-wait", settings, NULL);
    }
    g_autofree char *text = g_strndup(size > 0 ? (const char *)data : "", size);
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) schedule = schedule_parse(scenario, text, "fuzz", &error);
    g_assert((schedule == NULL) == (error != NULL));
    if (schedule != NULL) {
        g_autoptr(GString) saved = schedule_format(scenario, schedule);
        g_autoptr(GArray) again = schedule_parse(scenario, saved->str, "saved", NULL);
        g_assert(again != NULL && again->len == schedule->len);
        g_assert(memcmp(again->data, schedule->data, again->len * sizeof(struct move)) == 0);
    }
    return 0;
}
