/* Says what one line of a text dump is. Each kind is known by its own marks and never by its
 * column, so a log's prefix or lost indentation changes nothing. */
#pragma once

#include "dump.h"

enum line_kind {
    LINE_OTHER,
    LINE_BANNER,         /* Full thread dump ... */
    LINE_THREAD,         /* "text" ... tid=detail */
    LINE_TO_FILE_THREAD, /* #number "text" detail */
    LINE_MXBEAN_THREAD,  /* "text" Id=number detail, or "text" - Thread t@number */
    LINE_STATE,          /* java.lang.Thread.State: text */
    LINE_CARRYING,
    LINE_MOUNTED, /* a virtual thread's stack follows its carrier's */
    LINE_FRAME,   /* at text */
    LINE_BARE_FRAME,
    LINE_AWAITS, /* - waiting ... <text> (a detail) */
    LINE_LOCKED, /* - locked <text> */
    LINE_OWNS,   /* - <text>, under "Locked ownable synchronizers" */
    LINE_OWNERS_HEADING,
    LINE_MORE_FRAMES, /* ... */
    LINE_END,         /* JNI global refs */
    LINE_JSON,        /* text starts at the "threadDump" or "threads" key */
};

struct text_line {
    enum line_kind kind;
    struct span whole;
    struct span prefix; /* what a log put before the JVM's words */
    struct span text;
    struct span detail;
    enum await_kind await_kind;
    uint64_t number;
    uint64_t native_id;
    uint64_t owner; /* of the awaited lock, or 0 */
    bool is_in_jvms_wait;
    double cpu_ms;
    double elapsed_s;
};

struct text_line text_line_read(struct span whole);

/* Where a thread's name starts, past a prefix's own quotes as in time="10:00". Or NULL. */
const char *text_line_opening_quote(struct span whole);

/* thread_line.c: fills in the line if it is the first of a thread, in any format. */
bool text_line_read_thread(struct text_line *line, const char *first_quote);

static inline bool text_line_found(struct text_line *line, enum line_kind kind, const char *start)
{
    line->kind = kind;
    line->prefix = span_between(line->whole.text, start);
    return true;
}

static inline bool text_line_starts_thread(const struct text_line *line)
{
    return line->kind >= LINE_THREAD && line->kind <= LINE_MXBEAN_THREAD;
}
