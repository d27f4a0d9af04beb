/* Builds one dump from lines. A lock given to the wrong thread could fake a deadlock, so lines
 * that cannot be placed for certain are dropped. */
#include "text_format.h"

#include <inttypes.h>
#include <stdio.h>

#define KEY_BYTES 64

/* The JVM reuses a dead thread's address, but not its number. */
static struct span thread_key(const struct text_line *line, char key[KEY_BYTES])
{
    int length = line->kind == LINE_THREAD ? (int)MIN(line->detail.length, 32) : 0;
    snprintf(key, KEY_BYTES, "%" PRIu64 "%.*s", line->number, length, line->detail.text);
    return span_of(key);
}

bool text_parser_is_foreign(const struct text_parser *parser, const struct text_line *line)
{
    struct dump *dump = parser->dump;
    enum dump_format format = line->kind == LINE_THREAD ? FORMAT_JSTACK : FORMAT_TO_FILE;
    char key[KEY_BYTES];
    return dump->is_complete || dump->format != format ||
           dump_find_thread(dump, thread_key(line, key)) != NULL;
}

static void start_thread(struct text_parser *parser, const struct text_line *line)
{
    char key[KEY_BYTES];
    struct thread *thread = dump_add_thread(parser->dump, thread_key(line, key), line->text);
    thread->number = line->number;
    parser->thread = thread;
    if (line->kind == LINE_THREAD) {
        thread->cpu_ms = line->cpu_ms;
        parser->dump->uptime_s = MAX(parser->dump->uptime_s, line->elapsed_s);
        uint64_t *first = &parser->dump->first_native_id;
        *first = *first == 0 ? line->native_id : MIN(*first, line->native_id);
    } else {
        thread->is_virtual = span_starts(line->detail, "virtual");
        struct span state = thread->is_virtual ? span_after(line->detail, " ") : line->detail;
        dump_set_state(parser->dump, thread, state);
    }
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
        }
        break;
    case LINE_LOCKED:
    case LINE_OWNS:
        dump_add_hold(dump, thread, line->text, line->kind == LINE_LOCKED);
        break;
    default:
        break;
    }
}

void text_parser_read(struct text_parser *parser, const struct text_line *line)
{
    struct dump *dump = parser->dump;
    if (line->kind == (dump->format == FORMAT_JSTACK ? LINE_THREAD : LINE_TO_FILE_THREAD)) {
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

/* Thread.dump_to_file writes no last line, so only a cut inside a stack shows. */
static bool ends_with_whole_stack(const struct dump *dump, const struct thread *last)
{
    if (last == NULL || last->frame_count == 0) {
        return true;
    }
    const char *outermost = thread_frame(dump, last, last->frame_count - 1)->text;
    return strstr(outermost, ".run(") != NULL ||
           g_str_has_prefix(outermost, "jdk.internal.vm.ThreadDumper.dumpThreads(");
}

struct dump *text_parser_finish(struct text_parser *parser)
{
    if (parser->dump->format == FORMAT_TO_FILE) {
        parser->dump->is_complete = ends_with_whole_stack(parser->dump, parser->thread);
    }
    jvm_report_clear(&parser->report);
    parser->thread = NULL;
    return g_steal_pointer(&parser->dump);
}
