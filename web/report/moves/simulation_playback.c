/* A simulation, as a playback. */
#include "report/simulation_playback.h"

#include "base/duration.h"

#include <inttypes.h>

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

    g_autofree char *note = g_strdup_printf("%" PRId64 " of %" PRId64
                                            " requests completed in %s, with seed %" PRIu64 ".",
                                            known->requests.completed, known->requests.sent,
                                            duration_format(known->elapsed_ns).text, known->seed);
    playback_add_note(playback, note);
    return again != NULL;
}
