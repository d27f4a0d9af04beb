/* The state of a fleet, as the JSON document that docs/fleet.md describes, and as text. */
#pragma once

#include "base/terminal.h"
#include "fleet/link.h"

#include <jansson.h>

/* Fails if nothing has ever been done under the fleet's name, which is then likely a slip. */
json_t *fleet_status_fetch(FleetLink *link, GError **error);

void fleet_status_render(const json_t *status, const struct palette *palette, GString *out);
void fleet_settings_render(const json_t *settings, GString *out);
