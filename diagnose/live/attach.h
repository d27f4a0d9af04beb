/* Gets a connection to our agent in a JVM, through HotSpot's attach socket if need be. */
#pragma once

#include "process.h"

/* How long a JVM may take over any answer. */
#define ATTACH_ANSWER_SECONDS 30

/* Returns a socket, or -1. It leaves no file of ours behind. */
int attach_agent(const struct process *process, GError **error);

/* What jstack would print, or NULL. */
GString *attach_thread_dump(const struct process *process, GError **error);
