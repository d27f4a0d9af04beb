/* Each insertion is padded to a multiple of four bytes, so every switch keeps its alignment and
 * every instruction its length. A label moves to the start of what is inserted before it. */
#include "bytecode/code.h"

#include <stdlib.h>

#define FULL_FRAME 255
#define ITEM_OBJECT 7
#define ITEM_UNINITIALIZED 8

struct layout {
    struct input code;
    uint32_t *labels;       /* by old offset, up to and with the end */
    uint32_t *instructions; /* the same, for the instruction itself */
    uint32_t handler;       /* its new offset, or 0 */
    size_t start;           /* of the new code, in the output */
};

/* By opcode. 0 is for those whose length varies. */
static const char lengths[] = "1111111111111111"
                              "2323322222111111"
                              "1111111111111111"
                              "1111112222211111"
                              "1111111111111111"
                              "1111111111111111"
                              "1111111111111111"
                              "1111111111111111"
                              "1111311111111111"
                              "1111111113333333"
                              "3333333332001111"
                              "1133333335532311"
                              "3311043355";

static size_t switch_padding(size_t pc)
{
    return 3 - pc % 4;
}

size_t instruction_length(struct input code, size_t pc)
{
    take_part(&code, pc);
    const uint8_t *start = code.at;
    uint32_t opcode = take(&code, 1);
    if (opcode == OP_WIDE) {
        take_part(&code, take(&code, 1) == OP_IINC ? 4 : 2);
    } else if (opcode == OP_TABLESWITCH) {
        take_part(&code, switch_padding(pc) + 4);
        uint32_t low = take(&code, 4);
        take_part(&code, 4 * ((size_t)(take(&code, 4) - low) + 1));
    } else if (opcode == OP_LOOKUPSWITCH) {
        take_part(&code, switch_padding(pc) + 4);
        take_part(&code, 8 * (size_t)take(&code, 4));
    } else if (opcode <= OP_JSR_W) {
        take_part(&code, (size_t)(lengths[opcode] - '1'));
    }
    return code.failed || opcode > OP_JSR_W ? 0 : (size_t)(code.at - start);
}

static uint32_t label(const struct layout *layout, size_t pc, struct output *out)
{
    bool is_inside = pc <= input_length(layout->code);
    out->failed |= !is_inside;
    return is_inside ? layout->labels[pc] : 0;
}

static void put_padded(struct output *out, const struct output *piece)
{
    out->failed |= piece->failed;
    put_bytes(out, piece->bytes, piece->length);
    for (size_t length = piece->length; length % 4 != 0; length++) {
        put(out, 1, OP_NOP);
    }
}

static void write_instructions(struct layout *layout, const struct insertions *insertions,
                               uint32_t spare, struct output *out)
{
    struct output before = {0};
    struct output after = {0};
    size_t end = input_length(layout->code);
    put_padded(out, &insertions->prologue);
    for (size_t pc = 0, length = 0; pc < end && !out->failed; pc += length) {
        length = instruction_length(layout->code, pc);
        out->failed |= length == 0;
        struct input instruction = {layout->code.at + pc, layout->code.at + pc + length, false};
        before.length = after.length = 0;
        insertions->around(insertions->context, instruction, spare, &before, &after);
        layout->labels[pc] = (uint32_t)(out->length - layout->start);
        put_padded(out, &before);
        layout->instructions[pc] = (uint32_t)(out->length - layout->start);
        put_bytes(out, instruction.at, length);
        put_padded(out, &after);
    }
    layout->labels[end] = (uint32_t)(out->length - layout->start);
    if (insertions->handler.length > 0) {
        layout->handler = layout->labels[end];
        out->failed |= insertions->handler.failed;
        put_bytes(out, insertions->handler.bytes, insertions->handler.length);
    }
    free(before.bytes);
    free(after.bytes);
}

/* `field` is the offset of the jump's distance within the instruction. */
static void move_jump(const struct layout *layout, size_t pc, size_t field, int width,
                      struct output *out)
{
    struct input in = {layout->code.at + pc + field, layout->code.end, false};
    int32_t distance = width == 2 ? (int16_t)take(&in, 2) : (int32_t)take(&in, 4);
    int32_t moved =
        (int32_t)label(layout, pc + (size_t)distance, out) - (int32_t)layout->instructions[pc];
    out->failed |= width == 2 && moved != (int16_t)moved;
    patch(out, layout->start + layout->instructions[pc] + field, width, (uint32_t)moved);
}

