/* Small random scenarios. Sizes and loads are alike in size, which keeps them near the edge between
 * safe and frozen. */
#include "random_design.h"

#include "format/scenario.h"

#define MAX_STAGES 4
#define MAX_PERMITS 2

struct design {
    GRand *random;
    GString *text;
    int scale;
    int replicas; /* or 0 */
    int pools;
    int permits;
    int stages;
    bool once[MAX_STAGES];
    bool may_hold[MAX_STAGES][MAX_PERMITS];
};

static int below(struct design *design, int n)
{
    return g_rand_int_range(design->random, 0, n);
}

static bool one_in(struct design *design, int n)
{
    return below(design, n) == 0;
}

static int some(struct design *design)
{
    return 1 + below(design, design->scale + one_in(design, 3));
}

static void maybe(struct design *design, int odds, const char *modifier)
{
    g_string_append(design->text, one_in(design, odds) ? modifier : "");
}

static void add_pool(struct design *design)
{
    static const char *const policies[] = {"abort", "caller-runs", "block", "discard",
                                           "discard-oldest"};
    int threads = some(design);
    g_string_append_printf(design->text, "{threads: %d", threads);
    if (design->replicas > 0) {
        g_string_append_printf(design->text, ", replicas: %d", design->replicas);
    }
    maybe(design, 4, ", instant_wake: true");
    if (one_in(design, 5)) {
        g_string_append(design->text, ", on_wait: suspend}\n");
        return;
    }
    maybe(design, 3, one_in(design, 3) ? ", on_wait: help-own" : ", on_wait: help");
    if (!one_in(design, 3)) {
        int queue = one_in(design, 3) ? 0 : some(design);
        g_string_append_printf(design->text, ", queue: %d, when_full: %s", queue,
                               policies[below(design, queue > 0 ? 5 : 4)]);
    }
    if (one_in(design, 4)) {
        g_string_append_printf(design->text, ", max_threads: %d", threads + some(design));
    } else {
        maybe(design, 12, ", max_threads: unlimited");
    }
    g_string_append(design->text, "}\n");
}

static void end_step(struct design *design, bool takes_chance)
{
    maybe(design, 6, ", count: 2");
    if (takes_chance) {
        maybe(design, 4, one_in(design, 10) ? ", chance: 0%" : ", chance: 50%");
    }
    g_string_append(design->text, "}, ");
}

static void add_waiting_step(struct design *design, const char *verb, int object)
{
    g_string_append_printf(design->text, "{%s%d", verb, object);
    maybe(design, 7, ", timeout: 1s");
    maybe(design, 4, verb[0] == 'w' ? ", all: true" : "");
    maybe(design, 4, ", pinned: true");
    end_step(design, false);
}

static void add_submit(struct design *design, int stage, int child)
{
    int permit = below(design, MAX_PERMITS);
    g_string_append_printf(design->text, "{submit: s%d", child);
    if (design->may_hold[stage][permit] && !design->once[child] && one_in(design, 2)) {
        g_string_append_printf(design->text, ", hand_over: k%d", permit);
        design->may_hold[child][permit] = true;
    }
    maybe(design, 6, ", after: 1s");
    maybe(design, 6, ", pinned: true");
    end_step(design, true);
}

/* Returns false if the step that it drew does not fit here. */
static bool add_step(struct design *design, int stage, bool *submitted)
{
    int other = below(design, design->stages);
    int permit = below(design, MAX_PERMITS);
    int kind = below(design, 32);
    if (kind < 9 && (other > stage || design->once[other])) {
        add_submit(design, stage, other);
        submitted[other] = true;
        if (one_in(design, 3)) {
            add_waiting_step(design, "wait: s", other);
        }
    } else if (kind >= 9 && kind < 21 && (submitted[other] || (design->once[other] && kind == 9))) {
        add_waiting_step(design, "wait: s", other);
    } else if (kind >= 21 && kind < 25 && permit < design->permits) {
        add_waiting_step(design, "acquire: k", permit);
        design->may_hold[stage][permit] = true;
    } else if (kind >= 25 && kind < 28 && design->may_hold[stage][permit]) {
        bool leaks = one_in(design, 3);
        g_string_append_printf(design->text, "{%s: k%d", leaks ? "leak" : "release", permit);
        end_step(design, leaks);
    } else if (kind >= 28 && kind < 30 && other > stage && !design->once[other]) {
        g_string_append_printf(design->text, "{call: s%d", other);
        end_step(design, true);
    } else if (kind == 30) {
        static const char *const work[] = {"{sleep: 1s",
                                           "{sleep: 1s",
                                           "{sleep: 1s, pinned: true",
                                           "{compute: 1us",
                                           "{probe: /status/200, takes: 1s",
                                           "{probe: /delay/900, pinned: true"};
        g_string_append(design->text, work[below(design, G_N_ELEMENTS(work))]);
        end_step(design, true);
    } else if (kind == 31 && one_in(design, 2)) {
        g_string_append(design->text, one_in(design, 4) ? "{fail: x" : "{fail: x, chance: 50%");
        end_step(design, false);
    } else {
        return false;
    }
    return true;
}

