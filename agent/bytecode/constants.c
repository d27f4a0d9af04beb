/* The constant pool, as section 4.4 of the JVM specification lays it out. */
#include "bytecode/constants.h"

#include <stdlib.h>
#include <string.h>

enum tag {
    TAG_TEXT = 1,
    TAG_LONG = 5,
    TAG_DOUBLE = 6,
    TAG_CLASS = 7,
    TAG_FIELD = 9,
    TAG_METHOD = 10,
    TAG_INTERFACE_METHOD = 11,
    TAG_NAME_AND_TYPE = 12,
};

/* The bytes that follow each tag, or 0 for one that is unknown. */
static const uint8_t widths[] = {0, 2, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};

bool constants_read(struct constants *constants, struct input *in)
{
    *constants = (struct constants){.count = take(in, 2)};
    constants->whole.at = in->at;
    constants->entries = calloc(constants->count + 1, sizeof *constants->entries);
    for (uint32_t i = 1; constants->entries != NULL && i < constants->count; i++) {
        constants->entries[i] = in->at;
        uint32_t tag = take(in, 1);
        if (tag >= sizeof widths || widths[tag] == 0) {
            return false;
        }
        take_part(in, tag == TAG_TEXT ? take(in, 2) : widths[tag]);
        i += tag == TAG_LONG || tag == TAG_DOUBLE;
    }
    constants->whole.end = in->at;
    return constants->entries != NULL && !in->failed;
}

void constants_free(struct constants *constants)
{
    free((void *)constants->entries);
    free(constants->added.bytes);
}

void constants_write(const struct constants *constants, struct output *out)
{
    uint32_t count = constants->count + constants->added_count;
    out->failed |= count > UINT16_MAX || constants->added.failed;
    put(out, 2, count);
    put_bytes(out, constants->whole.at, input_length(constants->whole));
    put_bytes(out, constants->added.bytes, constants->added.length);
}

/* What follows the tag, or nothing. */
static struct input entry(const struct constants *constants, uint32_t index, enum tag tag)
{
    const uint8_t *at = index < constants->count ? constants->entries[index] : NULL;
    const uint8_t *end = constants->whole.end;
    return (struct input){at != NULL && *at == tag ? at + 1 : end, end, false};
}

struct text constant_text(const struct constants *constants, uint32_t index)
{
    struct input in = entry(constants, index, TAG_TEXT);
    size_t length = take(&in, 2);
    return (struct text){(const char *)in.at, length};
}

struct text constant_class(const struct constants *constants, uint32_t index)
{
    struct input in = entry(constants, index, TAG_CLASS);
    return constant_text(constants, take(&in, 2));
}

static struct member read_member(const struct constants *constants, struct input in)
{
    struct member member = {.owner = constant_class(constants, take(&in, 2))};
    struct input signature = entry(constants, take(&in, 2), TAG_NAME_AND_TYPE);
    member.name = constant_text(constants, take(&signature, 2));
    member.descriptor = constant_text(constants, take(&signature, 2));
    return member;
}

struct member constant_method(const struct constants *constants, uint32_t index)
{
    struct input in = entry(constants, index, TAG_METHOD);
    return read_member(constants,
                       input_length(in) > 0 ? in : entry(constants, index, TAG_INTERFACE_METHOD));
}

struct member constant_field(const struct constants *constants, uint32_t index)
{
    return read_member(constants, entry(constants, index, TAG_FIELD));
}

static uint32_t add(struct constants *constants, enum tag tag, int width, uint32_t value)
{
    put(&constants->added, 1, tag);
    put(&constants->added, width, value);
    return constants->count + constants->added_count++;
}

uint32_t constants_add_text(struct constants *constants, const char *text)
{
    uint32_t index = add(constants, TAG_TEXT, 2, (uint32_t)strlen(text));
    put_bytes(&constants->added, text, strlen(text));
    return index;
}

uint32_t constants_add_class(struct constants *constants, const char *name)
{
    return add(constants, TAG_CLASS, 2, constants_add_text(constants, name));
}

uint32_t constants_add_method(struct constants *constants, const char *owner, const char *name,
                              const char *descriptor)
{
    uint32_t class_index = constants_add_class(constants, owner);
    uint32_t name_index = constants_add_text(constants, name);
    uint32_t type_index = constants_add_text(constants, descriptor);
    uint32_t signature = add(constants, TAG_NAME_AND_TYPE, 4, name_index << 16 | type_index);
    return add(constants, TAG_METHOD, 4, class_index << 16 | signature);
}

bool text_starts(struct text text, const char *start)
{
    size_t length = strlen(start);
    return text.length >= length && memcmp(text.at, start, length) == 0;
}

bool text_is(struct text text, const char *whole)
{
    return text.length == strlen(whole) && text_starts(text, whole);
}

bool text_equals(struct text a, struct text b)
{
    return a.length == b.length && memcmp(a.at, b.at, a.length) == 0;
}

bool text_has(struct text text, const char *part)
{
    return memmem(text.at, text.length, part, strlen(part)) != NULL;
}
