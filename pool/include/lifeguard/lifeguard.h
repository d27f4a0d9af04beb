/* liblifeguard: a thread pool that reports a deadlock the instant it forms. */
#pragma once

#include "lifeguard/events.h"
#include "lifeguard/future.h"
#include "lifeguard/group.h"
#include "lifeguard/permits.h"
#include "lifeguard/pool.h"
#include "lifeguard/snapshot.h"
