/* Questions about how the logged stages stand to each other. */
#include "draft.h"

bool site_is_ours(const Draft *draft, int64_t site)
{
    return site != 0 && row_of(draft, LOG_SITE, site)->site.origin == ORIGIN_APPLICATION;
}

bool pool_is_unknown(const Draft *draft, int64_t pool)
{
    return row_of(draft, LOG_RESOURCE, pool)->resource.type == RESOURCE_UNKNOWN_POOL;
}

bool pool_can_run_out(const Draft *draft, int64_t pool)
{
    const struct row *row = row_of(draft, LOG_RESOURCE, pool);
    return !row->is_left_out &&
           (row->resource.max_threads != LOG_UNLIMITED || row->resource.queue != 0);
}

bool holds_anything(const Draft *draft, int64_t held)
{
    while (held != 0 && row_of(draft, LOG_RESOURCE, hold_of(draft, held)->resource)->is_left_out) {
        held = hold_of(draft, held)->outer;
    }
    return held != 0;
}

bool stage_descends_from(const Draft *draft, int64_t stage, int64_t ancestor)
{
    while (stage != 0 && stage != ancestor) {
        stage = stage_of(draft, stage)->parent;
    }
    return stage == ancestor;
}

static bool has_step(const Draft *draft, int64_t stage, enum step_action action, int64_t target)
{
    const GPtrArray *steps = row_of(draft, LOG_STAGE, stage)->steps;
    for (guint i = 0; i < steps->len; i++) {
        const struct log_step *step = steps->pdata[i];
        if (step->action == action && step->target == target) {
            return true;
        }
    }
    return false;
}

bool stage_waits_for(const Draft *draft, int64_t stage, int64_t target)
{
    return has_step(draft, stage, ACTION_WAIT, target);
}

bool stage_gives_back(const Draft *draft, int64_t stage, int64_t resource)
{
    return has_step(draft, stage, ACTION_GIVE, resource);
}

bool stage_is_resident(const Draft *draft, int64_t id)
{
    const struct log_stage *stage = stage_of(draft, id);
    return (stage->flags & STAGE_SERVES) != 0 &&
           (stage_of(draft, stage->parent)->flags & STAGE_HARNESS) != 0;
}

bool stage_is_own_load(const Draft *draft, int64_t id)
{
    const struct log_stage *stage = stage_of(draft, id);
    const struct log_stage *parent = stage_of(draft, stage->parent);
    bool is_from_harness = (parent->flags & STAGE_HARNESS) != 0;
    if (stage->parent == 0 || (stage->flags & (STAGE_ENTRY | STAGE_PERIODIC)) != 0 ||
        stage_is_resident(draft, id)) {
        return true;
    }
    if ((stage->flags & STAGE_CONTINUATION) != 0) {
        return !stage_waits_for(draft, stage->parent, id);
    }
    const GPtrArray *steps = row_of(draft, LOG_STAGE, stage->parent)->steps;
    for (guint i = 0; i < steps->len; i++) {
        const struct log_step *step = steps->pdata[i];
        if (step->action == ACTION_SUBMIT && step->target == id &&
            holds_anything(draft, step->held)) {
            return false;
        }
    }
    return is_from_harness && (stage->pool == 0 || (stage->flags & STAGE_DRIVEN) != 0);
}
