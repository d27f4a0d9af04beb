/* How an engine probes. */
#pragma once

#include "probe/guard.h"
#include "probe/headers.h"
#include "probe/proxy.h"
#include "probe/url.h"

#include <stdint.h>

#define PROBE_STATUS_LIMIT 1000

struct probe_statuses {
    bool has[PROBE_STATUS_LIMIT];
};

/* Reads statuses, ranges and classes: "200-299,401,3xx". */
bool probe_statuses_parse(const char *text, struct probe_statuses *statuses, GError **error);

/* Appends a name's addresses to `addresses` with commas between them, and returns 0 or an error of
 * getaddrinfo's. It may block, and may still be running after its engine has been destroyed. */
typedef int (*probe_resolve_fn)(const char *name, GString *addresses);

enum probe_admission {
    PROBE_ADMIT_NOW,
    PROBE_ADMIT_LATER, /* ask again in a moment; the wait counts as time queued */
    PROBE_ADMIT_NEVER, /* the probe ends as stopped */
};

/* A limit from outside the engine. It is asked just before each request, redirects and retries
 * included, once the probe's previous request has ended. `url` is the very one that was submitted.
 * It runs on the engine's threads with no lock held, and must not wait. */
typedef enum probe_admission (*probe_admit_fn)(const ProbeUrl *url, const char *host,
                                               void *context);

struct probe_options {
    int concurrency; /* requests at once; the engine lowers it to fit the descriptor limit */
    int per_host;    /* requests at once to one host, on whatever port, redirects included */
    int64_t connect_timeout_ns; /* for each name lookup, connection and TLS handshake together */
    int64_t timeout_ns;         /* for one attempt with its redirects, not counting time queued */
    int64_t queue_timeout_ns;   /* for the wait before the first request; 0 for no limit */
    /* A 429 with Retry-After pauses its host. Other URLs wait out a pause up to this long, and
     * end unasked during a longer one. With 0 no host is paused. */
    int64_t max_pause_ns;
    int retries;
    int max_redirects; /* with 0, a redirect's own status decides */
    struct probe_statuses accept;
    bool fresh_connections;      /* never reuse one, so that every probe checks the certificate */
    const char *ca_file;         /* certificates to trust in place of the system's, or NULL */
    const ProbeGuard *guard;     /* must outlive the engine; NULL allows everything */
    const ProbeProxies *proxies; /* the same; NULL connects directly. Not with a guard */
    const ProbeHeaders *headers; /* the same; may be NULL */
    const char *user_agent;      /* the same; NULL for our own */
    probe_resolve_fn resolve;    /* NULL for the system's resolver */
    probe_admit_fn admit;        /* NULL admits everything */
    void *admit_context;
};

/* 64 at once and 4 to a host, 3 s to connect and 5 s in all, no retries, 200-399 healthy. */
struct probe_options probe_options_default(void);
