/* Finds where dumps start and end among other lines. */
#include "diagnose/reader.h"

#include "analysis/history.h"
#include "base/error.h"
#include "formats/json_format.h"
#include "formats/lines.h"
#include "formats/text_format.h"

#define MAX_DUMP_MB 1024
#define TIME_LENGTH (sizeof "2024-01-31 23:59:59" - 1)

struct dump_reader {
    struct history *history;
};

/* A digest of the first words of a line. */
struct tag {
    unsigned words;
    unsigned hash;
};

/* A container, whose lines may be interleaved with others in one log. */
struct writer {
    struct tag tag;
    struct text_parser parser;
};

/* The reading of one stream. */
struct scan {
    struct history *history;
    const char *name;
    size_t dumps;
    const char *other_kind;               /* of dump that the stream seems to be, or NULL */
    struct writer writers[MAX_OPEN_JVMS]; /* with a dump open, the newest last */
    unsigned writer_count;
    struct json_parser json;
    char previous_end[TIME_LENGTH + 1]; /* of the line before */
};

static void deliver(struct scan *scan, struct dump *dump)
{
    if (dump->stacks->len == 0) {
        if (dump->has_banner) {
            dump_history_note_unreadable(scan->history);
        }
        dump_destroy(dump);
        return;
    }
    scan->dumps++;
    dump_history_add(scan->history, dump);
}

static void close_writer(struct scan *scan, struct writer *writer)
{
    deliver(scan, text_parser_finish(&writer->parser));
    scan->writer_count--;
    size_t later = (size_t)(scan->writers + scan->writer_count - writer);
    memmove(writer, writer + 1, later * sizeof *writer);
}

static void close_all(struct scan *scan)
{
    while (scan->writer_count > 0) {
        close_writer(scan, scan->writers);
    }
    if (scan->json.dump != NULL) {
        deliver(scan, json_parser_finish(&scan->json));
    }
}

/* Tells "web-1 | 12:00:01" from "web-2 | 12:00:01", but not from "web-1 | 12:00:02". */
static struct tag read_tag(struct span prefix, unsigned max_words)
{
    struct tag tag = {0};
    for (struct span rest = span_trim(prefix); rest.length > 0 && tag.words < max_words;
         tag.words++) {
        struct span word = span_until(rest, ' ');
        rest = span_trim(span_between(span_end(word), span_end(rest)));
        size_t first = word.text[0] == '[' && word.length > 1 ? 1 : 0;
        bool is_name = g_ascii_isalpha(word.text[first]) || word.text[0] == '\033';
        for (size_t i = 0; is_name && i < word.length; i++) {
            tag.hash = tag.hash * 31 + (unsigned char)word.text[i];
        }
    }
    return tag;
}

static struct writer *find_writer(struct scan *scan, struct span prefix)
{
    struct tag tag = {0};
    for (unsigned i = scan->writer_count; i > 0; i--) {
        struct writer *writer = &scan->writers[i - 1];
        tag = tag.words == writer->tag.words ? tag : read_tag(prefix, writer->tag.words);
        if (tag.hash == writer->tag.hash) {
            return writer;
        }
    }
    return NULL;
}

/* A prefix may differ on every line, so one that matches no writer goes to the newest. */
static struct writer *writer_of(struct scan *scan, const struct text_line *line)
{
    if (scan->writer_count == 0) {
        return NULL;
    }
    struct writer *writer = scan->writer_count > 1 ? find_writer(scan, line->prefix) : NULL;
    return writer != NULL ? writer : &scan->writers[scan->writer_count - 1];
}

static size_t open_bytes(const struct scan *scan)
{
    size_t bytes = 0;
    for (unsigned i = 0; i < scan->writer_count; i++) {
        bytes += scan->writers[i].parser.dump->bytes;
    }
    return bytes;
}

static struct writer *open_writer(struct scan *scan, enum dump_format format, struct span prefix,
                                  size_t number)
{
    struct writer *old = find_writer(scan, prefix);
    if (old != NULL || !dump_history_has_room(scan->writer_count, open_bytes(scan))) {
        close_writer(scan, old != NULL ? old : scan->writers);
    }
    struct writer *writer = &scan->writers[scan->writer_count++];
    *writer = (struct writer){read_tag(prefix, UINT_MAX),
                              {.dump = dump_create(format, scan->name, number)}};
    return writer;
}

/* Thread.dump_to_file opens with a line for the process id, and one for the time. */
static bool is_to_file_heading(const struct scan *scan, struct span line)
{
    if (line.length <= TIME_LENGTH || line.text[10] != 'T' || !span_ends(line, "Z")) {
        return false;
    }
    struct span previous = span_of(scan->previous_end);
    return previous.length > 0 && span_digits(previous).length == previous.length &&
           dump_parse_time(line) > 0;
}

/* Without its heading, a dump starts at a thread. `#1 "name"` may as well be a log's own words. */
static bool starts_headless_dump(const struct text_line *line, const struct writer *writer)
{
    if (!text_line_starts_thread(line) ||
        (writer != NULL && !text_parser_is_foreign(&writer->parser, line))) {
        return false;
    }
    return line->kind != LINE_TO_FILE_THREAD || line->prefix.length == 0 ||
           span_is(line->text, "main") || span_is(line->text, "Reference Handler");
}

