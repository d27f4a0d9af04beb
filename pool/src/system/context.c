/* Switching a thread between stacks. */
#include "context.h"

#include "lifeguard/task_errno.h"

#include <pthread.h>

/* What the C++ runtime keeps for each thread, as the Itanium C++ ABI lays it out. */
struct exceptions {
    void *caught;
    unsigned uncaught;
};

/* These exist only in a program that links a sanitizer, whether or not this library was built
 * with it, so they are weak and each call is tested. */
#define WEAK extern __attribute__((weak, visibility("default")))
// NOLINTBEGIN(bugprone-reserved-identifier): the sanitizers' own names
WEAK void __sanitizer_start_switch_fiber(void **saved, const void *stack, size_t bytes);
WEAK void __sanitizer_finish_switch_fiber(void *saved, const void **stack, size_t *bytes);
WEAK void __asan_unpoison_memory_region(const volatile void *start, size_t bytes);
WEAK void *__tsan_get_current_fiber(void);
WEAK void *__tsan_create_fiber(unsigned flags);
WEAK void __tsan_destroy_fiber(void *fiber);
WEAK void __tsan_switch_to_fiber(void *fiber, unsigned flags);
/* This exists only in a program that links C++. */
WEAK struct exceptions *__cxa_get_globals(void);
// NOLINTEND(bugprone-reserved-identifier)

void context_create(struct context *context, void *stack, size_t stack_bytes, const sigset_t *mask,
                    void (*entry)(void))
{
    context->stack = stack;
    context->stack_bytes = stack_bytes;
    context->sanitizer_fiber = __tsan_create_fiber != NULL ? __tsan_create_fiber(0) : NULL;

    registers_init(&context->registers, stack, stack_bytes, mask, entry);
}

void context_entered(void)
{
    if (__sanitizer_finish_switch_fiber != NULL) {
        __sanitizer_finish_switch_fiber(NULL, NULL, NULL);
    }
}

void context_destroy(struct context *context)
{
    if (__tsan_destroy_fiber != NULL) {
        __tsan_destroy_fiber(context->sanitizer_fiber);
    }
    /* The frames on the stack never returned, so their red zones are still marked. */
    if (__asan_unpoison_memory_region != NULL) {
        __asan_unpoison_memory_region(context->stack, context->stack_bytes);
    }
}

void context_adopt_thread(struct context *context)
{
    *context = (struct context){0};
    if (__tsan_get_current_fiber != NULL) {
        context->sanitizer_fiber = __tsan_get_current_fiber();
    }
    pthread_attr_t attributes;
    if (__sanitizer_start_switch_fiber != NULL &&
        pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &context->stack, &context->stack_bytes);
        pthread_attr_destroy(&attributes);
    }
}

static struct exceptions exchange_exceptions(struct exceptions next)
{
    if (__cxa_get_globals == NULL) {
        return next;
    }
    struct exceptions *current = __cxa_get_globals();
    struct exceptions previous = *current;
    *current = next;
    return previous;
}

NOT_INLINED void context_switch(struct context *from, struct context *to)
{
    int error = errno;
    struct exceptions exceptions = exchange_exceptions((struct exceptions){0});
    void *saved = NULL;
    if (__sanitizer_start_switch_fiber != NULL) {
        __sanitizer_start_switch_fiber(&saved, to->stack, to->stack_bytes);
    }
    if (__tsan_switch_to_fiber != NULL) {
        __tsan_switch_to_fiber(to->sanitizer_fiber, 0);
    }
    registers_switch(&from->registers, &to->registers);
    if (__sanitizer_finish_switch_fiber != NULL) {
        __sanitizer_finish_switch_fiber(saved, NULL, NULL);
    }
    exchange_exceptions(exceptions);
    errno = error;
}
