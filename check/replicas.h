/* What one replica can say for all. docs/checker.md gives the reasons. */
#pragma once

#include "format/scenario.h"

/* The scenario without the copies for its other replicas, sharing its memory. Everything keeps its
 * index, so a schedule of the one is a schedule of the other. */
Scenario first_replica(const Scenario *scenario);

/* Besides each load's `requests` and `at_once`. */
enum sharing {
    SHARING_NOTHING,
    SHARING_PERMITS,
    SHARING_POOLS, /* and perhaps permits */
};

/* For a scenario with replicas. */
enum sharing replicas_sharing(const Scenario *scenario);
