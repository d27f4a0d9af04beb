/* Asks the workshop what its page would ask. */
#include "student.h"

#include "pages.h"
#include "support/test.h"

#include <string.h>

int student_arrive(void **state)
{
    *state = workshop_create(NULL, NULL);
    return 0;
}

int student_leave(void **state)
{
    workshop_destroy(*state);
    return 0;
}

WorkshopReply student_post(const Workshop *workshop, const char *path, const char *body)
{
    const struct workshop_request request = {true, path, "localhost", NULL, body, strlen(body)};
    return workshop_answer(workshop, &request);
}

json_t *student_lessons(const Workshop *workshop)
{
    const struct workshop_request request = {.path = "/", .host = "localhost"};
    g_auto(WorkshopReply) reply = workshop_answer(workshop, &request);
    assert_int_equal(reply.status, 200);
    g_autofree char *page =
        g_strndup(g_bytes_get_data(reply.body, NULL), g_bytes_get_size(reply.body));
    json_auto_t *data = page_data(page);
    return json_incref(json_at(data, "lessons"));
}

static json_t *ask(const Workshop *workshop, const char *path, json_t *question)
{
    char *body = json_dumps(question, 0);
    g_auto(WorkshopReply) reply = student_post(workshop, path, body);
    free(body);
    json_decref(question);
    assert_int_equal(reply.status, 200);
    return json_loadb(g_bytes_get_data(reply.body, NULL), g_bytes_get_size(reply.body), 0, NULL);
}

json_t *student_play(const Workshop *workshop, const char *lesson, json_t *moves)
{
    return ask(workshop, "/api/play", json_pack("{ss sO}", "lesson", lesson, "moves", moves));
}

json_t *student_own_design(const Workshop *workshop, const char *design)
{
    return ask(workshop, "/api/design", json_pack("{ss}", "design", design));
}

json_t *student_check(const Workshop *workshop, const char *lesson, const char *design)
{
    return ask(workshop, "/api/check", json_pack("{ss ss}", "lesson", lesson, "design", design));
}
