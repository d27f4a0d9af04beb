/* Each thread keeps some of the futures that it releases, for its next submits. glibc's own cache
 * holds seven, and beyond that its malloc and free cost more than all the rest of a task. */
#pragma once

#include "model/future.h"
#include "system/internal.h"

/* Memory for a future, or NULL if there is none. It may be given to free(). */
INTERNAL lg_future *future_cache_take(bool has_extra);

/* Keeps the future's memory, or frees it. */
INTERNAL void future_cache_keep(lg_future *future);
