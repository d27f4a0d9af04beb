/* One request and its reply's headers, on a libcurl handle that is used again and again.
 * It follows no redirect: each hop is an exchange of its own, so each is limited and vetted. */
#pragma once

#include "job.h"
#include "tls.h"

/* What the libcurl callbacks learn about the present request. Times are 0 until they happen. */
struct exchange_progress {
    int64_t started_ns;
    int64_t resolved_ns;
    int64_t tls_started_ns;
    int64_t requested_ns;
    int64_t answered_ns;
    bool keeps_connection;
    bool has_socket;
    bool has_tried_ipv6;
    bool is_short; /* of descriptors */
    size_t body_bytes;
    char *refusal; /* the guard's */
};

struct exchange {
    CURL *easy;
    const struct probe_options *options;
    struct trust *trust;
    char error[CURL_ERROR_SIZE];
    CURLU *parsed;        /* the last request's URL, as libcurl holds one */
    ProbeUrl *parsed_url; /* the same, or NULL if libcurl could not read it */

    struct job *job;
    struct exchange_progress progress;
    struct hop hop;
    CURLSH *names; /* a DNS cache of its own, which holds only `addresses` */
    struct curl_slist *addresses;
    struct curl_slist *headers;
};

/* Returns false if there is no memory for the handle. */
bool exchange_init(struct exchange *exchange, const struct probe_options *options,
                   struct trust *trust);
void exchange_clear(struct exchange *exchange);

/* Takes on the job's next request. Returns false, with `hop` set, if the guard refuses the host. */
bool exchange_begin(struct exchange *exchange, struct job *job);

/* When the connection must be up, and when the reply's headers must have come. */
int64_t exchange_connect_deadline(const struct exchange *exchange);
int64_t exchange_deadline(const struct exchange *exchange);

/* Readies the handle for a multi handle. `addresses` is NULL if the host is an address. */
void exchange_configure(struct exchange *exchange, const char *addresses);

/* Set `hop`: from how the transfer ended, or to a failure outside libcurl. */
void exchange_conclude(struct exchange *exchange, CURLcode code);
void exchange_fail(struct exchange *exchange, enum probe_cause cause, const char *detail);

/* Forgets the request, once the handle is out of its multi handle and `hop` has been read. */
void exchange_reset(struct exchange *exchange);
