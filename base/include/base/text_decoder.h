/* Turns a text file's bytes, in any pieces, into UTF-8. A file that starts with a UTF-16 byte order
 * mark, as Windows PowerShell's `>` writes, is converted. Any other passes unchanged. */
#pragma once

#include <glib.h>

/* The bytes to skip for the UTF-8 byte order mark that some editors start a file with, or 0. */
size_t byte_order_mark_length(const char *text, size_t length);

/* The text of a whole file, without a byte order mark, to be freed. */
char *text_decode(const char *bytes, size_t length);

typedef struct text_decoder TextDecoder;

TextDecoder *text_decoder_create(void);
void text_decoder_destroy(TextDecoder *decoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TextDecoder, text_decoder_destroy)

/* Appends the next piece to `out`. A length of 0 ends the file. Damaged UTF-16 becomes a byte that
 * is not UTF-8, so that the caller treats all damage alike. */
void text_decoder_feed(TextDecoder *decoder, const char *bytes, size_t length, GString *out);
