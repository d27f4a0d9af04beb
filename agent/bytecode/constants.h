/* A class file's constant pool: reading it, and adding to its end. */
#pragma once

#include "bytecode/bytes.h"

/* Not ended by a zero. */
struct text {
    const char *at;
    size_t length;
};

struct constants {
    struct input whole;
    const uint8_t **entries;
    uint32_t count;
    struct output added;
    uint32_t added_count;
};

struct member {
    struct text owner;
    struct text name;
    struct text descriptor;
};

/* Reads the count and the entries. Call constants_free whatever the result. */
bool constants_read(struct constants *constants, struct input *in);
void constants_free(struct constants *constants);
void constants_write(const struct constants *constants, struct output *out);

/* These give empty texts for an index of another type. */
struct text constant_text(const struct constants *constants, uint32_t index);
struct text constant_class(const struct constants *constants, uint32_t index);
struct member constant_method(const struct constants *constants, uint32_t index);
struct member constant_field(const struct constants *constants, uint32_t index);

/* Each returns the new index. */
uint32_t constants_add_text(struct constants *constants, const char *text);
uint32_t constants_add_class(struct constants *constants, const char *name);
uint32_t constants_add_method(struct constants *constants, const char *owner, const char *name,
                              const char *descriptor);

bool text_is(struct text text, const char *whole);
bool text_starts(struct text text, const char *start);
bool text_equals(struct text a, struct text b);
bool text_has(struct text text, const char *part);
