/* A state as bytes. States that differ only in which of several like tasks is which nearly always
 * get the same bytes, and states that can behave differently never do. */
#pragma once

#include "model/model.h"

typedef struct key_writer KeyWriter;

KeyWriter *key_writer_create(void);
void key_writer_destroy(KeyWriter *writer);

struct key {
    const uint8_t *bytes; /* valid until the next call */
    uint32_t length;
    uint64_t hash;
};

/* `with_arrivals` includes how many requests each load has had. */
struct key state_key(KeyWriter *writer, const Model *model, bool with_arrivals);
