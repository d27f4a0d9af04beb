/* One name lookup, on a thread of its own, shared by the requests to that host.
 *
 * getaddrinfo cannot be cancelled, and libcurl's resolver makes its whole loop wait for a lookup
 * that has timed out. Ours are abandoned instead: each frees itself when it returns, and the
 * process runs a bounded number of them. */
#pragma once

#include "probe/options.h"

struct lookup;

enum lookup_state {
    LOOKUP_PENDING,
    LOOKUP_FOUND,
    LOOKUP_FAILED,
    LOOKUP_SHORTAGE, /* this machine could not ask */
};

struct resolver {
    probe_resolve_fn resolve;
    void (*wake)(void *context); /* when a lookup that is still held ends; it must not wait */
    void *context;
};

struct lookup *lookup_create(const char *name, const struct resolver *resolver);
struct lookup *lookup_retain(struct lookup *lookup);

/* After the last release the resolver is not woken again. Releasing NULL does nothing. */
void lookup_release(struct lookup *lookup);

/* Starts the lookup, if nobody has, and says how it stands. */
enum lookup_state lookup_poll(struct lookup *lookup);

/* Once it has ended: the addresses with commas between them, or what went wrong. */
const char *lookup_answer(const struct lookup *lookup);

/* Whether a new request for `name` can go by this lookup, which may be NULL. */
bool lookup_serves(const struct lookup *lookup, const char *name);
