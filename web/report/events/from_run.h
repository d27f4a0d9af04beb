/* Feeds a frame sampler from the events of a run on real threads. */
#pragma once

#include "frame_sampler.h"
#include "run/event.h"

typedef struct run_follower RunFollower;

RunFollower *run_follower_create(const Scenario *scenario, FrameSampler *sampler);
void run_follower_destroy(RunFollower *follower);
void run_follower_hear(RunFollower *follower, const struct run_event *event);

/* Call it after the last event. */
void run_follower_finish(RunFollower *follower);