static void add_stage(struct design *design, int stage)
{
    g_string_append_printf(design->text, "  s%d: {once: %s, ", stage,
                           design->once[stage] ? "true" : "false");
    if (!one_in(design, 7)) {
        g_string_append_printf(design->text, "pool: p%d, ", below(design, design->pools));
    }
    g_string_append(design->text, "steps: [");
    bool submitted[MAX_STAGES] = {0};
    for (int left = below(design, 3) + (stage == 0) + (stage + 1 < design->stages); left > 0;) {
        left -= add_step(design, stage, submitted);
    }
    g_string_append(design->text, "]}\n");
}

static void add_load(struct design *design, int stage)
{
    g_string_append_printf(design->text, "  - {stage: s%d, requests: %d", stage,
                           some(design) + below(design, design->scale));
    if (one_in(design, 4)) {
        g_string_append_printf(design->text, ", at_once: %d", some(design));
    }
    maybe(design, 7, ", after: 1s");
    g_string_append(design->text, "}\n");
}

char *random_design(guint32 seed, int scale)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct design design = {random, g_string_new("pools:\n"), .scale = scale,
                            .replicas = seed % 5 != 0    ? 0
                                        : seed % 20 != 0 ? 2
                                                         : 3};
    design.pools = 1 + below(&design, 2);
    design.permits = below(&design, MAX_PERMITS + 1);
    design.stages = 2 + below(&design, MAX_STAGES - 1);
    for (int i = 0; i < design.pools; i++) {
        g_string_append_printf(design.text, "  p%d: ", i);
        add_pool(&design);
    }
    g_string_append(design.text, "permits:\n");
    for (int i = 0; i < design.permits; i++) {
        bool per_replica = design.replicas > 0 && one_in(&design, 2);
        g_string_append_printf(design.text,
                               per_replica ? "  k%d: {per_replica: %d}\n" : "  k%d: %d\n", i,
                               some(&design) + below(&design, 2));
    }
    g_string_append(design.text, "stages:\n");
    for (int s = 0; s < design.stages; s++) {
        design.once[s] = one_in(&design, s == 0 ? 16 : 7);
    }
    for (int s = 0; s < design.stages; s++) {
        add_stage(&design, s);
    }
    g_string_append(design.text, "load:\n");
    add_load(&design, 0);
    if (one_in(&design, 3)) {
        add_load(&design, below(&design, design.stages));
    }
    return g_string_free(design.text, FALSE);
}

/* Shapes that chance alone seldom builds. */
static const char *const shapes[] = {
    "blocking-submit", "caller-runs",     "connection-across-tasks",
    "discarded-task",  "mutual-wait",     "nested-fan-out",
    "permit-leak",     "pinned-carriers", "safe-by-order",
    "safe-by-order",   "timed-wait",      "two-connections",
    "two-services",
};

GStrv random_variant(guint32 seed, int scale, const char **name)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GString) text = g_string_new(NULL);
    struct design design = {random, text, .scale = scale + 1};
    *name = shapes[below(&design, G_N_ELEMENTS(shapes))];
    g_autoptr(Scenario) shape = scenario_load(*name, NULL, NULL);
    for (int i = 0; i < shape->pool_count; i++) {
        g_string_append_printf(text, "pools.%s", shape->pools[i].name);
        if (one_in(&design, 3)) {
            g_string_append_printf(text, ".threads=%d\n", some(&design));
        } else {
            g_string_append_c(text, '=');
            add_pool(&design);
        }
    }
    for (int i = 0; i < shape->permit_count; i++) {
        g_string_append_printf(text, "permits.%s=%d\n", shape->permits[i].name, some(&design));
    }
    for (int i = 0; i < shape->load_count; i++) {
        g_string_append_printf(text, "load.%d.requests=%d\n", i,
                               some(&design) + below(&design, scale + 1));
        if (one_in(&design, 3)) {
            g_string_append_printf(text, "load.%d.at_once=%d\n", i, some(&design));
        }
    }
    return g_strsplit(g_strchomp(text->str), "\n", -1);
}
