/* Reads a JSON dump one thread at a time. As a single tree, a million virtual threads would take
 * gigabytes, and a file with its end cut off would give nothing. */
#include "json_format.h"

#include "base/error.h"

#include <inttypes.h>
#include <jansson.h>

/* Of brackets, in "threadDump": { "threadContainers": [ { "threads": [ { ... */
enum depth {
    DEPTH_DUMP = 1,
    DEPTH_CONTAINERS,
    DEPTH_CONTAINER,
    DEPTH_THREADS,
    DEPTH_THREAD,
};

#define MAX_OBJECT_BYTES ((size_t)16 << 20)

static struct span field(const json_t *object, const char *key)
{
    return span_of(json_string_value(json_object_get(object, key)));
}

static void read_awaited(struct dump *dump, struct thread *thread, enum await_kind kind,
                         struct span object)
{
    if (object.length > 0) {
        dump_set_awaited(dump, thread, kind, object, span_until(object, '@'));
    }
}

static void read_locks(struct dump *dump, struct thread *thread, const json_t *object)
{
    read_awaited(dump, thread, AWAIT_PARKED,
                 field(json_object_get(object, "parkBlocker"), "object"));
    read_awaited(dump, thread, AWAIT_NOTIFY, field(object, "waitingOn"));
    read_awaited(dump, thread, AWAIT_MONITOR, field(object, "blockedOn"));
    const json_t *owned = json_object_get(object, "monitorsOwned");
    for (size_t i = 0; i < json_array_size(owned); i++) {
        const json_t *locks = json_object_get(json_array_get(owned, i), "locks");
        for (size_t j = 0; j < json_array_size(locks); j++) {
            const char *lock = json_string_value(json_array_get(locks, j));
            if (lock != NULL) {
                dump_add_hold(dump, thread, span_of(lock), true);
            }
        }
    }
}

static struct thread *add_thread(struct dump *dump, const json_t *id, struct span name)
{
    uint64_t number = json_is_string(id) ? g_ascii_strtoull(json_string_value(id), NULL, 10)
                                         : (uint64_t)json_integer_value(id);
    char key[24];
    snprintf(key, sizeof key, "%" PRIu64, number);
    struct thread *thread = dump_add_thread(dump, span_of(key), name);
    thread->number = number;
    return thread;
}

static void add_actuator_frame(struct dump *dump, struct thread *thread, const json_t *frame)
{
    json_int_t line = json_integer_value(json_object_get(frame, "lineNumber"));
    struct span file = field(frame, "fileName");
    g_autofree char *place = line > 0 ? g_strdup_printf("%s:%" JSON_INTEGER_FORMAT, file.text, line)
                                      : g_strdup(file.length > 0 ? file.text : "Unknown Source");
    g_autofree char *text = g_strdup_printf("%s.%s(%s)", field(frame, "className").text,
                                            field(frame, "methodName").text, place);
    dump_add_frame(dump, thread, span_of(text));
}

/* Spring Boot writes out the getters of java.lang.management.ThreadInfo. */
static void read_actuator_thread(struct json_parser *parser, const json_t *object)
{
    struct dump *dump = parser->dump;
    struct thread *thread =
        add_thread(dump, json_object_get(object, "threadId"), field(object, "threadName"));
    dump_set_state(dump, thread, field(object, "threadState"));
    dump_set_lock_name(dump, thread, field(object, "lockName"));
    json_int_t owner = json_integer_value(json_object_get(object, "lockOwnerId"));
    thread->owner = (uint64_t)MAX(owner, 0);
    dump->lists_owners = true;
    const json_t *stack = json_object_get(object, "stackTrace");
    for (size_t i = 0; i < json_array_size(stack); i++) {
        add_actuator_frame(dump, thread, json_array_get(stack, i));
    }
}

