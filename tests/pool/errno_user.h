/* Code that knows nothing of the library, and waits through a callback. */
#pragma once

#include <stdbool.h>

/* Whether the usual check of strtol sees an overflow both before and after `pause`. */
bool sees_overflow_around(void (*pause)(void));