static void move_jumps(const struct layout *layout, struct output *out)
{
    for (size_t pc = 0, length = 0; pc < input_length(layout->code) && !out->failed; pc += length) {
        length = instruction_length(layout->code, pc);
        uint8_t opcode = layout->code.at[pc];
        if ((opcode >= OP_IFEQ && opcode <= OP_JSR) || opcode == OP_IFNULL ||
            opcode == OP_IFNONNULL) {
            move_jump(layout, pc, 1, 2, out);
        } else if (opcode == OP_GOTO_W || opcode == OP_JSR_W) {
            move_jump(layout, pc, 1, 4, out);
        } else if (opcode == OP_TABLESWITCH || opcode == OP_LOOKUPSWITCH) {
            size_t first = 1 + switch_padding(pc);
            move_jump(layout, pc, first, 4, out);
            for (size_t at = first + 12; at < length; at += opcode == OP_TABLESWITCH ? 4 : 8) {
                move_jump(layout, pc, at, 4, out);
            }
        }
    }
}

static void write_handlers(const struct layout *layout, struct input *in, struct output *out)
{
    uint32_t count = take(in, 2);
    put(out, 2, count + (layout->handler != 0));
    for (uint32_t i = 0; i < count; i++) {
        for (int field = 0; field < 3; field++) {
            put(out, 2, label(layout, take(in, 2), out));
        }
        put(out, 2, take(in, 2));
    }
    if (layout->handler != 0) {
        put(out, 2, layout->labels[0]);
        put(out, 2, layout->handler);
        put(out, 2, layout->handler);
        put(out, 2, 0);
    }
}

/* The prologue belongs to the first line, and to the scope of the parameters. */
static uint32_t range_start(const struct layout *layout, uint32_t pc, struct output *out)
{
    return pc == 0 ? 0 : label(layout, pc, out);
}

static void write_lines(const struct layout *layout, struct input *in, struct output *out)
{
    uint32_t count = take(in, 2);
    put(out, 2, count);
    for (uint32_t i = 0; i < count; i++) {
        put(out, 2, range_start(layout, take(in, 2), out));
        put(out, 2, take(in, 2));
    }
}

static void write_variables(const struct layout *layout, struct input *in, struct output *out)
{
    uint32_t count = take(in, 2);
    put(out, 2, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t pc = take(in, 2);
        uint32_t start = range_start(layout, pc, out);
        put(out, 2, start);
        put(out, 2, label(layout, pc + take(in, 2), out) - start);
        put(out, 4, take(in, 4));
        put(out, 2, take(in, 2));
    }
}

static void write_items(const struct layout *layout, uint32_t count, struct input *in,
                        struct output *out)
{
    for (uint32_t i = 0; i < count && !in->failed; i++) {
        uint32_t item = take(in, 1);
        put(out, 1, item);
        if (item == ITEM_OBJECT) {
            put(out, 2, take(in, 2));
        } else if (item == ITEM_UNINITIALIZED) {
            /* This names a `new` itself, and not what is inserted before it. */
            size_t pc = take(in, 2);
            out->failed |= pc >= input_length(layout->code);
            put(out, 2, out->failed ? 0 : layout->instructions[pc]);
        }
    }
}

/* Section 4.7.4 of the specification. Each frame is written in the form that has room for any
 * distance. `previous` holds the last frame's old and new offsets. */
static void write_frame(const struct layout *layout, int64_t previous[2], struct input *in,
                        struct output *out)
{
    enum {
        SAME_END = 64,
        ONE_ITEM_END = 128,
        ONE_ITEM = 247,
        SAME = 251
    };
    uint32_t type = take(in, 1);
    previous[0] += 1 + (type < ONE_ITEM_END ? type % SAME_END : take(in, 2));
    type = type < SAME_END ? SAME : type < ONE_ITEM_END ? ONE_ITEM : type;
    uint32_t moved = label(layout, (size_t)previous[0], out);
    put(out, 1, type);
    put(out, 2, (uint32_t)(moved - previous[1] - 1));
    previous[1] = moved;
    for (int list = 0; type == FULL_FRAME && list < 2; list++) {
        uint32_t count = take(in, 2);
        put(out, 2, count);
        write_items(layout, count, in, out);
    }
    if (type == ONE_ITEM || (type > SAME && type < FULL_FRAME)) {
        write_items(layout, type == ONE_ITEM ? 1 : type - SAME, in, out);
    }
}

