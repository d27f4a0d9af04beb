/* Builds one dump from lines. A lock given to the wrong thread could fake a deadlock, so lines
 * that cannot be placed for certain are dropped. */
#include "text_format.h"

#define KEY_BYTES 64

/* A debugger may give every thread the id 0. */
static bool lacks_id(const struct text_line *line)
{
    return line->kind == LINE_THREAD && line->number == 0 && span_is(line->detail, "0x0");
}

/* The JVM reuses a dead thread's address, but not its number. */
static struct span thread_key(const struct text_line *line, char key[KEY_BYTES])
{
    if (lacks_id(line)) {
        return line->text;
    }
    char *start = key + KEY_BYTES;
    if (line->kind == LINE_THREAD) {
        size_t length = MIN(line->detail.length, 32);
        start = memcpy(start - length, line->detail.text, length);
    }
    /* Not snprintf, which took a twentieth of the time to read a log. */
    uint64_t number = line->number;
    do {
        *--start = (char)('0' + number % 10);
        number /= 10;
    } while (number > 0);
    return span_between(start, key + KEY_BYTES);
}

enum dump_format text_line_format(const struct text_line *line)
{
    return line->kind == LINE_THREAD          ? FORMAT_JSTACK
           : line->kind == LINE_MXBEAN_THREAD ? FORMAT_MXBEAN
                                              : FORMAT_TO_FILE;
}

/* Tools on ThreadMXBean copy jstack's banner, so only the first thread tells them from it. */
static bool takes_format(const struct dump *dump, enum dump_format format)
{
    return dump->format == format ||
           (dump->has_banner && dump->threads->len == 0 && format == FORMAT_MXBEAN);
}

bool text_parser_is_foreign(const struct text_parser *parser, const struct text_line *line)
{
    struct dump *dump = parser->dump;
    char key[KEY_BYTES];
    const struct thread *twin = dump_find_thread(dump, thread_key(line, key));
    /* Threads may share a name, so without ids only the first one's starts the list again. */
    bool is_repeated =
        twin != NULL &&
        (!lacks_id(line) || (twin == dump->threads->pdata[0] && twin != parser->thread));
    return dump->is_complete || !takes_format(dump, text_line_format(line)) || is_repeated;
}

static void read_mxbean_heading(struct dump *dump, struct thread *thread,
                                const struct text_line *line)
{
    dump_set_state(dump, thread, line->detail);
    dump_set_lock_name(dump, thread, span_until(span_after(line->detail, " on "), ' '));
    thread->owner = line->owner;
    dump->lists_owners = true;
}

static void start_thread(struct text_parser *parser, const struct text_line *line)
{
    struct dump *dump = parser->dump;
    char key[KEY_BYTES];
    struct thread *thread = dump_add_thread(dump, thread_key(line, key), line->text);
    thread->number = line->number;
    parser->thread = thread;
    dump->format = text_line_format(line);
    if (dump->format == FORMAT_JSTACK) {
        thread->cpu_ms = line->cpu_ms;
        thread->is_in_jvms_wait = line->is_in_jvms_wait;
        dump->uptime_s = MAX(dump->uptime_s, line->elapsed_s);
        uint64_t *first = &dump->first_native_id;
        *first = *first == 0 ? line->native_id : MIN(*first, line->native_id);
        dump->is_from_debugger |= lacks_id(line) || span_find(line->whole, " nid=NA") != NULL;
    } else if (dump->format == FORMAT_MXBEAN) {
        read_mxbean_heading(dump, thread, line);
    } else {
        thread->is_virtual = span_starts(line->detail, "virtual");
        struct span state = thread->is_virtual ? span_after(line->detail, " ") : line->detail;
        dump_set_state(dump, thread, state);
    }
}

/* VisualVM says "locked" of a ReentrantLock too. */
static bool holds_monitor(const struct text_line *line)
{
    return line->kind == LINE_LOCKED &&
           !(span_starts(line->detail, "java.util.concurrent.locks.") &&
             span_ends(line->detail, "Sync"));
}

static void read_stack_line(struct text_parser *parser, const struct text_line *line)
{
    struct dump *dump = parser->dump;
    struct thread *thread = parser->thread;
    switch (line->kind) {
    case LINE_STATE:
        /* A second state means that a log line tore the next thread's first line. */
        if (thread->state != THREAD_UNKNOWN || thread->frame_count > 0) {
            parser->thread = dump_add_thread(dump, span_of(""), span_of("?"));
        }
        dump_set_state(dump, parser->thread, line->text);
        break;
    case LINE_CARRYING:
        thread->is_carrier = true;
        break;
    case LINE_MOUNTED:
        thread->first_frame = dump->stacks->len;
        thread->frame_count = 0;
        break;
    case LINE_BARE_FRAME:
    case LINE_FRAME:
        if (line->kind == LINE_FRAME || dump->format == FORMAT_TO_FILE) {
            dump_add_frame(dump, thread, line->text);
        }
        break;
    case LINE_AWAITS:
        if (thread->awaited == NULL) {
            dump_set_awaited(dump, thread, line->await_kind, line->text, line->detail);
            thread->owner = line->owner;
        }
        break;
    case LINE_LOCKED:
    case LINE_OWNS:
        dump_add_hold(dump, thread, line->text, holds_monitor(line));
        break;
    case LINE_OWNERS_HEADING:
        dump->lists_owners = true;
        break;
    case LINE_MORE_FRAMES:
        thread->has_cut_stack = true;
        break;
    case LINE_OTHER:
    case LINE_BANNER:
    case LINE_THREAD:
    case LINE_TO_FILE_THREAD:
    case LINE_MXBEAN_THREAD:
    case LINE_END:
    case LINE_JSON:
        break;
    }
}

void text_parser_read(struct text_parser *parser, const struct text_line *line)
{
    struct dump *dump = parser->dump;
    if (text_line_starts_thread(line) && takes_format(dump, text_line_format(line))) {
        start_thread(parser, line);
    } else if (line->kind == LINE_END) {
        dump->is_complete = true;
        parser->thread = NULL;
    } else if (line->kind == LINE_OTHER) {
        jvm_report_read(&parser->report, dump, line->whole);
        /* The report repeats some stacks, which must not be added to the last thread's. */
        if (dump->has_jvm_report) {
            parser->thread = NULL;
        }
    } else if (parser->thread != NULL) {
        read_stack_line(parser, line);
    }
}

/* Only jstack writes a last line, so in the rest only a cut inside a stack shows. */
static bool ends_with_whole_stack(const struct dump *dump, const struct thread *last)
{
    if (last == NULL || last->frame_count == 0 || last->has_cut_stack) {
        return true;
    }
    const char *outermost = thread_frame(dump, last, last->frame_count - 1)->text;
    return strstr(outermost, ".run(") != NULL || strstr(outermost, ".main(") != NULL ||
           g_str_has_prefix(outermost, "jdk.internal.vm.ThreadDumper.dumpThreads(");
}

struct dump *text_parser_finish(struct text_parser *parser)
{
    if (parser->dump->format != FORMAT_JSTACK || parser->dump->is_from_debugger) {
        parser->dump->is_complete = ends_with_whole_stack(parser->dump, parser->thread);
    }
    jvm_report_clear(&parser->report);
    parser->thread = NULL;
    return g_steal_pointer(&parser->dump);
}
