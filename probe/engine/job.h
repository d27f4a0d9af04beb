/* One probe from start to end: what it does after each request, and what it has found.
 * A job belongs to the schedule while it waits, and to one loop while it has a request out. */
#pragma once

#include "probe/engine.h"
#include "reply_head.h"

/* How one request ended. */
struct hop {
    enum probe_cause cause; /* PROBE_CAUSE_NONE if `head` has the final status */
    bool is_head_cut;       /* `head` ends at a header that libcurl rejected */
    bool needs_repeat;      /* it failed over our choice of connection, not through the site */
    bool has_broken_http2;
    bool is_held_back; /* it was not admitted, and so never sent */
    char *detail;
    struct reply_head head;
    struct probe_times times;
    int64_t certificate_expiry;
};

struct job {
    ProbeResult result; /* `final_url` is the next to ask */
    probe_done_fn done;
    void *context;
    bool has_begun;
    int host_pause_s;   /* if not 0, what is left of a pause that is too long to wait out */
    bool is_hosts_last; /* nothing else waits for this host, so its connection need not be kept */
    bool is_repeat;     /* the next request goes on a new connection */
    bool avoids_http2;  /* the same, in HTTP/1.1 */
    int shortages;
    struct curl_slist *cookies;
    GPtrArray *visits;               /* each URL that redirected, with the cookies that it left */
    const struct probe_proxy *proxy; /* of the request that is out, or NULL */
    struct lookup *lookup; /* while that goes to a name: the proxy's, or else the host's */

    /* The schedule's. */
    struct host *host;
    size_t counted_bytes; /* of what sites have given it, while it waits */
    uint64_t order;
    int64_t due_ns; /* since when it has been ready, or when it will be */
    GList host_link;
    GList new_link;
};

struct job *job_create(ProbeUrl *url, probe_done_fn done, void *context);

/* Takes in a request's end. Returns true if the job has its result, and otherwise how long to
 * pause before its next request. */
bool job_advance(struct job *job, const struct hop *hop, const struct probe_options *options,
                 int64_t *pause_ns);

/* Gives a waiting job its result: a failure with one of our own causes. */
void job_give_up(struct job *job, enum probe_cause cause);

/* Hands over the result and frees the job. */
void job_finish(struct job *job);
