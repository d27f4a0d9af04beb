/* A fix of several changes, for a design with separate faults. */
#pragma once

#include "trial.h"

void combine_changes(const struct advisor *advisor, const Model *frozen);
