/* What a frozen state suggests changing. */
#pragma once

#include "model/model.h"

#define MAX_HELD_WAITS 4

/* A step that waits while its task holds a permit that others need. */
struct held_wait {
    int stage;
    int step;
    int permit;
    int32_t count;
};

/* By index in the file: a replica's copy counts for its original. */
struct suspects {
    bool is_shut_out[SCENARIO_MAX_STAGES]; /* its tasks cannot get into their pool */
    bool is_awaited[SCENARIO_MAX_STAGES];
    bool holds_threads[SCENARIO_MAX_STAGES]; /* of a pool that others cannot get into */
    bool is_short_pool[SCENARIO_MAX_POOLS];
    bool is_short_permit[SCENARIO_MAX_PERMITS];
    bool is_gathered[SCENARIO_MAX_PERMITS]; /* a task holds one and waits for another */
    struct held_wait held_waits[MAX_HELD_WAITS];
    int held_wait_count;
    bool has_leak;
    bool has_pin;
};

struct suspects suspects_find(const Model *frozen);
