/* Waiting for descriptors. Each pool that does so has a thread that sleeps in epoll. */
#pragma once

#include "model/pool.h"

/* With no lock, and nobody waiting. NULL does nothing. */
INTERNAL void poller_destroy(struct poller *poller);
