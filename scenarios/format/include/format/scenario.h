/* A scenario: a pool design and its load, as docs/scenarios.md describes them.
 *
 * A loaded scenario has passed every check. Names are UTF-8 with no control characters, and fit
 * LG_NAME_BYTES. Other text is valid UTF-8, and needs terminal_printable before it is shown. */
#pragma once

#include "base/pool_spec.h"
#include "format/step.h"

#define SCENARIO_MAX_POOLS 256
#define SCENARIO_MAX_PERMITS 256
#define SCENARIO_MAX_STAGES 4096
#define SCENARIO_MAX_STEPS 256 /* in one stage */
#define SCENARIO_MAX_LOADS 4096
#define SCENARIO_MAX_COUNT 1000000
#define SCENARIO_MAX_REQUESTS 1000000000
#define SCENARIO_MAX_PEAKS 24 /* in one load */
#define SCENARIO_MAX_REPLICAS 1000
/* The limits above are on the file. This one is on all the copies that replicas add. */
#define SCENARIO_MAX_COPIES 10000

/* For the index of a pool, permit or stage. */
#define SCENARIO_NONE (-1)

/* From best to worst, and then the answer that no scenario can expect. */
enum verdict {
    VERDICT_SAFE,
    VERDICT_STALL,
    VERDICT_DEADLOCK,
    VERDICT_UNKNOWN,
};

/* Replicas are plain pools, permits, stages and loads. Each array starts with what the file lists,
 * as the first replica has it, and the copies for the other replicas follow. */
struct lineage {
    const char *key; /* its name in the file, for settings: "app" for "app[3]". NULL for a load */
    int original;    /* its own index, unless it is such a copy */
    int replica;     /* from 1, or 0 if there is only one of it */
    int copies;      /* where its original's copies start */
};

/* The index of what `replica`, from 1, has in the place of this pool, permit, stage or load. */
static inline int lineage_index(const struct lineage *lineage, int replica)
{
    return lineage->replica == 0 || replica == 1 ? lineage->original
                                                 : lineage->copies + replica - 2;
}

struct stage {
    const char *name;
    int pool; /* SCENARIO_NONE: each task has a thread of its own */
    bool once;
    struct step *steps;
    int step_count;
    int line;
    struct lineage lineage;
};

struct scenario_pool {
    const char *name;
    struct pool_spec spec;
    bool instant_wake;
    int line;
    struct lineage lineage;
};

struct scenario_permit {
    const char *name;
    int32_t size;
    bool is_lock; /* its size is 1, and no advice may raise it */
    int line;
    struct lineage lineage;
};

/* A time in which a load has another rate. */
struct peak {
    int64_t start_ns;
    int64_t length_ns;
    int64_t repeat_ns; /* 0 if it comes once */
    double rate_per_s;
};

/* How a load's requests are given to replicas. */
struct spread {
    bool is_random;   /* or else each takes its turn */
    int32_t hot;      /* the first this many replicas, which may be none, */
    double hot_share; /* get this fraction of the requests */
};

/* A load and its copies, one for each replica, have one `requests` and one `at_once` between them,
 * which any of them may use up. */
struct load {
    int stage;
    int32_t requests;
    int32_t at_once; /* LG_UNLIMITED if it is left out */
    struct span after;
    struct span every;
    double rate_per_s; /* 0 if it is left out */
    struct peak peaks[SCENARIO_MAX_PEAKS];
    int peak_count;
    struct spread spread;
    int line;
    struct lineage lineage;
};

typedef struct scenario {
    const char *name;   /* the built-in name, or the file's without its folder and extension */
    const char *file;   /* what to show before ":line" */
    const char *about;  /* or NULL */
    const char *source; /* or NULL */
    struct scenario_pool *pools;
    int pool_count;
    struct scenario_permit *permits;
    int permit_count;
    struct stage *stages;
    int stage_count;
    struct load *loads;
    int load_count;    /* from 1 */
    int written_loads; /* the same without copies */
    int32_t replicas;  /* 0 if no pool has any */
    /* The cores that compute steps share, or 0 for no limit. Stages have a quota between them if
     * they have the same `lineage.replica`. */
    double cpu_quota;
    enum verdict expect;
    GStringChunk *strings; /* owns all the text above */
    GBytes *document;      /* with `settings`, what it was read from */
    GStrv settings;
} Scenario;

/* How many replicas take the load's requests: 1 if it has no copies. */
static inline int load_copies(const Scenario *scenario, const struct load *load)
{
    return load->lineage.replica > 0 ? scenario->replicas : 1;
}

/* Reads YAML or JSON. `file` names it in errors, which read "file:line:column: what is wrong".
 *
 * `settings`, which may be NULL, is a list that ends with NULL of changes to make first, each
 * PATH=VALUE with a YAML value: "pools.shared.threads=8", "load.0.at_once=4". */
Scenario *scenario_parse(const char *text, size_t length, const char *file,
                         const char *const *settings, GError **error);

/* The same for a file, "-" for standard input, or else the name of a built-in scenario. */
Scenario *scenario_load(const char *argument, const char *const *settings, GError **error);

/* Reads the scenario's document again, with more settings after its own. */
Scenario *scenario_with(const Scenario *scenario, const char *const *settings, GError **error);

/* A copy that shares nothing mutable, for trying other sizes. Its arrays may be resized with
 * g_renew. */
Scenario *scenario_copy(const Scenario *scenario);

void scenario_destroy(Scenario *scenario);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scenario, scenario_destroy)

/* The word of the file: "deadlock". */
const char *verdict_name(enum verdict verdict);

/* The name of the stage or permit that follows the step's verb, or NULL if it is neither. */
const char *step_object(const Scenario *scenario, const struct step *step);

/* Whether the table of verbs describes every step. If not, nothing can be proved. */
bool scenario_is_described(const Scenario *scenario);
