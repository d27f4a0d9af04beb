/* Feeds a frame sampler from the moves of a model, which it replays on one of its own. */
#pragma once

#include "frame_sampler.h"

typedef struct move_follower MoveFollower;

MoveFollower *move_follower_create(const Scenario *scenario, Freedoms freedoms,
                                   FrameSampler *sampler);
void move_follower_destroy(MoveFollower *follower);
void move_follower_hear(MoveFollower *follower, int64_t time_ns, struct move move);

/* Gives the sampler every move that has been heard, and returns the state after them. */
const Model *move_follower_catch_up(MoveFollower *follower);

/* Makes a report's thread numbers and queue lengths those of the latest frame. */
void move_follower_align(const MoveFollower *follower, lg_deadlock *report);
