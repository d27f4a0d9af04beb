/* Judges the waits inside static initializers.
 *
 * Until one ends, the JVM stops every other thread that uses its class, with all that the thread
 * holds. The logs do not say who uses a class, so any task that competes for what the initializer
 * needs puts `safe` in doubt. */
#include "draft.h"

struct needs {
    int64_t initializer; /* its site */
    int64_t site;        /* of its last wait, or else its first acquire */
    bool *stages;        /* that it waits for, which therefore do not use the class */
    bool *resources;
};

static void add_needs(const Draft *draft, const struct log_step *step, struct needs *needs)
{
    if (step->action == ACTION_ACQUIRE) {
        const struct log_hold *hold = hold_of(draft, step->held);
        needs->resources[hold->resource] |= (hold->flags & HOLD_TRIED) == 0;
    } else if (step->action == ACTION_WAIT && step->target != 0 && !needs->stages[step->target]) {
        const struct row *awaited = row_of(draft, LOG_STAGE, step->target);
        needs->stages[step->target] = true;
        needs->resources[awaited->stage.pool] = true;
        for (guint i = 0; i < awaited->steps->len; i++) {
            add_needs(draft, awaited->steps->pdata[i], needs);
        }
    }
}

/* Nobody else can reach what the initializer itself has made. */
static bool is_contested(Draft *draft, int64_t id, const struct needs *needs)
{
    const struct log_resource *resource = &row_of(draft, LOG_RESOURCE, id)->resource;
    bool has_bound = resource->type == RESOURCE_PERMITS
                         ? (resource->flags & (RESOURCE_OWN | RESOURCE_UNPROVED)) == 0
                         : resource->type != RESOURCE_LOCK &&
                               (pool_can_run_out(draft, id) || pool_is_unknown(draft, id));
    return needs->resources[id] && has_bound &&
           site_title(draft, resource->initializer) != site_title(draft, needs->initializer);
}

/* A stage of the application's that also uses the resource, or 0. */
static int64_t find_rival(const Draft *draft, int64_t resource, const struct needs *needs)
{
    for (guint id = 1; id < draft->rows[LOG_STEP]->len; id++) {
        const struct log_step *step = step_of(draft, id);
        const struct log_stage *stage = stage_of(draft, step->stage);
        bool acquires =
            step->action == ACTION_ACQUIRE && hold_of(draft, step->held)->resource == resource;
        if ((stage->pool == resource || acquires) && step->initializer != needs->initializer &&
            !needs->stages[step->stage] && site_is_ours(draft, stage->title)) {
            return step->stage;
        }
    }
    return 0;
}

static void doubt(Draft *draft, int64_t initializer, int64_t site, const char *reason)
{
    add_sentence(
        draft->design->doubts,
        draft_text(draft,
                   "The static initializer at %s %s uses the class meanwhile, the design can "
                   "freeze. If none can, add to the limits file:\n    %s: {shared: false}",
                   site_place(draft, site), reason, site_title(draft, initializer)));
}

static void examine(Draft *draft, int64_t initializer)
{
    g_autofree bool *stages = g_new0(bool, draft->rows[LOG_STAGE]->len);
    g_autofree bool *resources = g_new0(bool, draft->rows[LOG_RESOURCE]->len);
    struct needs needs = {initializer, .stages = stages, .resources = resources};
    for (guint id = 1; id < draft->rows[LOG_STEP]->len; id++) {
        const struct log_step *step = step_of(draft, id);
        if (step->initializer != initializer) {
            continue;
        }
        if (step->action == ACTION_FORK) {
            doubt(draft, initializer, step->site,
                  "forks tasks, as a parallel stream does. If a task that another thread takes");
        } else if (step->action == ACTION_WAIT || needs.site == 0) {
            needs.site = step->site;
        }
        add_needs(draft, step, &needs);
    }
    for (guint id = 1; id < draft->rows[LOG_RESOURCE]->len; id++) {
        int64_t rival = is_contested(draft, id, &needs) ? find_rival(draft, id, &needs) : 0;
        if (rival != 0) {
            doubt(draft, initializer, needs.site,
                  draft_text(draft, "needs %s, and so does %s. If such a task",
                             resource_title(draft, id), stage_title(draft, rival)));
        }
    }
}

/* The initializer of the main class, or of a test's, runs before there are any requests. */
static bool runs_first(const Draft *draft, const struct log_step *step)
{
    const struct log_stage *stage = stage_of(draft, step->stage);
    return step->action != ACTION_FORK && (stage->flags & STAGE_HARNESS) != 0 &&
           stage->title == step->initializer;
}

void draft_doubt_initializers(Draft *draft)
{
    g_autofree bool *is_examined = g_new0(bool, draft->rows[LOG_SITE]->len);
    for (guint id = 1; id < draft->rows[LOG_STEP]->len; id++) {
        const struct log_step *step = step_of(draft, id);
        if (step->initializer != 0 && !is_examined[step->initializer] && !runs_first(draft, step) &&
            !is_said_unshared(draft, site_title(draft, step->initializer))) {
            is_examined[step->initializer] = true;
            examine(draft, step->initializer);
        }
    }
}
