/* The settings that hold for every worker of a fleet, from the moment that they are stored. */
#pragma once

#include "fleet/link.h"

#include <jansson.h>

#define FLEET_MAX_CONCURRENCY 10000
#define FLEET_SETTING_COUNT 6

struct fleet_setting {
    const char *option; /* on the command line */
    const char *field;  /* in Redis and in JSON; one that ends in _ms is a duration */
    int min;
    int max;
    const char *help;
};

extern const struct fleet_setting fleet_settings[FLEET_SETTING_COUNT];

bool fleet_setting_is_duration(const struct fleet_setting *setting);

/* Reads a value as a user writes it into `changes`, an object. "default" unsets the setting. */
bool fleet_setting_parse(const struct fleet_setting *setting, const char *text, json_t *changes,
                         GError **error);

/* Stores the changes together, and returns all the settings. */
json_t *fleet_settings_change(FleetLink *link, const json_t *changes, GError **error);
