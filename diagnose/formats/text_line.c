/* Says what one line of a text dump is. */
#include "text_line.h"

/* The JVM prints in the user's locale, so the point may be a comma. */
static double read_decimal(struct span text, double absent)
{
    char digits[32] = "";
    memcpy(digits, text.text, MIN(text.length, sizeof digits - 1));
    if (!g_ascii_isdigit(digits[0])) {
        return absent;
    }
    return g_ascii_strtod(g_strdelimit(digits, ",", '.'), NULL);
}

/* Decimal, or hexadecimal after "0x". */
static uint64_t read_number(struct span text)
{
    char digits[32] = "";
    memcpy(digits, text.text, MIN(text.length, sizeof digits - 1));
    return g_ascii_strtoull(digits, NULL, span_starts(text, "0x") ? 16 : 10);
}

static bool found(struct text_line *line, enum line_kind kind, const char *start)
{
    line->kind = kind;
    line->prefix = span_between(line->whole.text, start);
    return true;
}

static bool read_frame(struct text_line *line)
{
    struct span whole = line->whole;
    const char *open = span_ends(whole, ")") ? memrchr(whole.text, '(', whole.length) : NULL;
    if (open == NULL) {
        return false;
    }
    const char *space = memrchr(whole.text, ' ', (size_t)(open - whole.text));
    const char *start = space != NULL ? space + 1 : whole.text;
    if (memchr(start, '.', (size_t)(open - start)) == NULL) {
        return false;
    }
    line->text = span_between(start, span_end(whole));
    if (span_ends(span_between(whole.text, start), "at ")) {
        return found(line, LINE_FRAME, start - strlen("at "));
    }
    return found(line, LINE_BARE_FRAME, start);
}

/* Quotes in a name are not escaped, so it runs to the last one. Of a name with a newline in it,
 * only the end is on this line. */
static bool read_thread(struct text_line *line, const char *first_quote, const char *last_quote)
{
    struct span fields = span_between(last_quote + 1, span_end(line->whole));
    struct span ids = span_after(fields, " tid=");
    if (!span_starts(ids, "0x") || span_find(fields, "prio=") == NULL) {
        return false;
    }
    const char *start = first_quote < last_quote ? first_quote : line->whole.text;
    line->text = span_between(first_quote < last_quote ? start + 1 : start, last_quote);
    line->detail = span_until(ids, ' ');
    line->number = span_starts(fields, " #") ? read_number(span_after(fields, "#")) : 0;
    line->native_id = read_number(span_after(fields, " nid="));
    line->cpu_ms = read_decimal(span_after(fields, " cpu="), CPU_UNKNOWN);
    line->elapsed_s = read_decimal(span_after(fields, " elapsed="), 0);
    return found(line, LINE_THREAD, start);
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
    line->number = read_number(digits);
    line->text = span_between(first_quote + 1, is_closed ? last_quote : end);
    line->detail = span_trim(span_between(is_closed ? last_quote + 1 : end, end));
    return found(line, LINE_TO_FILE_THREAD, hash);
}

const char *text_line_opening_quote(struct span whole)
{
    const char *first = memchr(whole.text, '"', whole.length);
    if (first == NULL || first == whole.text || first[-1] != '=') {
        return first;
    }
    const char *spaced = span_find(span_between(first, span_end(whole)), " \"");
    return spaced != NULL ? spaced + 1 : first;
}

static bool read_quoted(struct text_line *line)
{
    struct span whole = line->whole;
    const char *first = text_line_opening_quote(whole);
    if (first == NULL) {
        return false;
    }
    line->text = span_between(first, span_end(whole));
    if (span_starts(line->text, "\"threadDump\"")) {
        struct span before = span_trim(span_between(whole.text, first));
        return (before.length == 0 || span_is(before, "{")) && found(line, LINE_JSON, first);
    }
    const char *last = memrchr(whole.text, '"', whole.length);
    return read_thread(line, first, last) || read_to_file_thread(line, first, last);
}

static bool read_lock(struct text_line *line)
{
    static const struct {
        const char *words;
        enum line_kind kind;
        enum await_kind await_kind;
    } forms[] = {
        {"- parking to wait for", LINE_AWAITS, AWAIT_PARKED},
        {"- locked", LINE_LOCKED, AWAIT_NOTHING},
        {"- waiting to lock", LINE_AWAITS, AWAIT_MONITOR},
        {"- waiting on", LINE_AWAITS, AWAIT_NOTIFY},
        /* JDK 11 says this of threads that nobody has notified. The state tells them apart. */
        {"- waiting to re-lock in wait()", LINE_AWAITS, AWAIT_NOTIFY},
        {"-", LINE_OWNS, AWAIT_NOTHING},
    };
    struct span whole = line->whole;
    const char *open = memrchr(whole.text, '<', whole.length);
    if (open == NULL) {
        return false;
    }
    struct span rest = span_between(open + 1, span_end(whole));
    line->text = span_until(rest, '>');
    /* Neither a cut address nor "<no object reference available>" names an object. */
    if (line->text.length == rest.length || span_find(line->text, " ") != NULL) {
        return false;
    }
    struct span words = span_trim(span_between(whole.text, open));
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        if (span_ends(words, forms[i].words)) {
            line->await_kind = forms[i].await_kind;
            line->detail = span_starts(line->text, "0x") ? span_until(span_after(rest, "(a "), ')')
                                                         : span_until(line->text, '@');
            return found(line, forms[i].kind, span_end(words) - strlen(forms[i].words));
        }
    }
    return false;
}

static bool read_phrase(struct text_line *line)
{
    static const struct {
        const char *words;
        enum line_kind kind;
    } phrases[] = {
        {"java.lang.Thread.State: ", LINE_STATE},
        {"Full thread dump ", LINE_BANNER},
        {"JNI global ref", LINE_END},
        {"Carrying virtual thread #", LINE_CARRYING},
        {"Mounted virtual thread ", LINE_MOUNTED},
        {"- waiting on the Class initialization monitor for ", LINE_AWAITS},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(phrases); i++) {
        const char *at = span_find(line->whole, phrases[i].words);
        if (at != NULL) {
            line->text = span_between(at + strlen(phrases[i].words), span_end(line->whole));
            line->detail = line->text;
            line->await_kind = AWAIT_CLASS;
            return found(line, phrases[i].kind, at);
        }
    }
    return false;
}

struct text_line text_line_read(struct span whole)
{
    struct text_line line = {.kind = LINE_OTHER, .whole = whole, .prefix = whole};
    (void)(read_quoted(&line) || read_frame(&line) || read_lock(&line) || read_phrase(&line));
    return line;
}
