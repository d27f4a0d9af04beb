/* Runs of bytes inside a line, so that reading a log copies nothing. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct span {
    const char *text; /* not terminated */
    size_t length;
};

/* NULL gives an empty span. */
static inline struct span span_of(const char *text)
{
    return text != NULL ? (struct span){text, strlen(text)} : (struct span){"", 0};
}

static inline struct span span_between(const char *start, const char *end)
{
    return (struct span){start, (size_t)(end - start)};
}

static inline const char *span_end(struct span span)
{
    return span.text + span.length;
}

/* memmem builds a table for each call, which costs more than searching a line. */
static inline const char *span_find(struct span span, const char *part)
{
    size_t length = strlen(part);
    size_t anchor = part[0] == ' ' && length > 1; /* a byte that is rare enough to skip to */
    for (size_t start = 0; start + length <= span.length; start++) {
        const char *at =
            memchr(span.text + start + anchor, part[anchor], span.length - length - start + 1);
        if (at == NULL || memcmp(at - anchor, part, length) == 0) {
            return at != NULL ? at - anchor : NULL;
        }
        start = (size_t)(at - anchor - span.text);
    }
    return NULL;
}

static inline bool span_starts(struct span span, const char *part)
{
    return span.length >= strlen(part) && memcmp(span.text, part, strlen(part)) == 0;
}

static inline bool span_ends(struct span span, const char *part)
{
    size_t length = strlen(part);
    return span.length >= length && memcmp(span_end(span) - length, part, length) == 0;
}

static inline bool span_is(struct span span, const char *text)
{
    return span.length == strlen(text) && span_starts(span, text);
}

/* What follows the first `part`, or nothing. */
static inline struct span span_after(struct span span, const char *part)
{
    const char *at = span_find(span, part);
    return span_between(at != NULL ? at + strlen(part) : span_end(span), span_end(span));
}

/* What precedes the first `stop`, or everything. */
static inline struct span span_until(struct span span, char stop)
{
    const char *at = memchr(span.text, stop, span.length);
    return at != NULL ? span_between(span.text, at) : span;
}

static inline struct span span_digits(struct span span)
{
    size_t length = 0;
    while (length < span.length && g_ascii_isdigit(span.text[length])) {
        length++;
    }
    return (struct span){span.text, length};
}

static inline struct span span_trim(struct span span)
{
    while (span.length > 0 && g_ascii_isspace(span.text[span.length - 1])) {
        span.length--;
    }
    while (span.length > 0 && g_ascii_isspace(span.text[0])) {
        span.text++;
        span.length--;
    }
    return span;
}

/* Decimal, or hexadecimal after "0x". */
static inline uint64_t span_number(struct span text)
{
    char digits[32] = "";
    memcpy(digits, text.text, MIN(text.length, sizeof digits - 1));
    return g_ascii_strtoull(digits, NULL, span_starts(text, "0x") ? 16 : 10);
}
