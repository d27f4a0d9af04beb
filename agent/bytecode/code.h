/* Inserts straight-line code into a method, and moves all that refers to an offset. */
#pragma once

#include "bytecode/constants.h"

enum opcode {
    OP_NOP = 0,
    OP_ACONST_NULL = 1,
    OP_ICONST_M1 = 2,
    OP_ICONST_0 = 3,
    OP_ICONST_1 = 4,
    OP_LCONST_0 = 9,
    OP_SIPUSH = 17,
    OP_LDC_W = 19,
    OP_ILOAD = 21,
    OP_LLOAD = 22,
    OP_ALOAD = 25,
    OP_ILOAD_0 = 26,
    OP_BALOAD = 51,
    OP_ISTORE = 54,
    OP_ASTORE = 58,
    OP_ISTORE_0 = 59,
    OP_ASTORE_0 = 75,
    OP_ASTORE_3 = 78,
    OP_IASTORE = 79,
    OP_POP = 87,
    OP_POP2 = 88,
    OP_DUP = 89,
    OP_DUP2 = 92,
    OP_SWAP = 95,
    OP_IADD = 96,
    OP_ISHL = 120,
    OP_IAND = 126,
    OP_IXOR = 130,
    OP_IINC = 132,
    OP_I2L = 133,
    OP_L2I = 136,
    OP_LCMP = 148,
    OP_IFEQ = 153,
    OP_GOTO = 167,
    OP_JSR = 168,
    OP_TABLESWITCH = 170,
    OP_LOOKUPSWITCH = 171,
    OP_IRETURN = 172,
    OP_ARETURN = 176,
    OP_RETURN = 177,
    OP_GETSTATIC = 178,
    OP_PUTSTATIC = 179,
    OP_GETFIELD = 180,
    OP_PUTFIELD = 181,
    OP_INVOKEVIRTUAL = 182,
    OP_INVOKESPECIAL = 183,
    OP_INVOKESTATIC = 184,
    OP_INVOKEINTERFACE = 185,
    OP_NEW = 187,
    OP_ATHROW = 191,
    OP_CHECKCAST = 192,
    OP_MONITORENTER = 194,
    OP_MONITOREXIT = 195,
    OP_WIDE = 196,
    OP_IFNULL = 198,
    OP_IFNONNULL = 199,
    OP_GOTO_W = 200,
    OP_JSR_W = 201,
};

/* Each load and store has a form for an int, a long, a float, a double and a reference. */
#define LOCAL_TYPES 5

/* The length of the instruction at `pc`, or 0 if it is not a whole one. */
size_t instruction_length(struct input code, size_t pc);

/* What to insert. No piece may branch. */
struct insertions {
    struct output prologue;
    /* If it is not empty, runs with the exception on the stack as one leaves the method. */
    struct output handler;
    /* Fills in the code for each side of an instruction. Locals from `spare` up are free. */
    void (*around)(void *context, struct input instruction, uint32_t spare, struct output *before,
                   struct output *after);
    void *context;
    bool has_frames; /* the class is of a version that needs stack maps */
};

#define SPARE_LOCALS 8
#define SPARE_STACK 10

/* Writes the body of a Code attribute anew. If it would not fit a method, `out` is marked as
 * failed. */
void code_rewrite(struct input attribute, struct constants *constants,
                  const struct insertions *insertions, struct output *out);