static void write_frames(const struct layout *layout, struct constants *constants, struct input *in,
                         struct output *out)
{
    uint32_t count = take(in, 2);
    int64_t previous[2] = {-1, -1};
    put(out, 2, count + (layout->handler != 0));
    for (uint32_t i = 0; i < count; i++) {
        write_frame(layout, previous, in, out);
    }
    if (layout->handler != 0) {
        put(out, 1, FULL_FRAME);
        put(out, 2, (uint32_t)(layout->handler - previous[1] - 1));
        put(out, 2, 0);
        put(out, 2, 1);
        put(out, 1, ITEM_OBJECT);
        put(out, 2, constants_add_class(constants, "java/lang/Throwable"));
    }
}

/* Returns false, and writes nothing, for an attribute that a JVM does not need. */
static bool write_attribute(const struct layout *layout, struct constants *constants,
                            uint32_t name_index, struct text name, struct input in,
                            struct output *out)
{
    size_t start = out->length;
    put(out, 2, name_index);
    put(out, 4, 0);
    if (text_is(name, "StackMapTable")) {
        write_frames(layout, constants, &in, out);
    } else if (text_is(name, "LineNumberTable")) {
        write_lines(layout, &in, out);
    } else if (text_starts(name, "LocalVariableT")) {
        write_variables(layout, &in, out);
    } else {
        out->length = start;
        return false;
    }
    out->failed |= in.failed;
    patch(out, start + 2, 4, (uint32_t)(out->length - start - 6));
    return true;
}

static void write_attributes(const struct layout *layout, struct constants *constants,
                             bool needs_frames, struct input *in, struct output *out)
{
    size_t count_at = out->length;
    uint32_t written = 0;
    put(out, 2, 0);
    for (uint32_t count = take(in, 2); count > 0; count--) {
        uint32_t index = take(in, 2);
        struct text name = constant_text(constants, index);
        needs_frames &= !text_is(name, "StackMapTable");
        written += write_attribute(layout, constants, index, name, take_part(in, take(in, 4)), out);
    }
    if (needs_frames) {
        static const uint8_t none[2];
        static const char name[] = "StackMapTable";
        written += write_attribute(layout, constants, constants_add_text(constants, name),
                                   (struct text){name, sizeof name - 1},
                                   (struct input){none, none + sizeof none, false}, out);
    }
    patch(out, count_at, 2, written);
}

void code_rewrite(struct input attribute, struct constants *constants,
                  const struct insertions *insertions, struct output *out)
{
    uint32_t stack = take(&attribute, 2) + SPARE_STACK;
    uint32_t spare = take(&attribute, 2);
    struct layout layout = {.code = take_part(&attribute, take(&attribute, 4))};
    size_t offsets = input_length(layout.code) + 1;
    layout.labels = calloc(2 * offsets, sizeof *layout.labels);
    if (layout.labels == NULL) {
        out->failed = true;
        return;
    }
    layout.instructions = layout.labels + offsets;
    put(out, 2, stack);
    put(out, 2, spare + SPARE_LOCALS);
    put(out, 4, 0);
    layout.start = out->length;
    write_instructions(&layout, insertions, spare, out);
    size_t length = out->length - layout.start;
    patch(out, layout.start - 4, 4, (uint32_t)length);
    out->failed |= length > UINT16_MAX || stack > UINT16_MAX || spare + SPARE_LOCALS > UINT16_MAX;
    move_jumps(&layout, out);
    write_handlers(&layout, &attribute, out);
    write_attributes(&layout, constants, insertions->has_frames && layout.handler != 0, &attribute,
                     out);
    out->failed |= attribute.failed;
    free(layout.labels);
}
