/* How long a probe takes, where nothing is fetched. */
#include "engine.h"

#include "base/delay_path.h"
#include "base/error.h"

static bool time_probe(const Scenario *scenario, struct step *step, GError **error)
{
    if (step->text[0] != '/') {
        return error_set(error,
                         "%s:%d: a simulation fetches nothing, so it cannot tell how long '%s' "
                         "takes; add 'takes: 100ms..300ms' or the like to this step",
                         scenario->file, step->line, step->text);
    }
    step->duration.given = true;
    delay_path_parse(step->text, &step->duration.min_ns, &step->duration.max_ns);
    return true;
}

Scenario *probes_timed(const Scenario *scenario, GError **error)
{
    g_autoptr(Scenario) copy = scenario_copy(scenario);
    for (int s = 0; s < copy->stage_count; s++) {
        for (int i = 0; i < copy->stages[s].step_count; i++) {
            struct step *step = &copy->stages[s].steps[i];
            if (step_probes(step) && !step->duration.given && !time_probe(copy, step, error)) {
                return NULL;
            }
        }
    }
    return g_steal_pointer(&copy);
}
