/* A record for each live pool. */
#include "pool_states.h"

GHashTable *pool_states_create(GDestroyNotify destroy)
{
    return g_hash_table_new_full(NULL, NULL, NULL, destroy);
}

void *pool_states_get(GHashTable *states, const struct pool_sample *pool, size_t bytes,
                      bool *is_new)
{
    void *record = g_hash_table_lookup(states, GUINT_TO_POINTER(pool->stats->id));
    if (is_new != NULL) {
        *is_new = record == NULL;
    }
    if (record == NULL) {
        record = g_malloc0(bytes);
        g_hash_table_insert(states, GUINT_TO_POINTER(pool->stats->id), record);
    }
    return record;
}

void pool_states_prune(GHashTable *states, const Sample *sample, GFunc farewell, void *context)
{
    g_autoptr(GHashTable) live = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < sample->pool_count; i++) {
        g_hash_table_add(live, GUINT_TO_POINTER(sample->pools[i].stats->id));
    }
    GHashTableIter each;
    void *id = NULL;
    void *record = NULL;
    g_hash_table_iter_init(&each, states);
    while (g_hash_table_iter_next(&each, &id, &record)) {
        if (!g_hash_table_contains(live, id)) {
            if (farewell != NULL) {
                farewell(record, context);
            }
            g_hash_table_iter_remove(&each);
        }
    }
}
