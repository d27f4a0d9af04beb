/* Between a scenario and a plain list of sizes. */
#include "sizes.h"

#include "base/error.h"
#include "base/nearest.h"

static const struct lineage *lineage_of(const Scenario *scenario, const struct knob *knob)
{
    return knob->is_pool ? &scenario->pools[knob->index].lineage
                         : &scenario->permits[knob->index].lineage;
}

static int copy_count(const Scenario *scenario, const struct lineage *lineage)
{
    return lineage->replica > 0 ? scenario->replicas : 1;
}

static bool is_used(const Scenario *scenario, const struct knob *knob)
{
    for (int s = 0; s < scenario->stage_count; s++) {
        const struct stage *stage = &scenario->stages[s];
        if (knob->is_pool && stage->pool == knob->index) {
            return true;
        }
        for (int i = 0; i < stage->step_count && !knob->is_pool; i++) {
            if (stage->steps[i].permit == knob->index) {
                return true;
            }
        }
    }
    return false;
}

static GArray *all_knobs(const Scenario *scenario)
{
    GArray *knobs = g_array_new(FALSE, FALSE, sizeof(struct knob));
    for (int i = 0; i < scenario->pool_count && scenario->pools[i].lineage.original == i; i++) {
        const struct scenario_pool *pool = &scenario->pools[i];
        const struct knob knob = {pool->lineage.key, true, i, .was = pool->spec.threads};
        g_array_append_val(knobs, knob);
    }
    for (int i = 0; i < scenario->permit_count && scenario->permits[i].lineage.original == i; i++) {
        const struct scenario_permit *permit = &scenario->permits[i];
        const struct knob knob = {permit->lineage.key, false, i, .was = permit->size};
        if (!permit->is_lock) {
            g_array_append_val(knobs, knob);
        }
    }
    return knobs;
}

static bool check_kept(const GArray *knobs, const char *const *kept, GError **error)
{
    g_autofree const char **names = g_new0(const char *, knobs->len + 1);
    for (guint i = 0; i < knobs->len; i++) {
        names[i] = g_array_index(knobs, struct knob, i).name;
    }
    for (size_t i = 0; kept != NULL && kept[i] != NULL; i++) {
        if (!g_strv_contains(names, kept[i])) {
            g_autofree char *hint = nearest_hint(kept[i], names);
            return error_set(error, "--keep: there is no pool or permit '%s'; %s", kept[i], hint);
        }
    }
    return true;
}

GArray *sizes_find(const Scenario *scenario, const char *const *kept, GError **error)
{
    g_autoptr(GArray) knobs = all_knobs(scenario);
    if (!check_kept(knobs, kept, error)) {
        return NULL;
    }
    for (guint i = knobs->len; i-- > 0;) {
        const struct knob *knob = &g_array_index(knobs, struct knob, i);
        if (!is_used(scenario, knob) || (kept != NULL && g_strv_contains(kept, knob->name))) {
            g_array_remove_index(knobs, i);
        }
    }
    if (knobs->len == 0) {
        error_set(error, "%s: there is no pool or permit to tune", scenario->file);
        return NULL;
    }
    return g_steal_pointer(&knobs);
}

static void add(GStrvBuilder *settings, const struct knob *knob, const char *key, int32_t size)
{
    g_autofree char *setting =
        g_strdup_printf("%s.%s%s=%d", knob->is_pool ? "pools" : "permits", knob->name, key, size);
    g_strv_builder_add(settings, setting);
}

/* A pool of fixed size stays one, even if the file spells out its `max_threads`. */
static bool needs_max(const Scenario *scenario, const struct knob *knob, int32_t size)
{
    const struct pool_spec *spec = &scenario->pools[knob->index].spec;
    if (spec->max_threads > spec->threads) {
        return size > spec->max_threads;
    }
    g_autofree char *removal = g_strdup_printf("pools.%s.max_threads=", knob->name);
    g_autoptr(Scenario) without = scenario_with(scenario, (const char *[]){removal, NULL}, NULL);
    return without != NULL;
}

GStrv sizes_settings(const Scenario *scenario, const GArray *knobs, const int32_t *sizes)
{
    g_autoptr(GStrvBuilder) settings = g_strv_builder_new();
    for (guint i = 0; i < knobs->len; i++) {
        const struct knob *knob = &g_array_index(knobs, struct knob, i);
        if (sizes[i] == knob->was) {
            continue;
        }
        if (!knob->is_pool) {
            bool per_replica = scenario->permits[knob->index].lineage.replica > 0;
            add(settings, knob, per_replica ? ".per_replica" : "", sizes[i]);
            continue;
        }
        add(settings, knob, ".threads", sizes[i]);
        if (needs_max(scenario, knob, sizes[i])) {
            add(settings, knob, ".max_threads", sizes[i]);
        }
    }
    return g_strv_builder_end(settings);
}

static void resize_pool(struct pool_spec *spec, int32_t size)
{
    spec->max_threads = spec->max_threads > spec->threads ? MAX(spec->max_threads, size) : size;
    spec->threads = size;
}

Scenario *sizes_apply(const Scenario *scenario, const GArray *knobs, const int32_t *sizes)
{
    Scenario *copy = scenario_copy(scenario);
    for (guint k = 0; k < knobs->len; k++) {
        const struct knob *knob = &g_array_index(knobs, struct knob, k);
        const struct lineage *lineage = lineage_of(scenario, knob);
        for (int replica = 1; replica <= copy_count(scenario, lineage); replica++) {
            int index = lineage_index(lineage, replica);
            if (knob->is_pool) {
                resize_pool(&copy->pools[index].spec, sizes[k]);
            } else {
                copy->permits[index].size = sizes[k];
            }
        }
    }
    return copy;
}

int32_t sizes_peak(const struct knob *knob, const Simulation *simulation)
{
    const Scenario *scenario = simulation->scenario;
    const struct lineage *lineage = lineage_of(scenario, knob);
    const struct resource_figures *figures =
        knob->is_pool ? simulation->pools : simulation->permits;
    int32_t peak = 0;
    for (int replica = 1; replica <= copy_count(scenario, lineage); replica++) {
        const struct resource_figures *copy = &figures[lineage_index(lineage, replica)];
        peak = MAX(peak, copy->used.peak + copy->lost);
    }
    return peak;
}
