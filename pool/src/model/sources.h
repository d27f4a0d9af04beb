/* The futures on which a promise's end depends: its owner, or those that it combines. */
#pragma once

#include "future.h"
#include "node.h"

enum source_rule {
    SOURCES_OWNER,
    SOURCES_ALL,
    SOURCES_ANY,
};

struct source {
    struct watcher watcher;
    lg_future *future; /* NULL once it has ended. Not retained: it cannot be freed before that */
};

/* The graph lock guards it all. It holds a reference to the promise, and goes when that ends. */
struct sources {
    struct node node;
    lg_future *promise;
    enum source_rule rule;
    size_t decided_by; /* the index of the source that gave these two, or SIZE_MAX */
    lg_status status;
    lg_result result;
    struct origin origin;
    size_t count; /* those after this many have ended, and the last of these has not */
    struct source items[];
};

/* What a future that has not ended depends on, or NULL if that is unknown or it is about to end. */
static inline struct sources *future_sources_locked(const lg_future *future)
{
    bool may_have = future_has(future, FUTURE_IS_PROMISE) && !future_has(future, FUTURE_CLAIMED);
    return may_have ? future_extra(future)->sources : NULL;
}

static inline lg_future *sources_last(const struct sources *sources)
{
    return sources->items[sources->count - 1].future;
}
