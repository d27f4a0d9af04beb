/* Building messages in a fixed buffer, since a report must not need memory. */
#pragma once

#include "lifeguard/deadlock.h"
#include "system/internal.h"

struct text {
    char *buffer;
    size_t bytes;
    size_t length; /* what it needs, which may be more than fits */
};

INTERNAL struct text text_over(char *buffer, size_t bytes);

/* Control characters in what the format produces become '?'. */
INTERNAL void text_add(struct text *text, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The same, wrapped at spaces to 80 columns and ended by a newline. An indented paragraph's later
 * lines are indented further. */
INTERNAL void text_add_paragraph(struct text *text, size_t indent, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* "handle #3", or words for a thread that runs no task. The result is a value to print. */
struct task_name {
    char text[LG_NAME_BYTES + 16];
};
INTERNAL struct task_name task_name(const lg_task_info *task);

/* Each fills LG_NAME_BYTES. A name keeps its start, and a path its end. NULL is empty. */
INTERNAL void name_copy(char *to, const char *name);
INTERNAL void path_copy(char *to, const char *path);
INTERNAL void name_or_number(char *to, const char *name, const char *kind, uint32_t number);
