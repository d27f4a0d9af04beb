/* Fills a reel from the moves of a model, which it replays on one of its own. */
#pragma once

#include "reel.h"

typedef struct move_follower MoveFollower;

MoveFollower *move_follower_create(const Scenario *scenario, Reel *reel);
void move_follower_destroy(MoveFollower *follower);
void move_follower_hear(MoveFollower *follower, int64_t time_ns, struct move move);

/* The state after the moves so far. */
const Model *move_follower_model(const MoveFollower *follower);

/* Makes a report's thread numbers and queue lengths those of the latest frame. */
void move_follower_align(const MoveFollower *follower, lg_deadlock *report);
