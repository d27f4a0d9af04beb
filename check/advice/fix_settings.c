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

static bool is_taken(const Scenario *scenario, const char *name)
{
    bool taken = false;
    for (int i = 0; i < scenario->pool_count; i++) {
        taken |= strcmp(scenario->pools[i].lineage.key, name) == 0;
    }
    for (int i = 0; i < scenario->permit_count; i++) {
        taken |= strcmp(scenario->permits[i].lineage.key, name) == 0;
    }
    return taken;
}

/* A name for a new pool or permit that can stand in the path of a setting. */
static char *new_name(const Scenario *scenario, const char *stem, const char *ending)
{
    char *name = g_strdelimit(g_strconcat(stem, ending, NULL), ".=", '-');
    while (is_taken(scenario, name)) {
        g_autofree char *taken = name;
        name = g_strconcat(taken, "-2", NULL);
    }
    return name;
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
    g_autofree char *name = new_name(scenario, stage->lineage.key, "-pool");
    g_autofree char *value = quoted(name);
    const struct pool_spec *shared = &scenario->pools[stage->pool].spec;
    add(settings, "pools.%s.threads=%d", name, shared->threads);
    if (shared->on_wait != LG_ON_WAIT_BLOCK) {
        add(settings, "pools.%s.on_wait=%s", name, pool_spec_on_wait(shared));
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
                        int child, bool only_if_awaited)
{
    bool is_awaited = !only_if_awaited;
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
    if (kind == FIX_INLINE || kind == FIX_INLINE_OUTER) {
        call_inline(settings, scenario, stage, subject, kind == FIX_INLINE);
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

static void insert_step(GStrvBuilder *settings, const struct stage *stage, int index,
                        enum verb verb, const char *permit, int64_t count)
{
    g_autofree char *value = quoted(permit);
    g_autofree char *repeat =
        count > 1 ? g_strdup_printf(", count: %" G_GINT64_FORMAT, count) : g_strdup("");
    add(settings, "stages.%s.steps.+%d={%s: %s%s}", stage->lineage.key, index, verb_name(verb),
        value, repeat);
}

/* A request's caller is a thread of its own. */
static void take_requests_out_of_pool(GStrvBuilder *settings, const Scenario *scenario, int stage)
{
    for (int i = 0; i < scenario->written_loads; i++) {
        if (scenario->loads[i].stage == stage) {
            add(settings, "stages.%s.pool=", scenario->stages[stage].lineage.key);
            return;
        }
    }
}

/* Puts the lock around all of the stage's acquires of the permit, if it takes more than one. */
static void gather_in_stage(GStrvBuilder *settings, const struct stage *stage, int permit,
                            const char *lock)
{
    int first = 0;
    int last = 0;
    int64_t taken = 0;
    for (int i = 0; i < stage->step_count; i++) {
        if (step_acquires(&stage->steps[i]) && stage->steps[i].permit == permit) {
            first = taken == 0 ? i : first;
            last = i;
            taken += stage->steps[i].count;
        }
    }
    if (taken > 1) {
        insert_step(settings, stage, last + 1, VERB_RELEASE, lock, 1);
        insert_step(settings, stage, first, VERB_ACQUIRE, lock, 1);
    }
}

static void gather_under_lock(GStrvBuilder *settings, const Scenario *scenario, int permit)
{
    const struct lineage *lineage = &scenario->permits[permit].lineage;
    g_autofree char *lock = new_name(scenario, lineage->key, "-gather");
    add(settings, "permits.%s%s=lock", lock, lineage->replica > 0 ? ".per_replica" : "");
    for (int s = 0; is_written(scenario, s); s++) {
        gather_in_stage(settings, &scenario->stages[s], permit, lock);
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
    case FIX_RELEASE_FIRST:
        insert_step(settings, &scenario->stages[subject], change->step, VERB_RELEASE,
                    scenario->permits[change->permit].lineage.key, size);
        break;
    case FIX_GATHER:
        gather_under_lock(settings, scenario, subject);
        break;
    case FIX_INLINE_OUTER:
        take_requests_out_of_pool(settings, scenario, subject);
        G_GNUC_FALLTHROUGH;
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
