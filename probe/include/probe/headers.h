/* The headers that a user adds to requests, each for one host. No error quotes a value. */
#pragma once

#include "probe/url.h"

typedef struct probe_headers ProbeHeaders;

/* Each entry is "HOST[:PORT] Name: value", or "@FILE" with such lines. The array ends with NULL.
 * An entry with no host is for `sole_site`'s, and is refused if that is NULL. */
ProbeHeaders *probe_headers_create(const char *const *entries, const ProbeUrl *sole_site,
                                   GError **error);
void probe_headers_destroy(ProbeHeaders *headers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProbeHeaders, probe_headers_destroy)

/* The lines, which `headers` owns, for a request to `url` in a probe of `listed`. */
GPtrArray *probe_headers_for(const ProbeHeaders *headers, const ProbeUrl *listed,
                             const ProbeUrl *url);

/* A header's value, with each ${NAME} replaced from the environment. */
char *probe_header_value(const char *text, GError **error);
