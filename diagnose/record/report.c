/* What `lifeguard record` says when the command has ended. */
#include "draft.h"

#include "check/render.h"

#include <string.h>

void design_weigh_guesses(Design *design)
{
    const char *yaml = design->wary_yaml;
    if (yaml == NULL) {
        return;
    }
    g_autoptr(Scenario) scenario = scenario_parse(yaml, strlen(yaml), "recording", NULL, NULL);
    g_autoptr(CheckResult) result = scenario != NULL ? check_scenario(scenario, NULL) : NULL;
    if (result == NULL || result->verdict != VERDICT_SAFE || !result->any_load) {
        for (guint i = 0; i < design->guesses->len; i++) {
            add_sentence(design->doubts, design->guesses->pdata[i]);
        }
    }
}

enum verdict design_verdict(const Design *design, const Review *review)
{
    if (review == NULL) {
        return VERDICT_UNKNOWN;
    }
    const CheckResult *result = review->result;
    bool is_doubtful = design->doubts->len > 0 || !result->any_load;
    return result->verdict == VERDICT_SAFE && is_doubtful ? VERDICT_UNKNOWN : result->verdict;
}

static void add_list(const char *heading, const GPtrArray *sentences, GString *out)
{
    g_string_append(out, sentences->len > 0 ? heading : "");
    for (guint i = 0; i < sentences->len; i++) {
        g_string_append_printf(out, "  %s\n", (const char *)sentences->pdata[i]);
    }
}

static void add_place(const struct step *step, const char *before, const char *after, GString *out)
{
    if (step->at != NULL) {
        g_string_append_printf(out, "%s%s:%d%s", before, step->at, step->at_line, after);
    }
}

static void add_fault(const Review *review, GString *out)
{
    const Scenario *scenario = review->scenario;
    const struct stage *stage = review->fault_stage;
    const struct step *fault = review->fault;
    g_string_append_printf(out, "  %s", stage->name);
    add_place(fault, " (", ")", out);
    g_string_append_printf(out, " waits for %s", step_object(scenario, fault));
    for (const struct step *step = stage->steps; step_awaits_children(fault) && step < fault;
         step++) {
        int pool = scenario->stages[fault->stage].pool;
        if (step_submits(step) && step->stage == fault->stage && pool != SCENARIO_NONE) {
            g_string_append_printf(out, ", submitted to %s",
                                   pool == stage->pool ? "the same pool"
                                                       : scenario->pools[pool].name);
            add_place(step, " at ", "", out);
            break;
        }
    }
    g_string_append_c(out, '\n');
}

static void add_finding(const Review *review, const char *limits_path, GString *out)
{
    const CheckResult *result = review->result;
    bool is_deadlock = result->verdict == VERDICT_DEADLOCK;
    int64_t requests = is_deadlock ? result->deadlock.at_most : result->stall.at_most;
    g_string_append_printf(
        out, "%s possible: %" G_GINT64_FORMAT " %s can %s", is_deadlock ? "DEADLOCK" : "STALL",
        requests, requests == 1 ? "request" : "requests at once", is_deadlock ? "freeze" : "stall");
    for (size_t i = 0; i < review->report.resource_count; i++) {
        const lg_resource_info *resource = &review->report.resources[i];
        g_string_append_printf(out, "%s %s (%zu %s%s)", i > 0 ? " and" : "", resource->name,
                               resource->size, resource->is_permits ? "permit" : "thread",
                               resource->size == 1 ? "" : "s");
    }
    g_string_append(out, review->report.resource_count > 0 ? ".\n" : " it.\n");
    add_fault(review, out);
    if (review->fixes->len > 0) {
        g_autofree char *fix =
            fix_text(review->scenario, &g_array_index(review->fixes, struct fix, 0));
        fix[0] = g_ascii_tolower(fix[0]);
        g_string_append_printf(out, "  Fix, checked: %s\n", fix);
    }
    /* A method's name has no dash, so one starts the suffix that tells its variants apart. */
    const char *name = review->fault_stage->name;
    int length = (int)strcspn(name, "-");
    g_string_append_printf(
        out,
        "  If only one %.*s ever runs at a time, add this line to %s:\n    %.*s: {at_once: 1}\n",
        length, name, limits_path, length, name);
}

void design_render(const Design *design, const Review *review, const char *limits_path,
                   GString *out)
{
    add_list("FROZEN: the command froze, and was ended.\n", design->frozen, out);
    if (review == NULL) {
        g_string_append(
            out, "UNDECIDED: the application's code was not seen to run a task or hold a permit.\n"
                 "  If it is in a jar under a well-known package, name it with --packages.\n"
                 "  A C program must link the shared liblifeguard, not the static one.\n");
    } else if (review->result->verdict == VERDICT_DEADLOCK ||
               review->result->verdict == VERDICT_STALL) {
        add_finding(review, limits_path, out);
    } else {
        g_autofree char *margin = margin_text(review->scenario, review->result);
        g_autofree char *reason = reason_text(review);
        bool is_safe = design_verdict(design, review) == VERDICT_SAFE;
        g_string_append_printf(out, "%s %s\n  %s\n",
                               is_safe ? "SAFE:" : "UNDECIDED. Of the scenario:", margin, reason);
    }
    add_list("Not decided:\n", design->doubts, out);
    if (review != NULL) {
        g_string_append(out, "Not covered:\n  Paths that did not run.\n");
        add_list("", design->notes, out);
    }
}
