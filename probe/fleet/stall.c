/* Notices that the whole process has stood still, by a gap between the ticks of a thread. */
#include "stall.h"

#include "base/background.h"
#include "base/duration.h"

#include <lifeguard/clock.h>
#include <stdatomic.h>

#define TICK_NS (100 * NS_PER_MS)
#define STALL_NS (500 * NS_PER_MS)

struct stall_watch {
    Ticker *ticker;
    _Atomic int64_t ticked_ns;
    _Atomic int64_t resumed_ns; /* the end of the last stall; written before `ticked_ns` */
};

static bool tick(void *context)
{
    struct stall_watch *watch = context;
    int64_t now_ns = lg_clock_now(NULL);
    if (now_ns - watch->ticked_ns > STALL_NS) {
        watch->resumed_ns = now_ns;
    }
    watch->ticked_ns = now_ns;
    return true;
}

struct stall_watch *stall_watch_start(GError **error)
{
    struct stall_watch *watch = g_new0(struct stall_watch, 1);
    watch->ticked_ns = lg_clock_now(NULL);
    watch->ticker = ticker_start("fleet-stalls", TICK_NS, tick, watch, error);
    if (watch->ticker == NULL) {
        g_clear_pointer(&watch, g_free);
    }
    return watch;
}

void stall_watch_stop(struct stall_watch *watch)
{
    if (watch != NULL) {
        ticker_stop(watch->ticker);
        g_free(watch);
    }
}

bool stall_watch_saw(const struct stall_watch *watch, int64_t since_ns)
{
    /* Just after a stall, the caller may well run before the ticker does. */
    int64_t now_ns = lg_clock_now(NULL);
    return now_ns - watch->ticked_ns > STALL_NS || watch->resumed_ns > since_ns;
}
