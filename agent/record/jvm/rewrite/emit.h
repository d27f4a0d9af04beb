/* The class and the method that are being rewritten, and the pieces that hooks are made of. */
#pragma once

#include "bytecode/code.h"
#include "bytecode/loops.h"
#include "jvm/rewrite/hooks.h"

#define MAX_PARAMETERS 16

enum access {
    ACC_PUBLIC = 0x1,
    ACC_STATIC = 0x8,
    ACC_FINAL = 0x10,
    ACC_SYNCHRONIZED = 0x20,
    ACC_BRIDGE = 0x40,   /* of a method */
    ACC_VOLATILE = 0x40, /* of a field */
    ACC_NATIVE = 0x100,
};

struct class
{
    struct constants constants;
    uint32_t version;
    uint32_t index; /* of its own name */
    const struct class_rules *rules;
    bool is_application;
    bool names_locking_map;
    bool is_serial;        /* an executor that seems to run its queue one task at a time */
    uint32_t enter, leave; /* the hooks' constants, or 0 until one is needed */
    uint32_t places;
    struct pausers pausers;
    struct input fields; /* their count, and their declarations */
    bool may_wait;       /* of the method that is being written */
};

/* The first parameters of a method, each as the opcode that loads it and its local. */
struct parameters {
    int count;
    uint8_t loads[MAX_PARAMETERS];
    uint32_t locals[MAX_PARAMETERS];
    char result;
};

struct method {
    struct class *class;
    enum hook hook;
    bool is_static, is_synchronized;
    bool is_constructor; /* or a static initializer */
    bool is_getter;      /* it is short, and returns something */
    bool may_take_turn;  /* it may be where a serial executor runs a task */
    struct parameters parameters;
    const uint8_t *code;
    uint16_t *loops; /* their marks, by offset in `code`; may be NULL */
};

/* emit.c */
struct parameters read_parameters(struct text descriptor, uint32_t first_local);
void put_local(struct output *out, uint32_t opcode, uint32_t local);
void put_call(struct class *class, enum hook hook, bool is_enter, struct output *out);

/* The receiver is already on the stack. */
void put_enter(struct class *class, enum hook hook, const struct parameters *parameters,
               struct output *out);

/* Moves a call's arguments from the stack to their locals, and back. */
void put_stores(const struct parameters *parameters, struct output *out);
void put_loads(const struct parameters *parameters, struct output *out);

/* flag_code.c. `marks` are the instruction's, as in loops.h. */
bool touches_flag(const struct method *method, struct input instruction, uint32_t marks);
void put_flag_hooks(const struct method *method, struct input instruction, uint32_t marks,
                    uint32_t spare, struct output *before, struct output *after);
