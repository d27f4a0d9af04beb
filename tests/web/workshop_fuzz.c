/* Any body, posted to each of the workshop's routes, gets an answer or a refusal with a reason. */
#include "workshop/workshop.h"

#include <jansson.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void post(const Workshop *workshop, const char *path, const char *body, size_t length)
{
    struct workshop_request request = {true, path, "localhost", NULL, body, length};
    g_auto(WorkshopReply) reply = workshop_answer(workshop, &request);
    size_t reply_length = 0;
    const char *text = g_bytes_get_data(reply.body, &reply_length);
    if (reply.status == 200) {
        json_auto_t *json = json_loadb(text, reply_length, 0, NULL);
        g_assert_true(json_is_object(json));
    } else {
        g_assert_true((reply.status == 400 || reply.status == 413) && reply_length > 0);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static Workshop *workshop;
    if (workshop == NULL) {
        workshop = workshop_create(NULL, NULL);
    }
    post(workshop, "/api/play", (const char *)data, size);
    post(workshop, "/api/check", (const char *)data, size);

    g_autofree char *header = g_strndup((const char *)data, size);
    struct workshop_request request = {.path = header, .host = header, .origin = header};
    g_auto(WorkshopReply) reply = workshop_answer(workshop, &request);
    g_assert_cmpint(reply.status, ==, 403);
    return 0;
}
