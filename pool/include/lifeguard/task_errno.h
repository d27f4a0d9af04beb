/* Makes `errno` follow a virtual thread from one carrier to the next.
 *
 * The C library tells the compiler that errno's address never changes, so a function looks it up
 * once and keeps it across a wait. This definition is the same errno, looked up at each use. */
#pragma once

#include <errno.h>

extern __inline __attribute__((gnu_inline, always_inline)) int *lg_errno_location(void)
{
    int *(*volatile look_up)(void) = __errno_location;
    return look_up();
}

#undef errno
#define errno (*lg_errno_location())
