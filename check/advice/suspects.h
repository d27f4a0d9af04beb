/* What a frozen state suggests changing. */
#pragma once

#include "model/model.h"

/* By index in the file: a replica's copy counts for its original. */
struct suspects {
    bool is_shut_out[SCENARIO_MAX_STAGES]; /* its tasks cannot get into their pool */
    bool is_awaited[SCENARIO_MAX_STAGES];
    bool is_short_pool[SCENARIO_MAX_POOLS];
    bool is_short_permit[SCENARIO_MAX_PERMITS];
    bool has_leak;
    bool has_pin;
};

struct suspects suspects_find(const Model *frozen);
