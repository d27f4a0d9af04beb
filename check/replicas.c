/* What one replica can say for all. */
#include "replicas.h"

Scenario first_replica(const Scenario *scenario)
{
    Scenario first = *scenario;
    first.replicas = MIN(first.replicas, 1);
    first.load_count = first.written_loads;
    while (first.pool_count > 0 && first.pools[first.pool_count - 1].lineage.replica > 1) {
        first.pool_count--;
    }
    while (first.permit_count > 0 && first.permits[first.permit_count - 1].lineage.replica > 1) {
        first.permit_count--;
    }
    while (first.stages[first.stage_count - 1].lineage.replica > 1) {
        first.stage_count--;
    }
    return first;
}

/* A stage on a shared pool is itself shared, so pools need no test of their own. */
enum sharing replicas_sharing(const Scenario *scenario)
{
    enum sharing sharing = SHARING_NOTHING;
    for (int s = 0; s < scenario->stage_count; s++) {
        const struct stage *stage = &scenario->stages[s];
        if (stage->lineage.replica == 0) {
            return SHARING_POOLS;
        }
        for (int i = 0; i < stage->step_count; i++) {
            int permit = stage->steps[i].permit;
            if (permit != SCENARIO_NONE && scenario->permits[permit].lineage.replica == 0) {
                sharing = SHARING_PERMITS;
            }
        }
    }
    return sharing;
}
