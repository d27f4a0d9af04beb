/* Drives a run for a command whose user can interrupt it. */
#include "run/watch.h"

#include "base/stop_signal.h"

#include <stdio.h>

/* How soon an interruption is noticed, and how soon a pipe gets what was printed. */
#define SLICE_NS LG_MS(50)

bool watch_is_interrupted(void)
{
    return fflush(stdout) != 0 || ferror(stdout) || stop_signal_received() != 0;
}

bool watch_run(Run *run)
{
    while (!run_advance(run, SLICE_NS)) {
        if (watch_is_interrupted()) {
            return false;
        }
    }
    return true;
}

bool watch_for_thaw(Run *run)
{
    while (watch_pause(SLICE_NS)) {
        if (run_has_thawed(run)) {
            return true;
        }
    }
    return false;
}

bool watch_pause(int64_t duration_ns)
{
    for (int64_t left_ns = duration_ns; left_ns > 0 && !watch_is_interrupted();
         left_ns -= SLICE_NS) {
        stop_signal_wait(MIN(left_ns, SLICE_NS));
    }
    return !watch_is_interrupted();
}
