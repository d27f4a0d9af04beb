/* Any text, sent as one's own design, gets a slip or a review, and each fixed text is a scenario.
 */
#include "format/scenario.h"
#include "workshop/workshop.h"

#include <jansson.h>
#include <stdint.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void assert_fixes_can_be_read(const json_t *fixed)
{
    for (size_t i = 0; i < json_array_size(fixed); i++) {
        const char *text = json_string_value(json_array_get(fixed, i));
        g_assert_nonnull(text);
        g_autoptr(GError) error = NULL;
        g_autoptr(Scenario) scenario = scenario_parse(text, strlen(text), "fixed", NULL, &error);
        g_assert_no_error(error);
        g_assert_nonnull(scenario);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static Workshop *workshop;
    if (workshop == NULL) {
        workshop = workshop_create(NULL, NULL);
    }
    g_autofree char *design = g_utf8_make_valid((const char *)data, (gssize)size);
    json_auto_t *question = json_pack("{ss}", "design", design);
    char *body = json_dumps(question, 0);
    const struct workshop_request request = {true, "/api/design", "localhost",
                                             NULL, body,          strlen(body)};
    g_auto(WorkshopReply) reply = workshop_answer(workshop, &request);
    free(body);

    g_assert_cmpint(reply.status, ==, 200);
    json_auto_t *findings =
        json_loadb(g_bytes_get_data(reply.body, NULL), g_bytes_get_size(reply.body), 0, NULL);
    g_assert_true((json_object_get(findings, "error") != NULL) !=
                  (json_object_get(findings, "playback") != NULL));
    assert_fixes_can_be_read(json_object_get(findings, "fixed"));
    return 0;
}
