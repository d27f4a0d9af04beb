/* Calls to Redis over a link. One that fails may have been carried out all the same, so every
 * command and script that a fleet sends is safe to repeat. */
#pragma once

#include "fleet/link.h"
#include "scripts.h"

#include <hiredis.h>
#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(redisReply, freeReplyObject)

/* The full name of one of the fleet's keys. */
char *link_key(const FleetLink *link, const char *name);

/* Runs a script once. */
json_t *link_try_script(FleetLink *link, enum script script, const json_t *request, GError **error);

/* Whether the last failure was of a kind that passes, such as a restart. */
bool link_may_recover(const FleetLink *link);

/* Whether a call has gone unanswered since the last script that succeeded. */
bool link_is_in_doubt(const FleetLink *link);

/* These two repeat the call after a failure that passes, for half a minute or until a stop signal.
 * They say so on standard error once it has lasted a second. `words` ends with NULL, and `error`
 * must not be NULL. */
json_t *link_script(FleetLink *link, enum script script, const json_t *request, GError **error);
redisReply *link_command(FleetLink *link, const char **words, GError **error);
