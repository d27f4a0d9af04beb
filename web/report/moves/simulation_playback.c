/* A simulation, as a playback. */
#include "report/simulation_playback.h"

struct camera {
    Playback *playback;
    const lg_deadlock *report; /* until it has been marked */
    int64_t trouble_ns;
};

static void mark_if_past(struct camera *camera, int64_t time_ns)
{
    if (camera->report != NULL && time_ns > camera->trouble_ns) {
        playback_mark_freeze(camera->playback, g_steal_pointer(&camera->report));
    }
}

static void hear(void *context, int64_t time_ns, struct move move)
{
    struct camera *camera = context;
    mark_if_past(camera, time_ns);
    playback_hear_move(camera->playback, time_ns, move);
}

bool playback_hear_simulation(Playback *playback, const Simulation *known,
                              struct simulate_options options, GError **error)
{
    struct camera camera = {playback, known->report, known->trouble_ns};
    options.seed = known->seed;
    options.on_move = hear;
    options.context = &camera;
    g_autoptr(Simulation) again = simulate(known->scenario, &options, error);
    mark_if_past(&camera, INT64_MAX);
    playback_set_duration(playback, options.duration_ns);
    return again != NULL;
}
