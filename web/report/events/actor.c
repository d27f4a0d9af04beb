/* A task of a real run. */
#include "actor.h"

void actor_put(FrameSampler *sampler, struct actor *actor, struct spot spot)
{
    actor->spot = spot;
    frame_sampler_change(sampler, &(struct change){CHANGE_PUT, .spot = spot, .card = actor->card});
}

void actor_line_up(FrameSampler *sampler, struct actor *actor, enum zone zone, int pool)
{
    card_act(&actor->card, ACTIVITY_PENDING, zone == ZONE_DOOR ? "needs room" : "needs a thread");
    actor_put(sampler, actor,
              (struct spot){pool != SCENARIO_NONE ? zone : ZONE_OWN_THREAD, pool, 0});
}
