/* Holds a schedule to the rules. */
#include "replay.h"

int64_t replay_requests(const Scenario *scenario, const GArray *schedule, Freedoms freedoms,
                        enum verdict goal, bool any_load)
{
    g_autoptr(Model) model = model_create_with(scenario, freedoms);
    for (int i = 0; any_load && i < scenario->load_count; i++) {
        model->loads[i].limit = INT64_MAX;
    }
    int64_t requests = 0;
    for (guint i = 0; i < schedule->len; i++) {
        struct move move = g_array_index(schedule, struct move, i);
        if (!model_allows(model, move)) {
            return -1;
        }
        requests += move.kind == MOVE_ARRIVE;
        model_apply(model, move);
    }
    return model_verdict(model) >= goal ? requests : -1;
}
