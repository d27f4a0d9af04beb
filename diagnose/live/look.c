/* Reads the agent's answer. docs/jvm-agent.md gives its lines. */
#include "look.h"

#include <string.h>

struct class
{
    const char *name;
    enum object_kind kind;
    const char *body;
};

struct parser {
    Look *look;
    GHashTable *classes;
    GHashTable *frames;
    GHashTable *threads;
    struct object *object;      /* that fields go to */
    struct look_thread *thread; /* that frames go to */
};

static void *key(int64_t id)
{
    return GSIZE_TO_POINTER(id);
}

static int64_t take_number(char **rest)
{
    return g_ascii_strtoll(*rest, rest, 10);
}

static const char *take_word(Look *look, char **rest)
{
    char *word = *rest + (**rest == ' ');
    *rest = word + strcspn(word, " ");
    if (**rest == ' ') {
        *(*rest)++ = '\0';
    }
    return g_string_chunk_insert_const(look->strings, word);
}

/* The JVM's strings are not quite UTF-8. */
static const char *take_text(Look *look, const char *rest)
{
    g_autofree char *valid = g_utf8_make_valid(rest, -1);
    return g_string_chunk_insert_const(look->strings, valid);
}

static void read_class(struct parser *parser, char *rest)
{
    int64_t number = take_number(&rest);
    uint64_t rule = (uint64_t)take_number(&rest);
    struct class *class = g_new(struct class, 1);
    *class = (struct class){take_text(parser->look, g_strchug(rest)),
                            rule < live_rule_count ? live_rules[rule].kind : OBJECT_PLAIN, NULL};
    g_hash_table_insert(parser->classes, key(number), class);
}

static void read_body(struct parser *parser, char *rest)
{
    struct class *class = g_hash_table_lookup(parser->classes, key(take_number(&rest)));
    if (class != NULL) {
        class->body = take_text(parser->look, g_strdelimit(g_strchug(rest), "/", '.'));
    }
}

static void read_object(struct parser *parser, char *rest)
{
    int64_t id = take_number(&rest);
    const struct class *class = g_hash_table_lookup(parser->classes, key(take_number(&rest)));
    parser->object = NULL;
    if (class != NULL && look_object(parser->look, id) == NULL) {
        parser->object = g_new(struct object, 1);
        *parser->object = (struct object){
            .id = id, .kind = class->kind, .class_name = class->name, .body = class->body};
        g_ptr_array_add(parser->look->objects, parser->object);
        g_hash_table_insert(parser->look->by_id, key(id), parser->object);
    }
}

static void read_field(struct parser *parser, enum field_kind kind, char *rest)
{
    if (parser->object == NULL) {
        return;
    }
    struct field field = {.kind = kind, .name = take_word(parser->look, &rest)};
    if (kind == FIELD_TEXT) {
        field.text = take_text(parser->look, rest);
    } else {
        field.number = take_number(&rest);
    }
    g_array_append_val(parser->look->fields, field);
    parser->object->field_count++;
}

static void read_thread(struct parser *parser, char *rest)
{
    int64_t id = take_number(&rest);
    if (g_hash_table_contains(parser->threads, key(id))) {
        return;
    }
    struct look_thread *thread = g_new0(struct look_thread, 1);
    thread->id = id;
    thread->state = (int)take_number(&rest);
    thread->cpu_before_ns = take_number(&rest);
    thread->cpu_after_ns = -1;
    g_hash_table_insert(parser->threads, key(id), thread);
}

static void clear_local(void *local)
{
    g_ref_string_release(((struct local *)local)->frame);
}

static void read_about_thread(struct parser *parser, char letter, char *rest)
{
    struct look_thread *thread = g_hash_table_lookup(parser->threads, key(take_number(&rest)));
    parser->thread = letter == 'K' ? thread : NULL;
    int64_t first = take_number(&rest);
    int64_t second = take_number(&rest);
    char *frame = g_hash_table_lookup(parser->frames, key(second));
    if (thread == NULL) {
        return;
    }
    if (letter == 'U') {
        thread->cpu_after_ns = second;
    } else if (letter == 'K' && thread->frames == NULL) {
        thread->state = (int)first;
        thread->frames = g_ptr_array_new_with_free_func((GDestroyNotify)g_ref_string_release);
    } else if (letter == 'L' && frame != NULL) {
        if (thread->locals == NULL) {
            thread->locals = g_array_new(FALSE, FALSE, sizeof(struct local));
            g_array_set_clear_func(thread->locals, clear_local);
        }
        struct local local = {first, g_ref_string_acquire(frame)};
        g_array_append_val(thread->locals, local);
    }
}

static void read_frame(struct parser *parser, char letter, char *rest)
{
    void *number = key(take_number(&rest));
    char *frame = g_hash_table_lookup(parser->frames, number);
    if (letter == 'M') {
        g_hash_table_insert(parser->frames, number,
                            g_ref_string_new(take_text(parser->look, g_strchug(rest))));
    } else if (letter == 'P' && parser->thread != NULL && frame != NULL) {
        parser->thread->poll = (enum poll_kind)take_word(parser->look, &rest)[0];
        parser->thread->poll_frame = take_text(parser->look, frame);
    } else if (parser->thread != NULL && frame != NULL && strstr(frame, "$$Lambda") == NULL) {
        /* The class that the JVM makes for a lambda has no source to point to. */
        g_ptr_array_add(parser->thread->frames, g_ref_string_acquire(frame));
    }
}

