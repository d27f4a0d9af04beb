/* A record for each live pool, for the parts of the monitor that remember something about one. */
#pragma once

#include "sample.h"

/* The table maps a pool's id to its record. `destroy` frees a record. */
GHashTable *pool_states_create(GDestroyNotify destroy);

/* The pool's record, which starts as `bytes` of zeros. `is_new` may be NULL. */
void *pool_states_get(GHashTable *states, const struct pool_sample *pool, size_t bytes,
                      bool *is_new);

/* Frees the records of pools that the sample lacks. `farewell`, which may be NULL, sees each. */
void pool_states_prune(GHashTable *states, const Sample *sample, GFunc farewell, void *context);
