/* Finds small pool and permit sizes that meet a goal, and that the checker proves safe. */
#pragma once

#include "check/check.h"
#include "studies/goal.h"

/* No size above this is tried, unless the scenario has it already. */
#define TUNE_MAX_SIZE 100000

/* A size that tuning may change: a pool's core threads, or a number of permits. With replicas it is
 * the size of each copy. */
struct knob {
    const char *name; /* as the file has it */
    bool is_pool;
    int index; /* in the scenario */
    int32_t was;
    int32_t size;
};

enum tuning_outcome {
    TUNING_FOUND,
    TUNING_TOO_SLOW, /* no sizes that were tried meet the goal */
    TUNING_UNSAFE,   /* some do, but none of those was proved safe */
};

struct tune_request {
    struct goal goal;
    int runs;                /* with successive seeds, each of which must meet the goal */
    const char *const *kept; /* NULL, or names to leave alone in a list that ends with NULL */
};

typedef struct {
    const Scenario *scenario; /* must outlive the result */
    enum tuning_outcome outcome;
    struct goal goal; /* with its `most_lost` filled in */
    int runs;
    int designs_tried;
    /* Of struct knob. Unless they were FOUND, the sizes are only those that came nearest. */
    GArray *knobs;
    struct attainment attainment;
    GStrv settings;     /* that give those sizes, as --set takes them */
    Scenario *checked;  /* with them, and with all the load that was simulated */
    CheckResult *proof; /* of that; NULL for TOO_SLOW */
} Tuning;

/* No size that it finds can be one lower. `goes_on` is called only on the caller's thread. */
Tuning *tune(const Scenario *scenario, const struct simulate_options *options,
             const struct tune_request *request, GError **error);

void tuning_destroy(Tuning *tuning);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tuning, tuning_destroy)
