/* Judges a student's fix. */
#include "judge.h"

#include "base/json_text.h"
#include "check/render.h"
#include "own_design.h"
#include "report/review_playback.h"
#include "rules.h"

static const struct check_options budget = {.memory_bytes = 128 << 20};

json_t *judge_rules(const Lesson *lesson)
{
    g_autoptr(GArray) rules = rules_apply(lesson, lesson->start);
    json_t *texts = json_array();
    for (guint i = 0; i < rules->len; i++) {
        json_array_append_new(texts, json_string(g_array_index(rules, struct rule, i).text));
    }
    json_array_append_new(texts, json_string(lesson->limits.any_load
                                                 ? "The checker proves it safe at any load"
                                                 : "The checker proves it safe at this load"));
    return texts;
}

static json_t *problem_json(int line, const char *message)
{
    return json_pack("{si so}", "line", line, "message", json_text(message));
}

/* Returns whether the design keeps every rule. */
static bool add_rule_problems(const Lesson *lesson, const Scenario *design, json_t *problems)
{
    g_autoptr(GArray) rules = rules_apply(lesson, design);
    bool keeps_all = true;
    for (guint i = 0; i < rules->len; i++) {
        const struct rule *rule = &g_array_index(rules, struct rule, i);
        keeps_all &= rule->problem == NULL;
        json_array_append_new(problems, rule->problem != NULL
                                            ? problem_json(rule->line, rule->problem)
                                            : json_null());
    }
    return keeps_all;
}

static json_t *freeze_problem(const Review *review, const char *subject)
{
    if (review->fault == NULL) {
        return problem_json(0, "The checker could not decide in time. Try a simpler design.");
    }
    g_autofree char *message =
        g_strdup_printf("%s can still %s here.", subject,
                        review->result->verdict == VERDICT_STALL ? "stall" : "freeze");
    return problem_json(review->fault->line, message);
}

/* Explains the fixes that students most often try in vain. NULL if this is none of them. */
static const char *advice_on(const Review *review)
{
    const struct step *fault = review->fault;
    if (fault != NULL && step_acquires(fault) && fault->count > 1) {
        return "`count` repeats a step, so it takes the permits one at a time. Every task can "
               "still get its first and then wait for another.";
    }
    if (review->result->verdict == VERDICT_STALL) {
        return "A timed wait does not help. The task holds all that it held before until its time "
               "runs out, so nothing moves, and then its request fails.";
    }
    return NULL;
}

/* Takes the reference to `problem`, which is NULL for a pass. */
static void conclude(json_t *judgement, const Review *review, json_t *problem)
{
    json_array_append_new(json_object_get(judgement, "problems"),
                          problem != NULL ? problem : json_null());
    json_set_flag(judgement, "passed", problem == NULL);
    json_object_set_new(judgement, "advice", json_text(advice_on(review)));
    json_object_set_new(judgement, "playback", review_playback_json(review));
}

/* For a design that is safe only because its load is small: shows the freeze at a greater one. */
static void conclude_at_load(json_t *judgement, const Scenario *design, int32_t requests)
{
    g_autoptr(Scenario) busier = scenario_copy(design);
    for (int i = 0; i < busier->load_count; i++) {
        busier->loads[i].requests = requests;
    }
    struct check_options options = budget;
    options.verdict_only = true;
    g_autoptr(Review) review = review_scenario(busier, &options);
    conclude(judgement, review, freeze_problem(review, "With more requests, it"));
}

static void add_review(const Lesson *lesson, const Scenario *design, json_t *judgement)
{
    g_autoptr(Review) review = review_scenario(design, &budget);
    const CheckResult *result = review->result;
    g_autofree char *margin = margin_text(design, result);
    json_object_set_new(judgement, "margin", json_text(margin));

    bool is_safe = result->verdict == VERDICT_SAFE;
    if (is_safe && (result->any_load || !lesson->limits.any_load)) {
        conclude(judgement, review, NULL);
    } else if (is_safe && result->worse_at <= SCENARIO_MAX_REQUESTS) {
        conclude_at_load(judgement, design, (int32_t)result->worse_at);
    } else {
        conclude(judgement, review, freeze_problem(review, "It"));
    }
}

json_t *judge_design(const Lesson *lesson, const char *text, size_t length)
{
    json_t *problems = json_array();
    json_t *judgement = json_pack("{sb so}", "passed", false, "problems", problems);
    json_t *error = NULL;
    g_autoptr(Scenario) design = design_parse(text, length, &error);
    if (design == NULL) {
        json_object_set_new(judgement, "error", error);
    } else if (add_rule_problems(lesson, design, problems)) {
        add_review(lesson, design, judgement);
    }
    return judgement;
}
