/* Splits a stream into lines, a block at a time. */
#include "lines.h"

#include "base/error.h"
#include "base/text_decoder.h"

#include <errno.h>
#include <jansson.h>

#define BLOCK_BYTES 65536
/* Generous, because a JSON dump may have been put on one line. */
#define MAX_LINE_MB 64

struct splitter {
    line_handler *handle;
    void *context;
    size_t number;
    GString *pending; /* text that no newline has ended yet */
};

/* The message of a record from Docker's json-file driver, journald or a log shipper. */
static json_t *wrapped_message(struct span line)
{
    static const char *const keys[] = {
        "\"log\":", "\"MESSAGE\":", "\"message\":", "\"textPayload\":"};
    if (!span_starts(line, "{\"") || span_starts(line, "{\"threadDump\"")) {
        return NULL;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        struct span value = span_trim(span_after(line, keys[i]));
        if (span_starts(value, "\"")) {
            return json_loadb(value.text, value.length, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK,
                              NULL);
        }
    }
    return NULL;
}

static bool emit(struct splitter *splitter, struct span line, GError **error)
{
    splitter->number++;
    if (span_starts(line, "\xEF\xBB\xBF")) {
        line = span_between(line.text + 3, span_end(line));
    }
    json_auto_t *message = wrapped_message(line);
    if (message == NULL) {
        return splitter->handle(splitter->context, span_trim(line), splitter->number, error);
    }
    for (struct span rest = span_of(json_string_value(message)); rest.length > 0;
         rest = span_after(rest, "\n")) {
        struct span inner = span_trim(span_until(rest, '\n'));
        if (!splitter->handle(splitter->context, inner, splitter->number, error)) {
            return false;
        }
    }
    return true;
}

/* The pending text has no newline before `searched`. */
static bool emit_whole_lines(struct splitter *splitter, size_t searched, GError **error)
{
    GString *pending = splitter->pending;
    const char *start = pending->str;
    const char *end = pending->str + pending->len;
    const char *newline = memchr(start + searched, '\n', pending->len - searched);
    for (; newline != NULL; newline = memchr(start, '\n', (size_t)(end - start))) {
        if (!emit(splitter, span_between(start, newline), error)) {
            return false;
        }
        start = newline + 1;
    }
    if (start != pending->str) {
        g_string_erase(pending, 0, start - pending->str);
    }
    if (pending->len > (size_t)MAX_LINE_MB << 20) {
        return error_set(error, "line %zu is longer than %d MB; is this a text file?",
                         splitter->number + 1, MAX_LINE_MB);
    }
    return true;
}

bool dump_lines_read(FILE *stream, line_handler *handle, void *context, GError **error)
{
    g_autoptr(GString) pending = g_string_new(NULL);
    g_autoptr(TextDecoder) decoder = text_decoder_create();
    g_autofree char *block = g_malloc(BLOCK_BYTES);
    struct splitter splitter = {handle, context, 0, pending};

    size_t length = 0;
    do {
        length = fread(block, 1, BLOCK_BYTES, stream);
        if (ferror(stream)) {
            return error_set(error, "%s", g_strerror(errno));
        }
        size_t searched = pending->len;
        text_decoder_feed(decoder, block, length, pending);
        if (!emit_whole_lines(&splitter, searched, error)) {
            return false;
        }
    } while (length > 0);
    return pending->len == 0 || emit(&splitter, (struct span){pending->str, pending->len}, error);
}
