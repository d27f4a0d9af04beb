/* Reads the lessons. */
#include "lesson.h"

#include "base/embedded.h"

#include <string.h>

#define MAX_LIMIT 1000

extern const struct embedded_file lesson_files[];

static void lesson_destroy(void *data)
{
    Lesson *lesson = data;
    g_free(lesson->id);
    yaml_node_destroy(lesson->document);
    scenario_destroy(lesson->start);
    g_free(lesson);
}

static bool read_forbidden(const YamlNode *list, struct limits *limits, GError **error)
{
    static const char *const ways[] = {"inline", "virtual", NULL};
    for (guint i = 0; list != NULL && i < list->items->len; i++) {
        int way = 0;
        if (!yaml_read_choice(yaml_item(list, i), ways, &way, error)) {
            return false;
        }
        *(way == 0 ? &limits->no_inline : &limits->no_virtual) = true;
    }
    return true;
}

static bool read_limit(const YamlNode *rules, const char *key, int32_t *limit, GError **error)
{
    return yaml_read_number(yaml_get(rules, key), 1, MAX_LIMIT, limit, error);
}

static bool read_limits(const YamlNode *rules, struct limits *limits, GError **error)
{
    static const char *const keys[] = {"threads", "core_threads", "pools", "permits", "at_once",
                                       "forbid",  "any_load",     "apart", NULL};
    if (rules == NULL || !yaml_expect_keys(rules, keys, error)) {
        return false;
    }
    limits->apart = yaml_get(rules, "apart");
    return yaml_require(rules, "threads", error) != NULL &&
           read_limit(rules, "threads", &limits->threads, error) &&
           read_limit(rules, "core_threads", &limits->core_threads, error) &&
           read_limit(rules, "pools", &limits->pools, error) &&
           read_limit(rules, "permits", &limits->permits, error) &&
           read_limit(rules, "at_once", &limits->at_once, error) &&
           yaml_read_flag(yaml_get(rules, "any_load"), &limits->any_load, error) &&
           read_forbidden(yaml_get(rules, "forbid"), limits, error);
}

static bool read_lesson(const struct embedded_file *file, Lesson *lesson, GError **error)
{
    /* "01-shared-pool.yaml": the number only orders them, so saved progress outlives a new order.
     */
    const char *name = strchr(file->name, '-') + 1;
    lesson->id = g_strndup(name, strcspn(name, "."));
    lesson->document = yaml_parse(file->bytes, file->length, file->name, error);
    const YamlNode *design =
        lesson->document != NULL ? yaml_require(lesson->document, "design", error) : NULL;
    const YamlNode *fix = design != NULL ? yaml_require(lesson->document, "fix", error) : NULL;
    if (fix == NULL) {
        return false;
    }
    lesson->start = scenario_parse(design->text, strlen(design->text), lesson->id, NULL, error);
    const YamlNode *play =
        lesson->start != NULL ? yaml_require(lesson->document, "play", error) : NULL;
    return play != NULL && yaml_read_flag(yaml_get(play, "steals"), &lesson->steals, error) &&
           read_limits(yaml_require(fix, "rules", error), &lesson->limits, error);
}

GPtrArray *lessons_load(void)
{
    GPtrArray *lessons = g_ptr_array_new_with_free_func(lesson_destroy);
    for (const struct embedded_file *file = lesson_files; file->name != NULL; file++) {
        g_autoptr(GError) error = NULL;
        Lesson *lesson = g_new0(Lesson, 1);
        if (!read_lesson(file, lesson, &error)) {
            g_error("a built-in lesson is broken: %s", error->message);
        }
        g_ptr_array_add(lessons, lesson);
    }
    return lessons;
}

static json_t *node_json(const YamlNode *node)
{
    if (node->kind == YAML_TEXT) {
        return json_string(node->text);
    }
    json_t *json = node->kind == YAML_LIST ? json_array() : json_object();
    for (guint i = 0; i < node->items->len; i++) {
        const YamlNode *item = yaml_item(node, i);
        if (node->kind == YAML_LIST) {
            json_array_append_new(json, node_json(item));
        } else {
            json_object_set_new(json, item->key->text, node_json(item));
        }
    }
    return json;
}

json_t *lesson_json(const Lesson *lesson)
{
    json_t *json = node_json(lesson->document);
    json_object_del(json_object_get(json, "fix"), "rules");
    json_object_set_new(json, "id", json_string(lesson->id));
    return json;
}
