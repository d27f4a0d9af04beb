/* The practice site: a web server on a free loopback port, on a thread of its own.
 *
 *     /status/N        answers with status N
 *     /delay/MS        answers 200 after MS milliseconds, which may have a fraction
 *     /delay/MIN-MAX   the same after a random time in that range
 *
 * It ignores a query. The engine takes any NAME.localhost to it, which makes it many hosts.
 * Every call but practice_site_destroy is safe from any thread. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct practice_site PracticeSite;

struct practice_request {
    const char *path; /* with the query, as it was sent */
    const char *head; /* the request line and the headers */
};

struct practice_reply {
    GString *bytes;   /* starts empty, and is sent as it is */
    int64_t delay_ns; /* before `bytes`; INT64_MAX never answers */
    const char *drip; /* static text to send after them again and again, or NULL */
    bool then_close;
};

/* Appends a whole reply with no body. `headers` is lines that each end in CRLF. */
void practice_reply_status(struct practice_reply *reply, int status, const char *headers);

/* Zero means the default. */
struct practice_site_options {
    double speed;  /* divides every delay; default 1 */
    uint64_t seed; /* for the random delays */
    /* More pages. It runs on the site's thread, and returns false to leave a request to the site.
     */
    bool (*answer)(const struct practice_request *request, struct practice_reply *reply,
                   void *context);
    void *context;
};

/* `options` may be NULL. */
PracticeSite *practice_site_create(const struct practice_site_options *options, GError **error);

/* Drops the requests that it holds, promptly. */
void practice_site_destroy(PracticeSite *site);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PracticeSite, practice_site_destroy)

uint16_t practice_site_port(const PracticeSite *site);

/* "http://127.0.0.1:PORT", which the site owns. */
const char *practice_site_origin(const PracticeSite *site);

struct practice_counts {
    uint64_t requests;
    uint64_t held; /* received and not yet answered */
    uint64_t peak; /* the most that were held at once */
};

/* For the host that requests named, without its port, or for all of them if it is NULL. */
struct practice_counts practice_site_counts(PracticeSite *site, const char *host);
