/* Tasks in C++. */
#pragma once

#include "lifeguard/lifeguard.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Throws the future, waits for it in the handler, and throws again. Its value is what it catches.
 */
lg_result rethrow_after_waiting(void *future);

#ifdef __cplusplus
}
#endif
