/* Says what one line of a text dump is. */
#include "text_line.h"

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
        return text_line_found(line, LINE_FRAME, start - strlen("at "));
    }
    return text_line_found(line, LINE_BARE_FRAME, start);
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
    bool lists_threads = span_starts(line->text, "\"threads\"") &&
                         span_starts(span_trim(span_after(line->text, ":")), "[");
    if (lists_threads || span_starts(line->text, "\"threadDump\"")) {
        struct span before = span_trim(span_between(whole.text, first));
        return (before.length == 0 || span_is(before, "{")) &&
               text_line_found(line, LINE_JSON, first);
    }
    return text_line_read_thread(line, first);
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
        {"- Locked", LINE_OWNS, AWAIT_NOTHING},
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
            struct span class_name = span_until(span_after(rest, "(a "), ')');
            line->detail = class_name.length > 0 ? class_name : span_until(line->text, '@');
            line->owner = span_number(span_after(span_after(rest, " owned by "), "\" t@"));
            return text_line_found(line, forms[i].kind, span_end(words) - strlen(forms[i].words));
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
        {"Locked ownable synchronizers:", LINE_OWNERS_HEADING},
        {"JNI global ref", LINE_END},
        {"-  locked ", LINE_LOCKED},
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
            return text_line_found(line, phrases[i].kind, at);
        }
    }
    return span_is(line->whole, "...") && text_line_found(line, LINE_MORE_FRAMES, line->whole.text);
}

struct text_line text_line_read(struct span whole)
{
    struct text_line line = {.kind = LINE_OTHER, .whole = whole, .prefix = whole};
    (void)(read_quoted(&line) || read_frame(&line) || read_lock(&line) || read_phrase(&line));
    return line;
}
