/* Tasks in C++. */
#pragma once

#include "lifeguard/lifeguard.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Throws the future, waits for it in the handler, and throws again. Its value is what it catches.
 */
lg_result rethrow_after_waiting(void *future);

lg_result throw_out(void *arg);

/* Runs throw_out inside itself, and would catch what that throws. */
lg_result catch_from_nested_task(void *arg);

#ifdef __cplusplus
}
#endif
