/* A table from 64-bit hashes to numbers. It has no lock of its own. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Start with a zeroed struct. */
struct map {
    struct map_slot *slots;
    size_t capacity;
    size_t count;
};

/* 0 if the key is not there. */
uint64_t map_get(const struct map *map, uint64_t key);

/* False if memory ran out. */
bool map_put(struct map *map, uint64_t key, uint64_t value);

static inline uint64_t hash_mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value ^ (hash >> 29)) * UINT64_C(0x9e3779b97f4a7c15) + 1;
    return (hash ^ (hash >> 32)) * UINT64_C(0xd6e8feb86659fd93);
}

uint64_t hash_bytes(const char *bytes, size_t length);
uint64_t hash_text(const char *text);
uint64_t hash_numbers(const int64_t *numbers, size_t count);

#define HASH_OF(...)                                                                               \
    hash_numbers((const int64_t[]){__VA_ARGS__},                                                   \
                 sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t))
