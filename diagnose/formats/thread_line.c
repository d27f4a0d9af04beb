/* Reads the first line of a thread, which is where the formats differ most. */
#include "text_line.h"

/* The JVM prints in the user's locale, so the point may be a comma. */
static double read_decimal(struct span text, double absent)
{
    struct span whole = span_digits(text);
    if (whole.length == 0) {
        return absent;
    }
    struct span rest = span_between(span_end(whole), span_end(text));
    bool has_point = span_starts(rest, ".") || span_starts(rest, ",");
    struct span fraction = span_digits(span_between(rest.text + has_point, span_end(rest)));
    double value = 0;
    for (size_t i = fraction.length; i > 0; i--) {
        value = (value + g_ascii_digit_value(fraction.text[i - 1])) / 10;
    }
    return (double)span_number(whole) + value;
}

/* Quotes in a name are not escaped, so it runs to the last one. Of a name with a newline in it,
 * only the end is on this line. */
static bool read_thread(struct text_line *line, const char *first_quote, const char *last_quote)
{
    struct span fields = span_between(last_quote + 1, span_end(line->whole));
    struct span ids = span_after(fields, " tid=");
    if (ids.length == 0 || !g_ascii_isxdigit(ids.text[0]) || span_find(fields, "prio=") == NULL) {
        return false;
    }
    const char *start = first_quote < last_quote ? first_quote : line->whole.text;
    line->text = span_between(first_quote < last_quote ? start + 1 : start, last_quote);
    line->detail = span_until(ids, ' ');
    line->number = span_starts(fields, " #") ? span_number(span_after(fields, "#")) : 0;
    line->native_id = span_number(span_after(fields, " nid="));
    line->is_in_jvms_wait = span_find(ids, " in Object.wait()") != NULL;
    line->cpu_ms = read_decimal(span_after(fields, " cpu="), CPU_UNKNOWN);
    line->elapsed_s = read_decimal(span_after(fields, " elapsed="), 0);
    return text_line_found(line, LINE_THREAD, start);
}

static bool read_to_file_thread(struct text_line *line, const char *first_quote,
                                const char *last_quote)
{
    struct span before = span_between(line->whole.text, first_quote);
    const char *hash = memrchr(before.text, '#', before.length);
    if (hash == NULL) {
        return false;
    }
    struct span digits = span_digits(span_between(hash + 1, first_quote));
    if (digits.length == 0 || span_end(digits) + 1 != first_quote) {
        return false;
    }
    const char *end = span_end(line->whole);
    bool is_closed = first_quote < last_quote;
    line->number = span_number(digits);
    line->text = span_between(first_quote + 1, is_closed ? last_quote : end);
    line->detail = span_trim(span_between(is_closed ? last_quote + 1 : end, end));
    return text_line_found(line, LINE_TO_FILE_THREAD, hash);
}

/* The name of a lock's holder may follow, so the thread's own ends before the first id. */
static bool read_mxbean_thread(struct text_line *line, const char *first_quote, const char *mark)
{
    struct span rest = span_between(first_quote + 1, span_end(line->whole));
    const char *at = span_find(rest, mark);
    const char *close = at != NULL ? memrchr(rest.text, '"', (size_t)(at - rest.text)) : NULL;
    struct span digits = span_digits(span_after(rest, mark));
    if (close == NULL || digits.length == 0 ||
        span_ends(span_between(line->whole.text, first_quote), "owned by ")) {
        return false;
    }
    line->text = span_between(rest.text, close);
    line->number = span_number(digits);
    line->detail = span_trim(span_between(span_end(digits), span_end(rest)));
    if (span_starts(line->detail, "Group=")) {
        line->detail = span_after(line->detail, " ");
    }
    line->owner = span_number(span_after(span_after(line->detail, " owned by "), "\" Id="));
    /* A log's own words may have a quoted name and an id, but no state after them. */
    bool has_state = span_starts(line->detail, "RUNNABLE") ||
                     span_starts(line->detail, "BLOCKED") || span_starts(line->detail, "WAITING") ||
                     span_starts(line->detail, "TIMED_WAITING");
    return (has_state || span_ends(span_of(mark), "@")) &&
           text_line_found(line, LINE_MXBEAN_THREAD, first_quote);
}

bool text_line_read_thread(struct text_line *line, const char *first_quote)
{
    const char *last_quote = memrchr(line->whole.text, '"', line->whole.length);
    return read_thread(line, first_quote, last_quote) ||
           read_to_file_thread(line, first_quote, last_quote) ||
           read_mxbean_thread(line, first_quote, " Id=") ||
           read_mxbean_thread(line, first_quote, " - Thread t@");
}
