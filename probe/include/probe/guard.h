/* Which hosts and addresses a probe may connect to. Nothing here touches the network. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct probe_guard ProbeGuard;

/* `hosts` holds names, "*.NAME" or "*", and `nets` holds addresses or CIDR ranges.
 * Both end with NULL, or are NULL. With any entry, only what an entry matches is allowed. Under
 * `public_only` a special address is allowed only if it is listed itself, not through a name. */
ProbeGuard *probe_guard_create(bool public_only, const char *const *hosts, const char *const *nets,
                               GError **error);
void probe_guard_destroy(ProbeGuard *guard);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProbeGuard, probe_guard_destroy)

/* Why `host` may not be reached at `address`, as a phrase such as "a loopback address", or NULL if
 * it may. With a NULL `address`: whether the name is refused wherever it leads. */
const char *probe_guard_refusal(const ProbeGuard *guard, const char *host, const char *address);

/* A short text that is the same for guards with the same entries. The guard may be NULL. */
char *probe_guard_digest(const ProbeGuard *guard);

/* The special range that an IPv4 or IPv6 address is in, as such a phrase. NULL if it is public. */
const char *probe_address_class(const char *address);
