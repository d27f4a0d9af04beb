/* Each kind of fix, written as the settings that make it. */
#include "fix_settings.h"

#include <jansson.h>
#include <string.h>

G_GNUC_PRINTF(2, 3)
static void add(GStrvBuilder *settings, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *setting = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_strv_builder_add(settings, setting);
}

/* A name as a YAML value. A JSON string is one. */
static char *quoted(const char *name)
{
    if (g_regex_match_simple("^\\w[\\w.-]*$", name, 0, 0)) {
        return g_strdup(name);
    }
    json_auto_t *string = json_string(name);
    return json_dumps(string, JSON_ENCODE_ANY);
}

static bool has_pool(const Scenario *scenario, const char *name)
{
    for (int i = 0; i < scenario->pool_count; i++) {
        if (strcmp(scenario->pools[i].lineage.key, name) == 0) {
            return true;
        }
    }
    return false;
}

/* Whether there is such a stage, and it is not a replica's copy. Copies come last. */
static bool is_written(const Scenario *scenario, int stage)
{
    return stage < scenario->stage_count && scenario->stages[stage].lineage.original == stage;
}

static void give_own_pool(GStrvBuilder *settings, const Scenario *scenario,
                          const struct stage *stage)
{
    if (stage->pool == SCENARIO_NONE) {
        return;
    }
    g_autofree char *name = g_strdelimit(g_strconcat(stage->lineage.key, "-pool", NULL), ".=", '-');
    while (has_pool(scenario, name)) {
        g_autofree char *taken = name;
        name = g_strconcat(taken, "-2", NULL);
    }
    g_autofree char *value = quoted(name);
    const struct pool_spec *shared = &scenario->pools[stage->pool].spec;
    add(settings, "pools.%s.threads=%d", name, shared->threads);
    if (shared->on_wait != LG_ON_WAIT_BLOCK) {
        add(settings, "pools.%s.on_wait=%s", name, on_wait_name(shared->on_wait));
    }
    if (scenario->pools[stage->pool].lineage.replica > 0) {
        add(settings, "pools.%s.replicas=%d", name, scenario->replicas);
    }
    add(settings, "stages.%s.pool=%s", stage->lineage.key, value);
}

/* Sets a step to `verb: object`, with the count of the one that it replaces. */
static void replace_step(GStrvBuilder *settings, const struct stage *stage, int index,
                         enum verb verb, const char *object, double chance)
{
    g_autofree char *value = quoted(object);
    g_autoptr(GString) modifiers = g_string_new(NULL);
    if (stage->steps[index].count > 1) {
        g_string_append_printf(modifiers, ", count: %d", stage->steps[index].count);
    }
    if (chance < 1) {
        g_string_append_printf(modifiers, ", chance: %.10g%%", 100 * chance);
    }
    add(settings, "stages.%s.steps.%d={%s: %s%s}", stage->lineage.key, index, verb_name(verb),
        value, modifiers->str);
}

/* From the last step back, so that a removal does not move the steps still to be changed. */
static void call_inline(GStrvBuilder *settings, const Scenario *scenario, const struct stage *stage,
                        int child)
{
    bool is_awaited = false;
    for (int i = stage->step_count - 1; i >= 0; i--) {
        const struct step *step = &stage->steps[i];
        if (step->stage == child && step_awaits_children(step)) {
            is_awaited = true;
            add(settings, "stages.%s.steps.%d=", stage->lineage.key, i);
        } else if (step->stage == child && step_submits(step) && is_awaited) {
            replace_step(settings, stage, i, VERB_CALL, scenario->stages[child].lineage.key,
                         step->chance);
        }
    }
}

static void change_stage(GStrvBuilder *settings, const Scenario *scenario,
                         const struct stage *stage, enum fix_kind kind, int subject)
{
    if (kind == FIX_INLINE) {
        call_inline(settings, scenario, stage, subject);
        return;
    }
    for (int i = 0; i < stage->step_count; i++) {
        const struct step *step = &stage->steps[i];
        if (kind == FIX_RELEASE && step_leaks(step)) {
            replace_step(settings, stage, i, VERB_RELEASE,
                         scenario->permits[step->permit].lineage.key, 1);
        } else if (kind == FIX_UNPIN && step->pinned) {
            add(settings, "stages.%s.steps.%d.pinned=false", stage->lineage.key, i);
        }
    }
}

static void set_threads(GStrvBuilder *settings, const Scenario *scenario, const char *pool,
                        int64_t threads)
{
    g_autofree char *setting = g_strdup_printf("pools.%s.threads=%" G_GINT64_FORMAT, pool, threads);
    g_strv_builder_add(settings, setting);
    /* The loader refuses this alone if the file has a lower `max_threads`. */
    g_autoptr(Scenario) changed = scenario_with(scenario, (const char *[]){setting, NULL}, NULL);
    if (changed == NULL) {
        add(settings, "pools.%s.max_threads=%" G_GINT64_FORMAT, pool, threads);
    }
}

static void add_change(GStrvBuilder *settings, const Scenario *scenario,
                       const struct change *change)
{
    int subject = change->subject;
    int64_t size = change->size;
    switch (change->kind) {
    case FIX_OWN_POOL:
        for (int s = 0; is_written(scenario, s); s++) {
            if (s == subject || subject == SCENARIO_NONE) {
                give_own_pool(settings, scenario, &scenario->stages[s]);
            }
        }
        break;
    case FIX_INLINE:
    case FIX_RELEASE:
    case FIX_UNPIN:
        for (int s = 0; is_written(scenario, s); s++) {
            change_stage(settings, scenario, &scenario->stages[s], change->kind, subject);
        }
        break;
    case FIX_REJECT:
        add(settings, "pools.%s.when_full=abort", scenario->pools[subject].lineage.key);
        break;
    case FIX_THREADS:
        set_threads(settings, scenario, scenario->pools[subject].lineage.key, size);
        break;
    case FIX_PERMITS:
        add(settings, "permits.%s%s=%" G_GINT64_FORMAT, scenario->permits[subject].lineage.key,
            scenario->permits[subject].lineage.replica > 0 ? ".per_replica" : "", size);
        break;
    case FIX_AT_ONCE:
        for (int i = 0; i < scenario->written_loads; i++) {
            if (size < scenario->loads[i].at_once) {
                add(settings, "load.%d.at_once=%" G_GINT64_FORMAT, i, size);
            }
        }
        break;
    }
}

GStrv fix_settings(const Scenario *scenario, const struct changes *changes)
{
    g_autoptr(GStrvBuilder) settings = g_strv_builder_new();
    for (int i = 0; i < changes->count; i++) {
        add_change(settings, scenario, &changes->of[i]);
    }
    return g_strv_builder_end(settings);
}