/* Returns the dump that the line went to, if any. */
static struct dump *read_text_line(struct scan *scan, const struct text_line *line, size_t number)
{
    struct writer *writer = writer_of(scan, line);
    if (line->kind == LINE_BANNER) {
        writer = open_writer(scan, FORMAT_JSTACK, line->prefix, number);
        writer->parser.dump->has_banner = true;
        writer->parser.dump->taken_s = dump_parse_time(span_of(scan->previous_end));
    } else if (is_to_file_heading(scan, line->whole)) {
        struct dump *dump = open_writer(scan, FORMAT_TO_FILE, span_of(""), number - 1)->parser.dump;
        dump->process_id = dump_intern(dump, span_of(scan->previous_end));
        dump->taken_s = dump_parse_time(line->whole);
        return dump;
    } else if (starts_headless_dump(line, writer)) {
        writer = open_writer(scan, text_line_format(line), line->prefix, number);
    }
    if (writer == NULL) {
        return NULL;
    }
    text_parser_read(&writer->parser, line);
    return writer->parser.dump;
}

static bool check_size(const struct dump *dump, GError **error)
{
    if (dump != NULL && dump->bytes > (size_t)MAX_DUMP_MB << 20) {
        return error_set(error, "one dump needs more than %d MB of memory, which is the limit",
                         MAX_DUMP_MB);
    }
    return true;
}

static bool read_json_line(struct scan *scan, struct span line, size_t number, GError **error)
{
    if (!json_parser_read(&scan->json, line, error) || !check_size(scan->json.dump, error)) {
        g_prefix_error(error, "line %zu: ", number);
        return false;
    }
    if (scan->json.dump->is_complete) {
        close_all(scan);
    }
    return true;
}

static const char *name_other_kind(struct span line)
{
    if (span_starts(line, "goroutine ")) {
        return "a Go program's goroutines";
    }
    if (span_starts(line, "Thread ") && span_find(line, "LWP ") != NULL) {
        return "native stacks from gdb";
    }
    bool is_python = span_find(line, "(most recent call ") != NULL || span_starts(line, "Python v");
    return is_python ? "a Python program's stacks" : NULL;
}

static bool read_line(void *context, struct span whole, size_t number, GError **error)
{
    struct scan *scan = context;
    if (scan->json.dump != NULL) {
        return read_json_line(scan, whole, number, error);
    }
    if (whole.length == 0) {
        return true;
    }
    struct text_line line = text_line_read(whole);
    if (line.kind == LINE_JSON) {
        close_all(scan);
        enum dump_format format =
            span_starts(line.text, "\"threads\"") ? FORMAT_MXBEAN : FORMAT_TO_FILE;
        json_parser_start(&scan->json, dump_create(format, scan->name, number));
        return read_json_line(scan, line.text, number, error);
    }
    const struct dump *dump = read_text_line(scan, &line, number);
    if (dump == NULL && scan->dumps == 0 && scan->other_kind == NULL) {
        scan->other_kind = name_other_kind(whole);
    }

    size_t kept = MIN(whole.length, TIME_LENGTH);
    memcpy(scan->previous_end, span_end(whole) - kept, kept);
    scan->previous_end[kept] = '\0';
    return check_size(dump, error);
}

bool dump_reader_read(DumpReader *reader, FILE *stream, const char *name, GError **error)
{
    struct scan scan = {.history = reader->history, .name = name};
    bool is_read = dump_lines_read(stream, read_line, &scan, error);
    close_all(&scan);
    if (!is_read) {
        g_prefix_error(error, "%s: ", name);
        return false;
    }
    if (scan.dumps == 0 && scan.other_kind != NULL) {
        return error_set(error, "%s: this holds %s, and only JVM thread dumps can be diagnosed",
                         name, scan.other_kind);
    }
    if (scan.dumps == 0) {
        return error_set(error,
                         "%s: no JVM thread dump found; take one in any of these ways:\n"
                         "  jcmd PID Thread.print -l > dump.txt\n"
                         "  jcmd PID Thread.dump_to_file -format=json dump.json   (JDK 21 on)\n"
                         "  kill -3 PID   (the JVM prints it to its own standard output)\n"
                         "'jcmd -l' lists the PIDs.",
                         name);
    }
    return true;
}

DumpReader *dump_reader_create(void)
{
    DumpReader *reader = g_new0(DumpReader, 1);
    reader->history = dump_history_create();
    return reader;
}

void dump_reader_destroy(DumpReader *reader)
{
    dump_history_destroy(reader->history);
    g_free(reader);
}

DumpFindings *dump_reader_finish(DumpReader *reader)
{
    return dump_history_finish(reader->history);
}

struct dump *dump_read_text(char *text, size_t length)
{
    g_autoptr(DumpReader) reader = dump_reader_create();
    FILE *stream = fmemopen(text, length, "r");
    if (stream == NULL) {
        return NULL;
    }
    dump_reader_read(reader, stream, "the JVM", NULL);
    fclose(stream);
    return dump_history_take_latest(reader->history);
}
