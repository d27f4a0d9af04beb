/* Which methods and calls get a hook.
 *
 * A hooked method calls `enter` as it starts and `leave` however it ends. A hooked call does so
 * around the call, and skips `leave` if the call throws. `enter` gets the receiver, the first two
 * references, the first int (or 1) and the first long (or 0). `leave` gets the reference that a
 * method returns or the receiver of a call, and an outcome: the boolean result, whether a call's
 * long result is not 0, or 1, or THROWN. */
#pragma once

#include "bytecode/constants.h"

#define HOOKS_CLASS "java/util/concurrent/LifeguardHooks"
#define ENTER_DESCRIPTOR "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;IJI)V"
#define LEAVE_DESCRIPTOR "(Ljava/lang/Object;II)V"
#define THROWN (-1)

/* The last argument of both is the hook, above it a hash of the place, and above that whether the
 * method has a wait on a monitor or a condition. */
#define HOOK_BITS 7
#define HOOK_PLACES 256
#define HOOK_MAY_WAIT (HOOK_PLACES << HOOK_BITS)

enum hook {
    HOOK_NONE,
    /* As a constructor or a method returns, with `enter` alone. */
    HOOK_POOL_MADE,
    HOOK_SEMAPHORE_MADE,
    HOOK_FUTURE_MADE,
    HOOK_QUEUE_MADE,
    HOOK_HAND_OFF_MADE,
    HOOK_BIND,
    /* As a method starts, with `enter` alone. */
    HOOK_SHUTDOWN,
    HOOK_FORK,
    HOOK_SIGNAL,
    HOOK_QUEUE_OFFER,
    HOOK_QUEUE_POLL,
    HOOK_SOCKET_WRITE,
    HOOK_SELECT,
    HOOK_SOURCE,
    HOOK_DELEGATE,
    HOOK_TIME_LIMIT,
    HOOK_RELEASE,
    HOOK_GIVE_BACK,
    HOOK_UNIT_SLEEP,
    HOOK_DELAY,
    HOOK_INITIALIZER,
    /* Within a method, with `enter` alone. The int holds the marks of loops.h. */
    HOOK_LOOP_HEAD,
    HOOK_LOOP_EXIT,
    /* Beside a read or a write of a flag, with `enter` alone. See flag_code.c. */
    HOOK_LOOK,
    HOOK_SET,
    HOOK_ADD,
    HOOK_SUBTRACT,
    HOOK_SWAP,
    /* Around a method. */
    HOOK_EXECUTE,
    HOOK_SCHEDULE,
    HOOK_START,
    HOOK_RUN,
    HOOK_RUN_JOB,
    HOOK_RUN_REJECTED,
    HOOK_WAIT,
    HOOK_MANAGED_WAIT,
    HOOK_BARRIER,
    HOOK_JOIN_THREAD,
    HOOK_JOIN_TASK,
    HOOK_INVOKE,
    HOOK_INVOKE_ALL,
    HOOK_AWAIT_POOL,
    HOOK_QUEUE_PUT,
    HOOK_QUEUE_TAKE,
    HOOK_SOCKET_READ,
    HOOK_HTTP_CALL,
    HOOK_IS_DONE,
    HOOK_DERIVE,
    HOOK_DERIVE_ANY,
    HOOK_DERIVE_LISTENING,
    HOOK_FIRE,
    HOOK_LISTEN,
    HOOK_ACQUIRE,
    HOOK_TRY_ACQUIRE,
    HOOK_BORROW,
    HOOK_SERIAL_TURN,
    HOOK_IGNORE, /* all that the method does */
    HOOK_MONITOR,
    /* Around a call in which other hooks may run. */
    HOOK_WORKER_RUN,
    HOOK_LOCKING_CALL,
    /* Around any other call. */
    HOOK_LOCK,
    HOOK_TRY_LOCK,
    HOOK_READ_LOCK,
    HOOK_TRY_READ_LOCK,
    HOOK_CONVERT_TO_WRITE,
    HOOK_CONVERT_TO_READ,
    HOOK_UNLOCK,
    HOOK_NOTIFY,
    HOOK_MONITOR_WAIT,
    HOOK_CONDITION_WAIT,
    HOOK_SHARED_WAIT,
    /* Around a static call. */
    HOOK_SLEEP,
    HOOK_PARK,
    HOOK_UNPARK,
    HOOK_COUNT,
};

_Static_assert(HOOK_COUNT < 1 << HOOK_BITS, "the hooks need more bits");

#define FIRST_HOOK_AT_START HOOK_SHUTDOWN
#define FIRST_HOOK_AROUND HOOK_EXECUTE
#define FIRST_HOOK_THAT_BLOCKS HOOK_LOCK
#define FIRST_STATIC_HOOK HOOK_SLEEP

static inline bool hook_derives(enum hook hook)
{
    return hook >= HOOK_DERIVE && hook <= HOOK_DERIVE_LISTENING;
}

/* The rules for one class, or NULL if it has none. */
const struct class_rules *hooks_for_class(struct text name);
enum hook hook_for_method(const struct class_rules *rules, const struct member *method);

/* For a call that the application makes. A plain write to a map is too common to hook, unless the
 * class names a kind of map that has locks. */
enum hook hook_for_call(const struct member *callee, bool names_locking_map);
