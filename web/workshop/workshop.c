/* Decides who may ask, and which part answers. */
#include "workshop/workshop.h"

#include "base/error.h"
#include "base/json_text.h"
#include "judge.h"
#include "own_design.h"
#include "play.h"
#include "report/page.h"

#include <string.h>

extern const struct embedded_file workshop_page_files[];

struct workshop {
    GPtrArray *lessons;
    GBytes *page;
};

Workshop *workshop_create(const char *name, const char *text)
{
    Workshop *workshop = g_new(Workshop, 1);
    workshop->lessons = lessons_load();
    json_auto_t *lessons = json_array();
    for (guint i = 0; i < workshop->lessons->len; i++) {
        json_t *json = lesson_json(workshop->lessons->pdata[i]);
        json_object_set_new(json, "rules", judge_rules(workshop->lessons->pdata[i]));
        json_array_append_new(lessons, json);
    }
    json_t *file = text != NULL
                       ? json_pack("{so so}", "name", json_text(name), "text", json_text(text))
                       : json_null();
    json_auto_t *data =
        json_pack("{sO so so}", "lessons", lessons, "library", library_json(), "file", file);
    workshop->page =
        g_string_free_to_bytes(page_render("lifeguard workshop", workshop_page_files, data));
    return workshop;
}

void workshop_destroy(Workshop *workshop)
{
    g_ptr_array_unref(workshop->lessons);
    g_bytes_unref(workshop->page);
    g_free(workshop);
}

void workshop_reply_clear(WorkshopReply *reply)
{
    g_bytes_unref(reply->body);
}

WorkshopReply workshop_text_reply(int status, const char *text)
{
    return (WorkshopReply){status, "text/plain; charset=utf-8", g_bytes_new(text, strlen(text))};
}

/* Another site can reach loopback under a name of its own, which Host shows, or from a page of its
 * own, which Origin shows. Any port will do, so that a tunnel works. */
bool workshop_admits(const struct workshop_request *request)
{
    if (request->host == NULL ||
        !g_regex_match_simple("^(localhost|127\\.0\\.0\\.1|\\[::1\\])(:[0-9]+)?\\z", request->host,
                              G_REGEX_CASELESS | G_REGEX_RAW, 0)) {
        return false;
    }
    g_autofree char *own_origin = g_strconcat("http://", request->host, NULL);
    return request->origin == NULL || g_ascii_strcasecmp(request->origin, own_origin) == 0;
}

static const Lesson *find_lesson(const Workshop *workshop, const char *id)
{
    for (guint i = 0; i < workshop->lessons->len; i++) {
        const Lesson *lesson = workshop->lessons->pdata[i];
        if (g_strcmp0(lesson->id, id) == 0) {
            return lesson;
        }
    }
    return NULL;
}

/* With no lesson, the design is the user's own. */
static json_t *answer_check(const Lesson *lesson, const json_t *body, GError **error)
{
    const json_t *design = json_object_get(body, "design");
    if (!json_is_string(design)) {
        error_set(error, "'design' must be the text of a scenario");
        return NULL;
    }
    const char *text = json_string_value(design);
    size_t length = json_string_length(design);
    return lesson != NULL ? judge_design(lesson, text, length) : own_design_check(text, length);
}

static json_t *answer_play(const Lesson *lesson, const json_t *body, GError **error)
{
    return play_moves(lesson, json_object_get(body, "moves"), error);
}

static WorkshopReply answer_post(const Workshop *workshop, const struct workshop_request *request,
                                 json_t *(*answer)(const Lesson *, const json_t *, GError **))
{
    if (request->body_length > WORKSHOP_MAX_BODY_BYTES) {
        return workshop_text_reply(413, "the request is too large");
    }
    json_auto_t *body = json_loadb(request->body, request->body_length, 0, NULL);
    bool needs_lesson = strcmp(request->path, "/api/design") != 0;
    const char *id = needs_lesson ? json_string_value(json_object_get(body, "lesson")) : NULL;
    const Lesson *lesson = find_lesson(workshop, id);
    if (needs_lesson && lesson == NULL) {
        return workshop_text_reply(400,
                                   "the body must be a JSON object whose 'lesson' names a lesson");
    }
    g_autoptr(GError) error = NULL;
    json_auto_t *json = answer(lesson, body, &error);
    if (error != NULL) {
        return workshop_text_reply(400, error->message);
    }
    char *text = json_dumps(json, JSON_COMPACT);
    return (WorkshopReply){200, "application/json",
                           g_bytes_new_with_free_func(text, strlen(text), free, text)};
}

bool workshop_is_check(const struct workshop_request *request)
{
    const char *path = request->path;
    return request->is_post &&
           (strcmp(path, "/api/check") == 0 || strcmp(path, "/api/design") == 0);
}

WorkshopReply workshop_answer(const Workshop *workshop, const struct workshop_request *request)
{
    if (!workshop_admits(request)) {
        return workshop_text_reply(
            403, "the workshop answers only its own page, at localhost or 127.0.0.1");
    }
    if (!request->is_post && strcmp(request->path, "/") == 0) {
        return (WorkshopReply){200, "text/html; charset=utf-8", g_bytes_ref(workshop->page)};
    }
    if (request->is_post && strcmp(request->path, "/api/play") == 0) {
        return answer_post(workshop, request, answer_play);
    }
    if (workshop_is_check(request)) {
        return answer_post(workshop, request, answer_check);
    }
    return workshop_text_reply(404, "there is no such page; the workshop is at /");
}
