/* Big-endian reading and writing. A fault sticks, so that it is checked once, at the end. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct input {
    const uint8_t *at;
    const uint8_t *end;
    bool failed;
};

/* Start with a zeroed struct, and free `bytes`. */
struct output {
    uint8_t *bytes;
    size_t length;
    size_t room;
    bool failed;
};

/* A number of 1 to 4 bytes, or 0 past the end. */
uint32_t take(struct input *in, int width);

/* The next `length` bytes, as an input of their own. */
struct input take_part(struct input *in, size_t length);

static inline size_t input_length(struct input in)
{
    return (size_t)(in.end - in.at);
}

void put(struct output *out, int width, uint32_t value);
void put_bytes(struct output *out, const void *bytes, size_t length);

/* Overwrites what was put at that offset. */
void patch(struct output *out, size_t offset, int width, uint32_t value);
