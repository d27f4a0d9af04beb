/* A review as JSON. docs/check.md lists the fields. */
#include "check/render.h"

#include "base/deadlock_text.h"
#include "base/duration.h"

static json_t *requests_json(int64_t requests)
{
    return requests != CHECK_NEVER ? json_integer(requests) : json_null();
}

static json_t *strings_json(GStrv strings)
{
    json_t *array = json_array();
    for (size_t i = 0; strings != NULL && strings[i] != NULL; i++) {
        json_array_append_new(array, json_string(strings[i]));
    }
    return array;
}

static json_t *fixes_json(const Review *review)
{
    static const char *const kinds[] = {
        [FIX_OWN_POOL] = "own-pool",
        [FIX_INLINE] = "inline",
        [FIX_RELEASE] = "release",
        [FIX_UNPIN] = "unpin",
        [FIX_REJECT] = "reject",
        [FIX_THREADS] = "threads",
        [FIX_PERMITS] = "permits",
        [FIX_AT_ONCE] = "at-once",
        [FIX_INLINE_OUTER] = "inline-outer",
        [FIX_RELEASE_FIRST] = "release-first",
        [FIX_GATHER] = "gather",
    };
    json_t *array = json_array();
    for (guint i = 0; i < review->fixes->len; i++) {
        const struct fix *fix = &g_array_index(review->fixes, struct fix, i);
        const char *kind = fix->changes.count > 1 ? "several" : kinds[fix->changes.of[0].kind];
        g_autofree char *text = fix_text(review->scenario, fix);
        json_array_append_new(array, json_pack("{ss ss so sb so so}", "kind", kind, "text", text,
                                               "set", strings_json(fix->settings), "any_load",
                                               fix->result->any_load, "min_requests",
                                               requests_json(check_min_requests(fix->result)),
                                               "relies_on", reliances_json(fix->reliances)));
    }
    return array;
}

static json_t *freedoms_json(const Review *review)
{
    json_t *array = json_array();
    for (guint i = 0; review->freedoms != NULL && i < review->freedoms->len; i++) {
        const struct freedom_use *use = &g_array_index(review->freedoms, struct freedom_use, i);
        g_autofree char *text = freedom_text(review->scenario, use);
        g_autofree char *setting = freedom_setting(review->scenario, use);
        json_array_append_new(array,
                              json_pack("{ss ss so}", "kind", freedom_name(use->freedom), "text",
                                        text, "set", strings_json((char *[]){setting, NULL})));
    }
    return array;
}

static json_t *proof_json(const CheckResult *result)
{
    static const char *const proofs[] = {
        [PROOF_NO_CYCLE] = "no-cycle", [PROOF_COUNTING] = "counting", [PROOF_SEARCH] = "search"};
    return result->verdict == VERDICT_SAFE ? json_string(proofs[result->stall.proof]) : json_null();
}

json_t *review_json(const Review *review)
{
    const Scenario *scenario = review->scenario;
    const CheckResult *result = review->result;
    bool froze = review->frozen != NULL;
    g_autofree char *margin = margin_text(scenario, result);
    g_autofree char *reason = reason_text(review);
    g_autofree char *report = froze ? deadlock_text(&review->report) : NULL;
    return json_pack(
        "{ss ss ss ss so s{so so} sb ss ss so ss? so so ss? so so so sf}", "scenario",
        scenario->name, "file", scenario->file, "verdict", verdict_name(result->verdict), "expect",
        verdict_name(scenario->expect), "min_requests", requests_json(check_min_requests(result)),
        "min_requests_range", "at_least", requests_json(result->deadlock.at_least), "at_most",
        requests_json(result->deadlock.at_most), "any_load", result->any_load, "margin", margin,
        "reason", reason, "proof", proof_json(result), "cause",
        froze ? lg_cause_text(review->cause) : NULL, "line",
        froze && review->fault->line > 0 ? json_integer(review->fault->line) : json_null(), "story",
        strings_json(review->story), "report", report, "relies_on",
        reliances_json(review->reliances), "freedoms", freedoms_json(review), "fixes",
        fixes_json(review), "elapsed_ms", (double)review->elapsed_ns / NS_PER_MS);
}
