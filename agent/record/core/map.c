/* Open addressing, at most half full. A slot is empty while its value is 0. */
#include "core/map.h"

#include <stdlib.h>
#include <string.h>

struct map_slot {
    uint64_t key;
    uint64_t value;
};

static struct map_slot *find_slot(const struct map *map, uint64_t key)
{
    size_t at = (size_t)(hash_mix(0, key) >> 32) & (map->capacity - 1);
    while (map->slots[at].value != 0 && map->slots[at].key != key) {
        at = (at + 1) & (map->capacity - 1);
    }
    return &map->slots[at];
}

uint64_t map_get(const struct map *map, uint64_t key)
{
    return map->capacity > 0 ? find_slot(map, key)->value : 0;
}

static bool grow(struct map *map)
{
    struct map larger = {.capacity = map->capacity > 0 ? 2 * map->capacity : 256,
                         .count = map->count};
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (larger.slots == NULL) {
        return false;
    }
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->slots[i].value != 0) {
            *find_slot(&larger, map->slots[i].key) = map->slots[i];
        }
    }
    free(map->slots);
    *map = larger;
    return true;
}

bool map_put(struct map *map, uint64_t key, uint64_t value)
{
    if (2 * map->count >= map->capacity && !grow(map)) {
        return false;
    }
    struct map_slot *slot = find_slot(map, key);
    map->count += slot->value == 0;
    *slot = (struct map_slot){key, value};
    return true;
}

uint64_t hash_bytes(const char *bytes, size_t length)
{
    uint64_t hash = length;
    for (size_t i = 0; i < length; i++) {
        hash = hash_mix(hash, (unsigned char)bytes[i]);
    }
    return hash;
}

uint64_t hash_text(const char *text)
{
    return hash_bytes(text, strlen(text));
}

uint64_t hash_numbers(const int64_t *numbers, size_t count)
{
    uint64_t hash = count;
    for (size_t i = 0; i < count; i++) {
        hash = hash_mix(hash, (uint64_t)numbers[i]);
    }
    return hash;
}
