/* The rules that keep a fix honest. */
#include "rules.h"

#include "base/words.h"
#include "preserved_work.h"
#include "report/burst.h"

#include <string.h>

struct submission {
    const Scenario *start;
    const struct limits *limits;
    const Scenario *design;
    GArray *rules;
};

void rule_break(struct rule *rule, int line, const char *format, ...)
{
    if (rule->problem == NULL) {
        va_list arguments;
        va_start(arguments, format);
        rule->problem = g_strdup_vprintf(format, arguments);
        va_end(arguments);
        rule->line = line;
    }
}

/* The result lasts until the next rule is added. */
G_GNUC_PRINTF(2, 3)
static struct rule *add_rule(struct submission *submission, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const struct rule rule = {.text = g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    g_array_append_val(submission->rules, rule);
    return &g_array_index(submission->rules, struct rule, submission->rules->len - 1);
}

int stage_named(const Scenario *scenario, const char *name)
{
    int i = scenario->stage_count - 1;
    while (i >= 0 && strcmp(scenario->stages[i].name, name) != 0) {
        i--;
    }
    return i;
}

int permit_named(const Scenario *scenario, const char *name)
{
    int i = scenario->permit_count - 1;
    while (i >= 0 && strcmp(scenario->permits[i].name, name) != 0) {
        i--;
    }
    return i;
}

static void keep_load(struct submission *submission)
{
    const Scenario *design = submission->design;
    int32_t least = submission->limits->at_once;
    struct rule *rule = add_rule(
        submission, least > 0 ? "Keep the load, and let in as many as is safe" : "Keep the load");
    if (design->load_count != submission->start->load_count) {
        rule_break(rule, design->loads[0].line, "A load was added or removed.");
        return;
    }
    for (int i = 0; i < design->load_count; i++) {
        const struct load *was = &submission->start->loads[i];
        const struct load *load = &design->loads[i];
        const char *stage = submission->start->stages[was->stage].name;
        if (load->stage != stage_named(design, stage) || load->requests != was->requests) {
            rule_break(rule, load->line, "This load must stay `stage: %s, requests: %d`.", stage,
                       was->requests);
        } else if (load->at_once < (least > 0 ? least : was->at_once)) {
            rule_break(rule, load->line,
                       least > 0 ? "That keeps more requests waiting than it needs to."
                                 : "In this lesson you cannot hold requests back with `at_once`.");
        }
    }
}

static void serve_everyone(struct submission *submission)
{
    struct rule *rule = add_rule(submission, "Turn nobody away in a burst");
    g_autoptr(Burst) burst = burst_play(submission->design);
    if (burst->lost_stage != SCENARIO_NONE) {
        const struct stage *stage = &submission->design->stages[burst->lost_stage];
        rule_break(rule, stage->line, "In a burst, a `%s` task fails or is turned away.",
                   stage->name);
    }
}

static void require_pool(struct rule *rule, const struct stage *stage)
{
    if (stage->pool == SCENARIO_NONE) {
        rule_break(rule, stage->line, "With no pool, every `%s` task takes a new thread.",
                   stage->name);
    }
}

static void require_pools(struct rule *rule, const Scenario *design)
{
    for (int i = 0; i < design->load_count; i++) {
        require_pool(rule, &design->stages[design->loads[i].stage]);
    }
    for (int i = 0; i < design->stage_count; i++) {
        for (int j = 0; j < design->stages[i].step_count; j++) {
            const struct step *step = &design->stages[i].steps[j];
            if (step_submits(step)) {
                require_pool(rule, &design->stages[step->stage]);
            }
        }
    }
}

static void limit_threads(struct submission *submission)
{
    const struct limits *limits = submission->limits;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "At most %d thread%s", limits->threads, plural(limits->threads));
    if (limits->core_threads > 0) {
        g_string_append_printf(text, " (%d of them core)", limits->core_threads);
    }
    if (limits->pools > 0) {
        g_string_append_printf(text, ", in %d pool%s", limits->pools, plural(limits->pools));
    }
    struct rule *rule = add_rule(submission, "%s", text->str);
    int64_t threads = 0;
    int64_t core = 0;
    for (int i = 0; i < submission->design->pool_count; i++) {
        const struct scenario_pool *pool = &submission->design->pools[i];
        threads += pool->spec.queue == LG_UNLIMITED ? pool->spec.threads : pool->spec.max_threads;
        core += pool->spec.threads;
        if (limits->pools > 0 && i >= limits->pools) {
            rule_break(rule, pool->line, "`%s` is one pool too many.", pool->name);
        } else if (threads > limits->threads) {
            rule_break(rule, pool->line, "`%s` takes the total over %d.", pool->name,
                       limits->threads);
        } else if (limits->core_threads > 0 && core > limits->core_threads) {
            rule_break(rule, pool->line, "`%s` has too many core threads.", pool->name);
        }
    }
    require_pools(rule, submission->design);
}

