/* The document that /pools serves, and its views for people. They read JSON so that they show
 * another process as they do this one, and they trust no field to be there or to be printable. */
#pragma once

#include "base/terminal.h"

#include <jansson.h>

/* "CPU 0%, memory 9.4 MB, heap 1.1 MB". The CPU is that used since `before`, which may be NULL. */
char *document_usage_text(const json_t *document, const json_t *before);

/* Appends the status block. */
void document_render_status(const json_t *document, const json_t *before,
                            const struct palette *palette, GString *out);
