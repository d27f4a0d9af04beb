/* A simulation, as a film. */
#pragma once

#include "report/film.h"
#include "simulate/simulate.h"

/* Fills an empty FILM_SIMULATION by simulating again, with the same `options` and the result's
 * seed. Only the end of a simulation tells when its freeze formed, and a film has to know that in
 * advance to keep what led up to it. Fails if it is interrupted. */
bool film_hear_simulation(Film *film, const Simulation *known, struct simulate_options options,
                          GError **error);
