/* The path of a slow page on the practice site, which serves it, and in a simulation, which only
 * waits as long. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Whether `path` is /delay/MS or /delay/MIN-MAX, with any query, and if so the delay's range. */
bool delay_path_parse(const char *path, int64_t *min_ns, int64_t *max_ns);
