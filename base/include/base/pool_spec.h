/* The keys that describe a pool, in a scenario or in any other YAML file. */
#pragma once

#include "base/yaml_tree.h"

#include <lifeguard/pool.h>

/* The largest number of threads, queue places or permits, short of `unlimited`. */
#define POOL_SPEC_MAX_SIZE 1000000000

/* For yaml_lower_keywords: the sections of such a file whose keys are names. */
extern const char *const named_sections[];

/* Every default is filled in. */
struct pool_spec {
    int32_t threads;
    int32_t max_threads; /* or LG_UNLIMITED */
    int32_t queue;       /* 0 for a direct hand-off, a bound, or LG_UNLIMITED */
    lg_when_full when_full;
    lg_on_wait on_wait;
    int64_t keep_alive_ns;
    bool steals; /* `help`, as against `help-own`. Our own pool plays both as `help-own` */
};

/* Reads a mapping such as {threads: 5, queue: 100}, and refuses keys that contradict each other.
 * `other_keys`, which may be NULL, lists further keys that the caller reads itself. */
bool pool_spec_read(const YamlNode *mapping, const char *const *other_keys, struct pool_spec *spec,
                    GError **error);

/* The same sizes as the pool library takes them. */
lg_pool_sizes pool_spec_sizes(const struct pool_spec *spec);

/* The words of the file: "caller-runs", "suspend". */
const char *when_full_name(lg_when_full when_full);
const char *on_wait_name(lg_on_wait on_wait);

/* The same for a spec, which can tell "help" from "help-own". */
const char *pool_spec_on_wait(const struct pool_spec *spec);
