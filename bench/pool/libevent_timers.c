/* Schedules and then cancels a million libevent timers. Prints millions of such pairs a second.
 * The base has no lock, as suits one thread, though lifeguard's timers do. */
#include "measure.h"

#include <event2/event.h>
#include <stdio.h>
#include <string.h>

static struct event_base *base;
static struct event *timers[TIMER_COUNT];
static bool is_shuffled;

static void never_called(evutil_socket_t socket, short what, void *arg)
{
    (void)socket, (void)what, (void)arg;
    require(false, "a timer fired");
}

static double timers_round(void)
{
    int64_t start_ns = now_ns();
    for (long i = 0; i < TIMER_COUNT; i++) {
        int64_t delay_us = timer_delay_us(i, is_shuffled);
        timers[i] = evtimer_new(base, never_called, NULL);
        evtimer_add(timers[i], (&(struct timeval){delay_us / 1000000, delay_us % 1000000}));
    }
    for (long i = 0; i < TIMER_COUNT; i++) {
        event_free(timers[i]);
    }
    return 1e3 * TIMER_COUNT / (double)(now_ns() - start_ns);
}

int main(int argc, char **argv)
{
    require(argc == 3 && strcmp(argv[1], "timers") == 0, "the workload's name");
    is_shuffled = strcmp(argv[2], "shuffled") == 0;
    base = event_base_new();
    printf("%g\n", median_of_rounds(timers_round));
    return 0;
}
