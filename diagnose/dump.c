/* Builds a dump. Frames and objects are stored once, because most threads share most of them. */
#include "dump.h"

/* The JVM prints 1,024 by default. More are a log's own stack traces after a dump that was cut. */
#define MAX_FRAMES 8192

guint dump_hash_text(const void *text)
{
    uint64_t hash = 0;
    uint64_t word = 0;
    const char *end = strchr(text, '\0');
    const char *at = text;
    for (; (size_t)(end - at) >= sizeof word; at += sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = (hash ^ word ^ hash >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    }
    for (; at < end; at++) {
        hash = hash * 33 + (unsigned char)*at;
    }
    return (guint)(hash ^ hash >> 32);
}

struct dump *dump_create(enum dump_format format, const char *file, size_t line)
{
    struct dump *dump = g_new0(struct dump, 1);
    dump->format = format;
    dump->threads = g_ptr_array_new_with_free_func(g_free);
    dump->threads_by_key = g_hash_table_new(dump_hash_text, g_str_equal);
    dump->stacks = g_ptr_array_new();
    dump->frames = g_hash_table_new_full(dump_hash_text, g_str_equal, NULL, g_free);
    dump->holds = g_array_new(FALSE, FALSE, sizeof(struct hold));
    dump->interned = g_hash_table_new(dump_hash_text, g_str_equal);
    dump->strings = g_string_chunk_new(4096);
    dump->scratch = g_string_new(NULL);
    g_string_printf(dump->scratch, "%s:%zu", file, line);
    dump->source = g_string_chunk_insert(dump->strings, dump->scratch->str);
    return dump;
}

void dump_destroy(struct dump *dump)
{
    if (dump == NULL) {
        return;
    }
    g_clear_pointer(&dump->cycles, g_ptr_array_unref);
    g_ptr_array_unref(dump->threads);
    g_hash_table_unref(dump->threads_by_key);
    g_ptr_array_unref(dump->stacks);
    g_hash_table_unref(dump->frames);
    g_array_unref(dump->holds);
    g_hash_table_unref(dump->interned);
    g_string_chunk_free(dump->strings);
    g_string_free(dump->scratch, TRUE);
    g_free(dump);
}

static const char *terminated(struct dump *dump, struct span text)
{
    g_string_truncate(dump->scratch, 0);
    return g_string_append_len(dump->scratch, text.text, (gssize)text.length)->str;
}

const char *dump_intern(struct dump *dump, struct span text)
{
    dump->bytes += text.length;
    char *kept = g_hash_table_lookup(dump->interned, terminated(dump, text));
    if (kept == NULL) {
        kept = g_string_chunk_insert(dump->strings, dump->scratch->str);
        g_hash_table_add(dump->interned, kept);
    }
    return kept;
}

struct thread *dump_find_thread(struct dump *dump, struct span key)
{
    return g_hash_table_lookup(dump->threads_by_key, terminated(dump, key));
}

struct thread *dump_add_thread(struct dump *dump, struct span key, struct span name)
{
    struct thread *thread = g_new0(struct thread, 1);
    char *own_key = g_string_chunk_insert_len(dump->strings, key.text, (gssize)key.length);
    thread->key = own_key;
    thread->name = g_string_chunk_insert_len(dump->strings, name.text, (gssize)name.length);
    thread->cpu_ms = CPU_UNKNOWN;
    thread->first_frame = dump->stacks->len;
    g_ptr_array_add(dump->threads, thread);
    if (key.length > 0) {
        g_hash_table_insert(dump->threads_by_key, own_key, thread);
    }
    dump->bytes += sizeof *thread + key.length + name.length;
    return thread;
}

/* Drops "loader/module@version/". */
static struct span without_module(struct span text)
{
    const char *slash = memrchr(text.text, '/', text.length);
    return slash != NULL ? span_between(slash + 1, span_end(text)) : text;
}

static struct frame *intern_frame(struct dump *dump, struct span method, struct span place)
{
    terminated(dump, method);
    g_string_append_c(dump->scratch, '(');
    GString *text = g_string_append_len(dump->scratch, place.text, (gssize)place.length);
    struct frame *frame = g_hash_table_lookup(dump->frames, text->str);
    if (frame == NULL) {
        frame = g_malloc0(sizeof *frame + text->len + 1);
        memcpy(frame->text, text->str, text->len + 1);
        g_hash_table_insert(dump->frames, frame->text, frame);
        dump->bytes += sizeof *frame + text->len;
    }
    return frame;
}

void dump_add_frame(struct dump *dump, struct thread *thread, struct span printed)
{
    struct span method = span_until(printed, '(');
    struct span place = without_module(span_after(printed, "("));
    method = without_module(method);
    /* A hidden class, such as a lambda's, ends in "/0x1234". Only some formats show them. */
    bool is_hidden = method.length == 0 || g_ascii_isdigit(method.text[0]);
    if (is_hidden || thread->frame_count == MAX_FRAMES) {
        return;
    }
    g_ptr_array_add(dump->stacks, intern_frame(dump, method, place));
    dump->bytes += sizeof(struct frame *);
    thread->frame_count++;

    if (span_ends(method, ".<clinit>")) {
        method.length -= strlen(".<clinit>");
        dump_add_hold(dump, thread, method, false);
    }
}

void dump_add_hold(struct dump *dump, struct thread *thread, struct span object, bool is_monitor)
{
    struct hold hold = {thread, dump_intern(dump, object), is_monitor};
    g_array_append_val(dump->holds, hold);
    dump->bytes += sizeof hold;
}

void dump_set_state(struct dump *dump, struct thread *thread, struct span name)
{
    static const char *const names[] = {
        [THREAD_RUNNABLE] = "RUNNABLE",
        [THREAD_BLOCKED] = "BLOCKED",
        [THREAD_WAITING] = "WAITING",
        [THREAD_TIMED_WAITING] = "TIMED_WAITING",
    };
    for (enum thread_state state = THREAD_RUNNABLE; state <= THREAD_TIMED_WAITING; state++) {
        if (span_starts(name, names[state])) {
            thread->state = state;
            dump->has_states = true;
        }
    }
}

void dump_set_awaited(struct dump *dump, struct thread *thread, enum await_kind kind,
                      struct span object, struct span class_name)
{
    thread->await_kind = kind;
    thread->awaited = dump_intern(dump, object);
    thread->awaited_class = dump_intern(dump, class_name);
}

void dump_set_lock_name(struct dump *dump, struct thread *thread, struct span name)
{
    if (name.length > 0) {
        enum await_kind kind = thread->state == THREAD_BLOCKED ? AWAIT_MONITOR : AWAIT_PARKED;
        dump_set_awaited(dump, thread, kind, name, span_until(name, '@'));
    }
}

double dump_parse_time(struct span text)
{
    g_autofree char *copy = g_strndup(text.text, text.length);
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(copy, utc);
    if (time == NULL) {
        return 0;
    }
    return (double)g_date_time_to_unix(time) + g_date_time_get_microsecond(time) / 1e6;
}

bool dump_interval(const struct dump *from, const struct dump *to, double *interval_s)
{
    /* Uptime is finer, and no change of the clocks moves it. */
    if (from->uptime_s > 0 && to->uptime_s > 0) {
        *interval_s = to->uptime_s - from->uptime_s;
        return true;
    }
    if (from->taken_s > 0 && to->taken_s > 0) {
        *interval_s = to->taken_s - from->taken_s;
        return true;
    }
    return false;
}
