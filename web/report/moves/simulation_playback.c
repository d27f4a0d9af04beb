/* A simulation, as a playback. */
#include "report/simulation_playback.h"

struct replay {
    Playback *playback;
    const lg_deadlock *report; /* until it has been marked */
    int64_t trouble_ns;
};

static void mark_if_past(struct replay *replay, int64_t time_ns)
{
    if (replay->report != NULL && time_ns > replay->trouble_ns) {
        playback_mark_freeze(replay->playback, g_steal_pointer(&replay->report));
    }
}

static void hear(void *context, int64_t time_ns, struct move move)
{
    struct replay *replay = context;
    mark_if_past(replay, time_ns);
    playback_hear_move(replay->playback, time_ns, move);
}

bool playback_hear_simulation(Playback *playback, const Simulation *known,
                              struct simulate_options options, GError **error)
{
    struct replay replay = {playback, known->report, known->trouble_ns};
    options.seed = known->seed;
    options.on_move = hear;
    options.context = &replay;
    g_autoptr(Simulation) again = simulate(known->scenario, &options, error);
    mark_if_past(&replay, INT64_MAX);
    playback_set_duration(playback, options.duration_ns);
    return again != NULL;
}
