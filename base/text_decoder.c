/* Turns a text file's bytes into UTF-8. */
#include "base/text_decoder.h"

#include <errno.h>
#include <stdbool.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define UNIT_BYTES 2
#define NOT_UTF_8 '\xFF'

struct text_decoder {
    bool has_started;
    GIConv utf_16; /* NULL for any other file */
    GString *held; /* the start of the file or of a character, until the rest comes */
};

TextDecoder *text_decoder_create(void)
{
    TextDecoder *decoder = g_new0(TextDecoder, 1);
    decoder->held = g_string_new(NULL);
    return decoder;
}

void text_decoder_destroy(TextDecoder *decoder)
{
    g_clear_pointer(&decoder->utf_16, g_iconv_close);
    g_string_free(decoder->held, TRUE);
    g_free(decoder);
}

static void start(TextDecoder *decoder)
{
    decoder->has_started = true;
    const char *bytes = decoder->held->str;
    if (g_str_has_prefix(bytes, "\xFF\xFE") || g_str_has_prefix(bytes, "\xFE\xFF")) {
        GIConv converter = g_iconv_open("UTF-8", "UTF-16");
        decoder->utf_16 = (gintptr)converter != -1 ? converter : NULL;
    }
}

static void convert(TextDecoder *decoder, GString *out)
{
    char *from = decoder->held->str;
    gsize left = decoder->held->len;
    for (int fault = 0; left >= UNIT_BYTES && fault != EINVAL;) {
        char piece[4096];
        char *to = piece;
        gsize room = sizeof piece;
        fault = g_iconv(decoder->utf_16, &from, &left, &to, &room) == (gsize)-1 ? errno : 0;
        g_string_append_len(out, piece, to - piece);
        if (fault == EILSEQ) {
            g_string_append_c(out, NOT_UTF_8);
            from += UNIT_BYTES;
            left -= UNIT_BYTES;
        }
    }
    g_string_erase(decoder->held, 0, from - decoder->held->str);
}

void text_decoder_feed(TextDecoder *decoder, const char *bytes, size_t length, GString *out)
{
    GString *held = g_string_append_len(decoder->held, bytes, (gssize)length);
    if (!decoder->has_started && length > 0 && held->len < UNIT_BYTES) {
        return;
    }
    if (!decoder->has_started) {
        start(decoder);
    }
    if (decoder->utf_16 == NULL) {
        g_string_append_len(out, held->str, (gssize)held->len);
        g_string_truncate(held, 0);
    } else if (length > 0) {
        convert(decoder, out);
    } else if (held->len > 0) {
        g_string_append_c(out, NOT_UTF_8);
    }
}

size_t byte_order_mark_length(const char *text, size_t length)
{
    size_t mark = strlen(BYTE_ORDER_MARK);
    return length >= mark && memcmp(text, BYTE_ORDER_MARK, mark) == 0 ? mark : 0;
}

char *text_decode(const char *bytes, size_t length)
{
    g_autoptr(TextDecoder) decoder = text_decoder_create();
    g_autoptr(GString) text = g_string_new(NULL);
    text_decoder_feed(decoder, bytes, length, text);
    text_decoder_feed(decoder, "", 0, text);
    return g_strdup(text->str + byte_order_mark_length(text->str, text->len));
}
