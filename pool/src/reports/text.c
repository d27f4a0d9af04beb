/* Building messages in a fixed buffer. */
#include "text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define COLUMNS 80
#define PIECE_BYTES 1024

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

struct text text_over(char *buffer, size_t bytes)
{
    if (bytes > 0) {
        buffer[0] = '\0';
    }
    return (struct text){buffer, bytes, 0};
}

static void put(struct text *text, char byte)
{
    if (text->length + 1 < text->bytes) {
        text->buffer[text->length] = byte;
        text->buffer[text->length + 1] = '\0';
    }
    text->length++;
}

static void put_harmless(struct text *text, const char *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        bool is_c1 = byte == 0xC2 && i + 1 < count && (unsigned char)bytes[i + 1] < 0xA0;
        i += is_c1 ? 1 : 0;
        put(text, (char)(byte < 0x20 || byte == 0x7F || is_c1 ? '?' : byte));
    }
}

void text_add(struct text *text, const char *format, ...)
{
    char piece[PIECE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(piece, sizeof piece, format, arguments);
    va_end(arguments);
    put_harmless(text, piece, strlen(piece));
}

/* A word is never wider than its bytes, so lines measured in bytes always fit. */
void text_add_paragraph(struct text *text, size_t indent, const char *format, ...)
{
    char piece[PIECE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(piece, sizeof piece, format, arguments);
    va_end(arguments);

    size_t column = 0;
    for (const char *word = piece; *word != '\0'; word += strspn(word, " ")) {
        size_t length = strcspn(word, " ");
        size_t gap = column == 0 ? indent : 1;
        if (column > 0 && column + gap + length > COLUMNS) {
            put(text, '\n');
            column = 0;
            gap = 2 * indent;
        }
        column += gap + length;
        for (; gap > 0; gap--) {
            put(text, ' ');
        }
        put_harmless(text, word, length);
        word += length;
    }
    put(text, '\n');
}

struct task_name task_name(const lg_task_info *task)
{
    struct task_name name;
    struct text text = text_over(name.text, sizeof name.text);
    text_add(&text, "%s", task->label[0] == '\0' ? "an outside thread" : task->label);
    if (task->number != 0) {
        text_add(&text, " #%u", task->number);
    }
    return name;
}

void name_copy(char *to, const char *name)
{
    name = name == NULL ? "" : name;
    size_t length = strnlen(name, LG_NAME_BYTES - 1);
    while (length > 0 && continues_character(name[length])) {
        length--;
    }
    memcpy(to, name, length);
    to[length] = '\0';
}

void path_copy(char *to, const char *path)
{
    size_t length = path == NULL ? 0 : strlen(path);
    if (length >= LG_NAME_BYTES) {
        path += length - (LG_NAME_BYTES - 1);
        const char *slash = strchr(path, '/');
        path = slash == NULL ? path : slash + 1;
        while (continues_character(*path)) {
            path++;
        }
    }
    name_copy(to, path);
}

void name_or_number(char *to, const char *name, const char *kind, uint32_t number)
{
    if (name != NULL) {
        name_copy(to, name);
    } else {
        snprintf(to, LG_NAME_BYTES, "%s-%u", kind, number);
    }
}
