/* It must include none of the library's headers. */
#include "errno_user.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>

static bool sees_overflow(void)
{
    errno = 0;
    return strtol("99999999999999999999999", NULL, 10) == LONG_MAX && errno == ERANGE;
}

bool sees_overflow_around(void (*pause)(void))
{
    bool saw_before = sees_overflow();
    pause();
    return saw_before && sees_overflow();
}
