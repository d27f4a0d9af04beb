/* Takes samples that also have each pool's processor time and its recent task times. */
#pragma once

#include "sample.h"

/* Recent times cover between one and two of these. */
#define SAMPLER_WINDOW_NS LG_SECONDS(30)

typedef struct sampler Sampler;

Sampler *sampler_create(const struct foreign_source *source, const lg_clock *clock);
void sampler_destroy(Sampler *sampler);

/* Safe from any thread. What a thread uses between the last sample and its exit is not counted. */
Sample *sampler_take(Sampler *sampler);
