/* What the library arranges once for the whole process. */
#pragma once

#include "system/internal.h"

/* Call it before making a pool. */
INTERNAL void process_prepare_for_pools(void);
