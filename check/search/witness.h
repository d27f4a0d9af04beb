/* The witness tier: looks for a schedule that reaches the goal, by many guided random runs. */
#pragma once

#include "proof/counting.h"

typedef struct witness Witness;

Witness *witness_create(const struct question *question);
void witness_destroy(Witness *witness);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Witness, witness_destroy)

struct hunt {
    const Plan *plan; /* or NULL */
    int64_t fewest;   /* requests: it stops on reaching this */
    int64_t most;
    int64_t effort;
    bool is_brief;   /* it is only for advice, which is not worth a long run */
    bool is_patient; /* the first run, which is the likeliest, may take any number of moves */
};

/* Returns the schedule with the fewest requests that it found, and sets *requests; or NULL. */
GArray *witness_hunt(Witness *witness, struct hunt hunt, const struct budget *budget,
                     int64_t *requests);

/* In the latest hunt. */
int64_t witness_effort_used(const Witness *witness);

/* Whether some run was cut short for lack of memory. */
bool witness_is_out_of_memory(const Witness *witness);
