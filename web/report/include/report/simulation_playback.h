/* A simulation, as a playback. */
#pragma once

#include "report/playback.h"
#include "simulate/simulate.h"

/* Fills an empty PLAYBACK_SIMULATION by simulating again, with the same `options` and the result's
 * seed. Only the end of a simulation tells when its freeze formed, and a playback has to know that
 * in advance to keep what led up to it. Fails if it is interrupted. */
bool playback_hear_simulation(Playback *playback, const Simulation *known,
                              struct simulate_options options, GError **error);