static void read_line(struct parser *parser, char *line)
{
    char *rest = line + 1;
    switch (line[0]) {
    case 'C':
        read_class(parser, rest);
        break;
    case 'B':
        read_body(parser, rest);
        break;
    case 'O':
        read_object(parser, rest);
        break;
    case 'N':
        read_field(parser, FIELD_NUMBER, rest);
        break;
    case 'S':
        read_field(parser, FIELD_TEXT, rest);
        break;
    case 'R':
        read_field(parser, FIELD_REFERENCE, rest);
        break;
    case 'W':
        read_field(parser, FIELD_CAPTURED, rest);
        break;
    case 'T':
        read_thread(parser, rest);
        break;
    case 'U':
    case 'K':
    case 'L':
        read_about_thread(parser, line[0], rest);
        break;
    case 'M':
    case 'F':
    case 'P':
        read_frame(parser, line[0], rest);
        break;
    case 'A':
    case 'I':
        if (parser->thread != NULL) {
            parser->thread->keeps_alive |= line[0] == 'A';
            parser->thread->is_in_loop |= line[0] == 'I';
        }
        break;
    case '.':
        parser->look->jvm_now_ns = take_number(&rest);
        parser->look->is_partial = take_number(&rest) != 0;
        break;
    default:
        break;
    }
}

static void thread_free(void *data)
{
    struct look_thread *thread = data;
    g_clear_pointer(&thread->frames, g_ptr_array_unref);
    g_clear_pointer(&thread->locals, g_array_unref);
    g_free(thread);
}

/* Turns ids into pointers, now that nothing moves. Threads come in the order of their objects. */
static void link_objects(Look *look, GHashTable *threads)
{
    for (unsigned i = 0; i < look->fields->len; i++) {
        struct field *field = &g_array_index(look->fields, struct field, i);
        field->object = field->kind >= FIELD_REFERENCE ? look_object(look, field->number) : NULL;
    }
    size_t first = 0;
    for (unsigned i = 0; i < look->objects->len; i++) {
        struct object *object = look->objects->pdata[i];
        object->fields =
            object->field_count > 0 ? &g_array_index(look->fields, struct field, first) : NULL;
        first += object->field_count;
        struct look_thread *thread = g_hash_table_lookup(threads, key(object->id));
        if (thread != NULL && (thread->state & STATE_ALIVE) != 0) {
            g_hash_table_steal(threads, key(object->id));
            const char *name = object_text(object, "name");
            thread->name = name != NULL ? name : "";
            thread->object = object;
            thread->still_since_ns = thread->polls_since_ns = look->taken_ns;
            object->thread = thread;
            g_ptr_array_add(look->threads, thread);
        }
    }
}

Look *look_parse(char *text)
{
    Look *look = g_new(Look, 1);
    *look = (Look){
        .threads = g_ptr_array_new_with_free_func(thread_free),
        .objects = g_ptr_array_new_with_free_func(g_free),
        .by_id = g_hash_table_new(NULL, NULL),
        .fields = g_array_new(FALSE, FALSE, sizeof(struct field)),
        .strings = g_string_chunk_new(4096),
        .taken_ns = g_get_monotonic_time() * 1000,
    };
    g_autoptr(GHashTable) classes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) frames =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ref_string_release);
    g_autoptr(GHashTable) threads = g_hash_table_new_full(NULL, NULL, NULL, thread_free);
    struct parser parser = {look, classes, frames, threads, NULL, NULL};
    char *rest = NULL;
    for (char *line = strtok_r(text, "\n", &rest); line != NULL;
         line = strtok_r(NULL, "\n", &rest)) {
        read_line(&parser, line);
    }
    link_objects(look, threads);
    return look;
}

void look_free(Look *look)
{
    if (look != NULL) {
        g_ptr_array_unref(look->threads);
        g_ptr_array_unref(look->objects);
        g_hash_table_unref(look->by_id);
        g_array_unref(look->fields);
        g_string_chunk_free(look->strings);
        g_free(look);
    }
}

void look_follow(Look *look, const Look *earlier)
{
    for (unsigned i = 0; i < look->threads->len; i++) {
        struct look_thread *now = look->threads->pdata[i];
        const struct look_thread *before = look_thread(earlier, now->id);
        now->is_still = before != NULL && before->cpu_before_ns > 0 &&
                        before->cpu_before_ns == now->cpu_after_ns;
        /* The JVM wakes one waiter of a monitor now and then, but it stays where it is. */
        bool stays_blocked = before != NULL && (before->state & now->state & STATE_BLOCKED) != 0;
        if (!now->is_still && !stays_blocked) {
            continue;
        }
        now->still_since_ns = before->still_since_ns;
        now->is_abandoned = before->is_abandoned;
        if (now->frames == NULL && before->frames != NULL) {
            now->frames = g_ptr_array_ref(before->frames);
            now->is_in_loop = before->is_in_loop;
            now->keeps_alive = before->keeps_alive;
        }
        if (now->locals == NULL && before->locals != NULL) {
            now->locals = g_array_ref(before->locals);
        }
    }
}

struct object *look_object(const Look *look, int64_t id)
{
    return g_hash_table_lookup(look->by_id, key(id));
}

struct look_thread *look_thread(const Look *look, int64_t id)
{
    const struct object *object = look_object(look, id);
    return object != NULL ? object->thread : NULL;
}
