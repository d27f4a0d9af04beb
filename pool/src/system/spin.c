/* Polling briefly before sleeping. */
#include "spin.h"

#include "platform.h"

#include <sched.h>

#define SPIN_NS 20000
/* A wait that slept and still ended within this might have been caught by a spin. */
#define SHORT_WAIT_NS 100000
/* A yield that lasts this long gave a whole time slice to other work. A sleeper would have been
 * woken ahead of that work, so spinning rests for a multiple of the time that it lost. */
#define LOST_SLICE_NS 500000
#define REST_FACTOR 20
/* One such yield may be chance, as when a hypervisor takes the processor. A second among this
 * many is a busy neighbour. */
#define YIELDS_ON_PROBATION 32
#define LINGER_NS 3000

bool spin_begin(struct spinner *spinner)
{
    spinner->began_ns = platform_now_ns();
    spinner->looked_ns = spinner->began_ns;
    return !spinner->waits_are_long && spinner->began_ns >= spinner->resting_until_ns;
}

bool spin_again(struct spinner *spinner)
{
    sched_yield();
    int64_t now_ns = platform_now_ns();
    int64_t away_ns = now_ns - spinner->looked_ns;
    spinner->looked_ns = now_ns;
    if (away_ns > LOST_SLICE_NS) {
        int64_t rest_ns = away_ns < LG_MS(50) ? REST_FACTOR * away_ns : LG_SECONDS(1);
        spinner->resting_until_ns = spinner->probation > 0 ? now_ns + rest_ns : 0;
        spinner->probation = YIELDS_ON_PROBATION;
    } else if (spinner->probation > 0) {
        spinner->probation--;
    }
    return now_ns - spinner->began_ns < SPIN_NS;
}

void spin_end(struct spinner *spinner, bool slept)
{
    spinner->waits_are_long = slept && platform_now_ns() - spinner->began_ns > SHORT_WAIT_NS;
}

void spin_linger(struct spinner *spinner)
{
    if (spin_begin(spinner)) {
        while (spin_again(spinner) && spinner->looked_ns - spinner->began_ns < LINGER_NS) {
        }
    }
}
