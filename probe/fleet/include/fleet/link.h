/* A connection to the Redis that holds one fleet. Use it from one thread at a time. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct fleet_link_options {
    const char *address;  /* "HOST[:PORT]", "redis://[USER@]HOST[:PORT][/DB]" or a socket's path */
    const char *password; /* may be NULL */
    const char *name;     /* the fleet's: several can share one Redis */
};

typedef struct fleet_link FleetLink;

/* Connects, and refuses a server that is too old or that may evict keys. After that the link
 * connects again by itself. No error of this or any other call holds a password. Start the
 * watch for stop signals first, since one shortens the wait for a silent Redis. */
FleetLink *fleet_link_open(const struct fleet_link_options *options, GError **error);
void fleet_link_close(FleetLink *link);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FleetLink, fleet_link_close)

const char *fleet_link_name(const FleetLink *link);

/* Whether the server is known to have no append-only file, so that a restart loses jobs. */
bool fleet_link_is_volatile(const FleetLink *link);
