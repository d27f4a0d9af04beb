/* Reads a reply's status line and headers, as forgivingly as a browser. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum head_state {
    HEAD_PARTIAL,
    HEAD_COMPLETE, /* the final headers have ended; those of a 1xx reply do not count */
    HEAD_NOT_HTTP,
    HEAD_TOO_LONG,
};

/* Starts as all zeros. */
struct reply_head {
    enum head_state state;
    int status;
    char *location;
    int retry_after_s;
    int64_t content_length; /* 0 if it is not given */
    bool is_in_location;    /* a folded line would continue it */
    size_t bytes;
    GString *line;
};

/* Takes the next bytes of the reply, cut anywhere. Those after the head are ignored. */
void reply_head_feed(struct reply_head *head, const char *bytes, size_t length);

void reply_head_clear(struct reply_head *head);