static void read_thread(struct json_parser *parser, const json_t *object)
{
    struct dump *dump = parser->dump;
    struct thread *thread = add_thread(dump, json_object_get(object, "tid"), field(object, "name"));
    thread->container = parser->container;
    dump_set_state(dump, thread, field(object, "state"));

    const json_t *stack = json_object_get(object, "stack");
    for (size_t i = 0; i < json_array_size(stack); i++) {
        dump_add_frame(dump, thread, span_of(json_string_value(json_array_get(stack, i))));
    }
    /* JDK 21 has no such field. Its virtual threads show by their frames, once started. */
    thread->is_virtual = json_is_true(json_object_get(object, "virtual")) ||
                         (thread->frame_count == 0 && thread->name[0] == '\0');
    read_locks(dump, thread, object);
}

static void read_heading(struct json_parser *parser, const json_t *object)
{
    if (parser->depth == DEPTH_CONTAINERS) {
        parser->dump->process_id = dump_intern(parser->dump, field(object, "processId"));
        parser->dump->taken_s = dump_parse_time(field(object, "time"));
    } else {
        struct span name = field(object, "container");
        bool is_root = name.length == 0 || span_is(name, "<root>");
        parser->container = is_root ? NULL : dump_intern(parser->dump, name);
    }
}

/* Parses the text collected so far, after closing it with `ending`. */
static bool read_object(struct json_parser *parser, const char *ending,
                        void (*read)(struct json_parser *, const json_t *), GError **error)
{
    GString *text = g_string_append(parser->object, ending);
    json_error_t problem;
    json_auto_t *object = json_loadb(text->str, text->len, JSON_ALLOW_NUL, &problem);
    if (object == NULL) {
        return error_set(error, "the JSON dump is damaged (%s); take it again", problem.text);
    }
    read(parser, object);
    return true;
}

/* Takes a bracket outside any string, which the collected text already ends with. */
static bool read_bracket(struct json_parser *parser, char bracket, GError **error)
{
    if (bracket == '}' || bracket == ']') {
        bool ends_thread = parser->depth == DEPTH_THREAD;
        bool is_actuator = parser->dump->format == FORMAT_MXBEAN;
        parser->dump->is_complete = parser->depth <= (is_actuator ? DEPTH_THREADS : DEPTH_DUMP);
        parser->depth--;
        return !ends_thread ||
               read_object(parser, "", is_actuator ? read_actuator_thread : read_thread, error);
    }
    parser->depth++;
    if (parser->depth > DEPTH_THREAD) {
        return true;
    }
    if (bracket == '{') {
        g_string_assign(parser->object, "{");
        return true;
    }
    return read_object(parser, "]}", read_heading, error);
}

static bool is_bracket(struct json_parser *parser, char character)
{
    if (parser->after_backslash) {
        parser->after_backslash = false;
    } else if (character == '"') {
        parser->in_string = !parser->in_string;
    } else if (parser->in_string) {
        parser->after_backslash = character == '\\';
    } else {
        return character == '{' || character == '}' || character == '[' || character == ']';
    }
    return false;
}

bool json_parser_read(struct json_parser *parser, struct span line, GError **error)
{
    const char *start = line.text;
    for (const char *at = start; at < span_end(line) && !parser->dump->is_complete; at++) {
        if (is_bracket(parser, *at)) {
            g_string_append_len(parser->object, start, at + 1 - start);
            start = at + 1;
            if (!read_bracket(parser, *at, error)) {
                return false;
            }
        }
    }
    g_string_append_len(parser->object, start, span_end(line) - start);
    if (parser->object->len > MAX_OBJECT_BYTES) {
        return error_set(error, "the JSON dump is damaged (a thread never ends); take it again");
    }
    return true;
}

void json_parser_start(struct json_parser *parser, struct dump *dump)
{
    *parser = (struct json_parser){.dump = dump, .object = g_string_new("{")};
    parser->depth = dump->format == FORMAT_MXBEAN ? DEPTH_CONTAINER : 0;
}

struct dump *json_parser_finish(struct json_parser *parser)
{
    g_string_free(g_steal_pointer(&parser->object), TRUE);
    return g_steal_pointer(&parser->dump);
}
