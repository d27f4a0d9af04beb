/* Bounds-checked access to the bytes of a class file. */
#include "bytecode/bytes.h"

#include <stdlib.h>
#include <string.h>

struct input take_part(struct input *in, size_t length)
{
    if (length > input_length(*in)) {
        in->at = in->end;
        in->failed = true;
        return *in;
    }
    in->at += length;
    return (struct input){in->at - length, in->at, false};
}

uint32_t take(struct input *in, int width)
{
    uint32_t value = 0;
    for (struct input part = take_part(in, (size_t)width); part.at < part.end; part.at++) {
        value = value << 8 | *part.at;
    }
    return value;
}

void put_bytes(struct output *out, const void *bytes, size_t length)
{
    if (length == 0) {
        return;
    }
    if (out->length + length > out->room) {
        size_t room = 2 * (out->length + length) + 64;
        uint8_t *larger = realloc(out->bytes, room);
        if (larger == NULL) {
            out->failed = true;
            return;
        }
        out->bytes = larger;
        out->room = room;
    }
    memcpy(out->bytes + out->length, bytes, length);
    out->length += length;
}

void put(struct output *out, int width, uint32_t value)
{
    const uint8_t bytes[] = {value >> 24, value >> 16, value >> 8, value};
    put_bytes(out, bytes + 4 - width, (size_t)width);
}

void patch(struct output *out, size_t offset, int width, uint32_t value)
{
    for (int i = 0; i < width && offset + (size_t)width <= out->length; i++) {
        out->bytes[offset + (size_t)i] = (uint8_t)(value >> 8 * (width - 1 - i));
    }
}
