/* Reads a schedule from memory. */
#pragma once

#include "run/schedule.h"

#include <string.h>

static inline GArray *schedule_parse(const Scenario *scenario, const char *text, const char *file,
                                     GError **error)
{
    FILE *stream = fmemopen((char *)text, strlen(text), "r");
    GArray *schedule = schedule_read(scenario, stream, file, error);
    fclose(stream);
    return schedule;
}
