/* Notices that the whole process has stood still, as under SIGSTOP or in a frozen container. A
 * probe that was under way meanwhile has timed us and not its site. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct stall_watch;

struct stall_watch *stall_watch_start(GError **error);

/* NULL does nothing. */
void stall_watch_stop(struct stall_watch *watch);

/* Whether the process has stood still at some time since `since_ns`. Safe from any thread. */
bool stall_watch_saw(const struct stall_watch *watch, int64_t since_ns);
