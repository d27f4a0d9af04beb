/* URLs as people type them, made into what a browser would send. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define PROBE_URL_MAX_BYTES 32768

/* Immutable, and all printable ASCII. */
typedef struct probe_url {
    const char *text;        /* never holds credentials; mask.h hides its other secrets */
    const char *host;        /* lower case; an IPv6 address has no brackets */
    const char *path;        /* with the query: the tail of `text` */
    const char *credentials; /* "user:password", percent-encoded, or NULL */
    uint16_t port;
    bool is_https;
    bool is_address; /* the host needs no name lookup */
} ProbeUrl;

/* Reads an http or https URL. With no scheme it is https. An error never quotes a secret. */
ProbeUrl *probe_url_parse(const char *text, GError **error);

/* Reads what probe_mask_listed wrote, and keeps its digest. The URL is only for showing. */
ProbeUrl *probe_url_parse_masked(const char *text);

/* Where a Location header leads from `base`. Credentials carry over only to the same scheme, host
 * and port, or from http to https on the same host's default ports. */
ProbeUrl *probe_url_follow(const ProbeUrl *base, const char *location, GError **error);

/* The URL with its credentials, for probe_url_parse to read again. Never show it. */
char *probe_url_with_credentials(const ProbeUrl *url);

/* A host in the form of `host` above, from a name in any script or an address. NULL if invalid. */
char *probe_host_parse(const char *text, bool *is_address);

/* The length of its text and its credentials. */
size_t probe_url_bytes(const ProbeUrl *url);

/* Both are safe from any thread. Releasing NULL does nothing. */
ProbeUrl *probe_url_retain(ProbeUrl *url);
void probe_url_release(ProbeUrl *url);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProbeUrl, probe_url_release)
