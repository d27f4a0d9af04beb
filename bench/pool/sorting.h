/* The serial parts of the quicksort. Every peer links the same machine code for them. */
#pragma once

#include <stdint.h>

struct range {
    int32_t *first;
    int32_t *last;
};

/* Hoare's partition. Returns the last of the lower part. */
int32_t *partition(struct range range);

void sort_serially(struct range range);
