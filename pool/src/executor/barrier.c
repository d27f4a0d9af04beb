/* The unwinder asks each frame's "personality" routine what to do before it passes that frame. C
 * has no words for naming one, but the assembler has, and it costs a call nothing. */
#include "barrier.h"

#include "reports/last_words.h"

#include <stdlib.h>
#include <unwind.h>

__attribute__((used)) static _Unwind_Reason_Code refuse_to_unwind(int version,
                                                                  _Unwind_Action actions)
{
    (void)version;
    if ((actions & _UA_FORCE_UNWIND) != 0) {
        last_words_say(actor_current(), "ended its thread; a task must return");
        abort();
    }
    last_words_say(actor_current(), "let an exception escape; catch it and return lg_error");
    /* As for a noexcept function, C++ now calls std::terminate, which shows the exception. */
    return _URC_FATAL_PHASE1_ERROR;
}

/* It comes after the call, which it also keeps from becoming a jump. 0x1b says that the routine's
 * address is stored as a 32-bit offset. */
#ifdef __GCC_HAVE_DWARF2_CFI_ASM
#define STOP_UNWINDING_HERE() __asm__ volatile(".cfi_personality 0x1b, refuse_to_unwind")
#else
#define STOP_UNWINDING_HERE()
#endif

NOT_INLINED lg_result barrier_run(lg_task_fn run, void *arg)
{
    lg_result result = run(arg);
    STOP_UNWINDING_HERE();
    return result;
}

NOT_INLINED void barrier_clean_up(void (*cleanup)(void *arg), void *arg)
{
    cleanup(arg);
    STOP_UNWINDING_HERE();
}
