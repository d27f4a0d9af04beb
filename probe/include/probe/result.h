/* What one probe found. */
#pragma once

#include "probe/url.h"

enum probe_outcome {
    PROBE_OK,         /* it answered with a healthy status */
    PROBE_HTTP_ERROR, /* it answered with another status */
    PROBE_FAILED,     /* there was no whole answer */
};

enum probe_cause {
    PROBE_CAUSE_NONE,
    PROBE_CAUSE_RATE_LIMITED, /* the only cause that goes with PROBE_HTTP_ERROR */
    PROBE_CAUSE_DNS,
    PROBE_CAUSE_REFUSED,
    PROBE_CAUSE_UNREACHABLE,
    PROBE_CAUSE_CONNECT_TIMEOUT,
    PROBE_CAUSE_TLS,
    PROBE_CAUSE_RESPONSE_TIMEOUT,
    PROBE_CAUSE_CONNECTION_LOST,
    PROBE_CAUSE_NOT_HTTP,
    PROBE_CAUSE_REDIRECT_LOOP,
    PROBE_CAUSE_BAD_REDIRECT,
    PROBE_CAUSE_BLOCKED,
    /* These say nothing about the site. */
    PROBE_CAUSE_QUEUE_TIMEOUT,
    PROBE_CAUSE_LOCAL_LIMIT, /* this machine stayed short of descriptors, threads or memory */
    PROBE_CAUSE_HOST_PAUSED, /* its host had asked another probe for a long pause */
    PROBE_CAUSE_PROXY,       /* it could not be reached, or turned us away */
    PROBE_CAUSE_STOPPED,     /* the engine was stopped first */
};

/* The phases and the total are those of the last attempt, summed over its redirects. */
struct probe_times {
    int64_t queued_ns; /* waiting for our own limits; never part of the total */
    int64_t dns_ns;
    int64_t connect_ns;
    int64_t tls_ns;
    int64_t response_ns; /* from the request to the end of the reply's headers */
    int64_t total_ns;
};

typedef struct probe_result {
    ProbeUrl *url;
    ProbeUrl *final_url; /* where the redirects led */
    enum probe_outcome outcome;
    enum probe_cause cause;
    char *detail; /* more about the cause in printable ASCII, or NULL */
    int status;   /* 0 if it FAILED */
    int redirects;
    int attempts;
    int retry_after_s;          /* the site's Retry-After, or 0 */
    int64_t certificate_expiry; /* Unix time: the earliest in any verified chain, or 0 */
    int64_t ended_at_us;        /* Unix time */
    struct probe_times times;
} ProbeResult;

ProbeResult *probe_result_copy(const ProbeResult *result);
void probe_result_destroy(ProbeResult *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProbeResult, probe_result_destroy)

/* "OK", "HTTP_ERROR" or "FAILED". */
const char *probe_outcome_name(enum probe_outcome outcome);

/* Plain words, such as "connect timeout". NULL for PROBE_CAUSE_NONE. */
const char *probe_cause_name(enum probe_cause cause);

/* For how long a reply with this status and Retry-After asks us to leave its host alone, or 0. */
int probe_host_pause_s(int status, int retry_after_s);

/* Whether the probe ended for a reason of our own, so that the site must not be blamed. */
bool probe_cause_is_local(enum probe_cause cause);
