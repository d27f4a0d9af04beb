/* A task of a real run. */
#include "actor.h"

void actor_put(Reel *reel, struct actor *actor, struct spot spot)
{
    actor->spot = spot;
    reel_change(reel, &(struct change){CHANGE_PUT, .spot = spot, .card = actor->card});
}

void actor_line_up(Reel *reel, struct actor *actor, enum place place, int pool)
{
    card_act(&actor->card, ACTIVITY_PENDING, place == PLACE_DOOR ? "needs room" : "needs a thread");
    actor_put(reel, actor,
              (struct spot){pool != SCENARIO_NONE ? place : PLACE_OWN_THREAD, pool, 0});
}
