/* The document that /pools serves, and its views for people. They read JSON so that they show
 * another process as they do this one, and they trust no field to be there or to be printable. */
#pragma once

#include "base/terminal.h"

#include <jansson.h>

/* A field of an object, or 0 or "" if it is missing or of another type. None is negative. */
const char *document_string(const json_t *object, const char *key);
long long document_count(const json_t *object, const char *key);
int64_t document_ns(const json_t *object, const char *key_in_ms);

/* Text made harmless for a terminal, on one line. */
char *document_line(const char *text);

/* "CPU 0%, memory 9.4 MB, heap 1.1 MB". The CPU is that used since `before`, which may be NULL. */
char *document_usage_text(const json_t *document, const json_t *before);

/* Appends the status block. */
void document_render_status(const json_t *document, const json_t *before,
                            const struct palette *palette, GString *out);