static void limit_permits(struct submission *submission)
{
    for (int i = 0; i < submission->start->permit_count; i++) {
        const char *name = submission->start->permits[i].name;
        int32_t most = MAX(submission->start->permits[i].size, submission->limits->permits);
        struct rule *rule = add_rule(submission, "At most %d of `%s`", most, name);
        int at = permit_named(submission->design, name);
        if (at != SCENARIO_NONE && submission->design->permits[at].size > most) {
            rule_break(rule, submission->design->permits[at].line, "`%s` may not grow to %d.", name,
                       submission->design->permits[at].size);
        }
    }
}

static void forbid_inline(struct submission *submission)
{
    const Scenario *design = submission->design;
    struct rule *rule = add_rule(submission, "No `call`, `help` or `caller-runs`");
    for (int i = 0; i < design->pool_count; i++) {
        const struct scenario_pool *pool = &design->pools[i];
        if (pool->spec.on_wait == LG_ON_WAIT_HELP ||
            pool->spec.when_full == LG_WHEN_FULL_CALLER_RUNS) {
            rule_break(rule, pool->line, "`%s` runs tasks on their submitter's thread.",
                       pool->name);
        }
    }
    for (int i = 0; i < design->stage_count; i++) {
        for (int j = 0; j < design->stages[i].step_count; j++) {
            const struct step *step = &design->stages[i].steps[j];
            if (step_calls(step)) {
                rule_break(rule, step->line, "Here `%s` must be a task of its own.",
                           design->stages[step->stage].name);
            }
        }
    }
}

static void forbid_virtual(struct submission *submission)
{
    struct rule *rule = add_rule(submission, "No virtual threads");
    for (int i = 0; i < submission->design->pool_count; i++) {
        const struct scenario_pool *pool = &submission->design->pools[i];
        if (pool->spec.on_wait == LG_ON_WAIT_SUSPEND) {
            rule_break(rule, pool->line, "`suspend` comes in a later lesson.");
        }
    }
}

static void keep_virtual(struct submission *submission)
{
    struct rule *rule = add_rule(submission, "Stay on virtual threads");
    for (int i = 0; i < submission->design->pool_count; i++) {
        const struct scenario_pool *pool = &submission->design->pools[i];
        if (pool->spec.on_wait != LG_ON_WAIT_SUSPEND) {
            rule_break(rule, pool->line, "`%s` must keep `on_wait: suspend`.", pool->name);
        }
    }
}

static bool has_moved(const struct submission *submission, int stage)
{
    const struct stage *now = &submission->design->stages[stage];
    const struct stage *was = &submission->start->stages[stage_named(submission->start, now->name)];
    return now->pool == SCENARIO_NONE || strcmp(submission->design->pools[now->pool].name,
                                                submission->start->pools[was->pool].name) != 0;
}

static void keep_apart(struct submission *submission)
{
    const Scenario *design = submission->design;
    const YamlNode *here = yaml_item(submission->limits->apart, 0);
    const YamlNode *there = yaml_item(submission->limits->apart, 1);
    struct rule *rule = add_rule(submission, "Each stage stays on its own server");
    for (guint i = 0; i < here->items->len; i++) {
        for (guint j = 0; j < there->items->len; j++) {
            int a = stage_named(design, yaml_item(here, i)->text);
            int b = stage_named(design, yaml_item(there, j)->text);
            if (a >= 0 && b >= 0 && design->stages[a].pool == design->stages[b].pool) {
                rule_break(rule, design->stages[has_moved(submission, a) ? a : b].line,
                           "`%s` and `%s` are on different servers, so they cannot share a pool.",
                           design->stages[a].name, design->stages[b].name);
            }
        }
    }
}

static void rule_clear(void *element)
{
    struct rule *rule = element;
    g_free(rule->text);
    g_free(rule->problem);
}

GArray *rules_apply(const Lesson *lesson, const Scenario *design)
{
    struct submission submission = {lesson->start, &lesson->limits, design,
                                    g_array_new(FALSE, FALSE, sizeof(struct rule))};
    g_array_set_clear_func(submission.rules, rule_clear);
    preserved_work_check(lesson->start, design,
                         add_rule(&submission, "Every stage does the same work"));
    keep_load(&submission);
    serve_everyone(&submission);
    limit_threads(&submission);
    limit_permits(&submission);
    if (lesson->limits.no_inline) {
        forbid_inline(&submission);
    }
    if (lesson->limits.no_virtual) {
        forbid_virtual(&submission);
    }
    if (lesson->start->pools[0].spec.on_wait == LG_ON_WAIT_SUSPEND) {
        keep_virtual(&submission);
    }
    if (lesson->limits.apart != NULL) {
        keep_apart(&submission);
    }
    return submission.rules;
}
