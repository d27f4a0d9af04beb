/* Saving one stack's registers and loading another's. */
#include "registers.h"

#ifdef SWITCHES_IN_ASSEMBLY

#include <stdint.h>

/* What the System V ABI has a function preserve, as the code below pushes it. */
struct saved_registers {
    uint32_t sse_control;
    uint16_t x87_control;
    uint64_t general[6];
    void (*resume)(void);
};

__attribute__((visibility("hidden"))) void lg_switch_stacks(void **from, void *to);

__asm__(".pushsection .text\n"
        ".globl lg_switch_stacks\n"
        ".hidden lg_switch_stacks\n"
        ".type lg_switch_stacks, @function\n"
        "lg_switch_stacks:\n"
        "    pushq %rbp\n"
        "    pushq %rbx\n"
        "    pushq %r12\n"
        "    pushq %r13\n"
        "    pushq %r14\n"
        "    pushq %r15\n"
        "    subq $8, %rsp\n"
        "    stmxcsr (%rsp)\n"
        "    fnstcw 4(%rsp)\n"
        "    movq %rsp, (%rdi)\n"
        "    movq %rsi, %rsp\n"
        "    ldmxcsr (%rsp)\n"
        "    fldcw 4(%rsp)\n"
        "    addq $8, %rsp\n"
        "    popq %r15\n"
        "    popq %r14\n"
        "    popq %r13\n"
        "    popq %r12\n"
        "    popq %rbx\n"
        "    popq %rbp\n"
        "    ret\n"
        ".size lg_switch_stacks, . - lg_switch_stacks\n"
        ".popsection\n");

/* `entry` finds the stack aligned as after a call, and a null return address that ends a backtrace.
 */
void registers_init(struct registers *registers, void *stack, size_t stack_bytes,
                    const sigset_t *mask, void (*entry)(void))
{
    (void)mask;
    void **return_address = (void **)((char *)stack + stack_bytes / 16 * 16) - 1;
    *return_address = NULL;
    struct saved_registers *saved = (struct saved_registers *)return_address - 1;
    *saved = (struct saved_registers){.resume = entry};
    __asm__("stmxcsr %0; fnstcw %1" : "=m"(saved->sse_control), "=m"(saved->x87_control));
    registers->stack_pointer = saved;
}

void registers_switch(struct registers *from, struct registers *to)
{
    lg_switch_stacks(&from->stack_pointer, to->stack_pointer);
}

#else

void registers_init(struct registers *registers, void *stack, size_t stack_bytes,
                    const sigset_t *mask, void (*entry)(void))
{
    getcontext(&registers->all);
    registers->all.uc_link = NULL;
    registers->all.uc_stack = (stack_t){.ss_sp = stack, .ss_size = stack_bytes};
    registers->all.uc_sigmask = *mask;
    makecontext(&registers->all, entry, 0);
}

void registers_switch(struct registers *from, struct registers *to)
{
    swapcontext(&from->all, &to->all);
}

#endif
