/* For the benchmarks that call lifeguard. */
#pragma once

#include "lifeguard/status.h"
#include "measure.h"

static inline void must(lg_status status)
{
    if (status != LG_OK) {
        require(false, lg_status_text(status));
    }
}
