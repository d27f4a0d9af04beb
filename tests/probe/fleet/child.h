/* Processes that a test starts and that must not outlive it, and waiting for what they do. */
#pragma once

#include "../loopback.h"
#include "support/command.h"

/* Splits `line` as a shell would. The child has pipes, and is killed if the test's process ends. */
GSubprocess *child_start(const char *line);

/* Kills it and waits for its end. */
void child_kill(GSubprocess *child);

/* Polls until the condition holds. The limit only turns a hang into a failure. */
#define await(condition)                                                                           \
    for (int64_t await_start_us = g_get_monotonic_time(); !(condition);) {                         \
        await_pause(await_start_us, #condition, __LINE__);                                         \
    }
void await_pause(int64_t start_us, const char *condition, int line);
