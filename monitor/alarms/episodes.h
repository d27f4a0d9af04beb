/* Turns symptoms into alarms that are raised once for each episode, and cleared once. */
#pragma once

#include "lifeguard/alarms.h"
#include "sampling/sample.h"

typedef struct episodes Episodes;

/* The limits have their defaults filled in. */
Episodes *episodes_create(const lg_alarm_limits *limits);
void episodes_destroy(Episodes *episodes);

/* Both return an array of lg_alarm that owns their strings, and are safe from any thread. */

/* The alarms that this sample raises or clears. Samples must come in order. */
GArray *episodes_update(Episodes *episodes, const Sample *sample);

/* The alarms that are raised now, in their latest words, for the pools of the sample. */
GArray *episodes_raised(Episodes *episodes, const Sample *sample);
