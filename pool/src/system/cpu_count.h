/* The processors that a process may use. */
#pragma once

#include "internal.h"

#include <stdint.h>

/* The tightest CPU quota on the process's cgroups and their ancestors, in processors rounded up,
 * or INT32_MAX if there is none. `root` is put before every path, and is "" outside tests. */
INTERNAL int32_t cpu_quota(const char *root);
