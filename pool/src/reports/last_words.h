/* What is said as a task brings the process down. It goes straight to standard error, since an
 * event handler is not safe to call by then. */
#pragma once

#include "model/pool.h"

/* Writes "lifeguard: TASK (FILE:LINE) " and the phrase, for the task that the actor runs. */
INTERNAL void last_words_say(const struct actor *actor, const char *phrase);

/* For a signal handler. Names the calling task if the address shows that its stack overflowed. */
INTERNAL void last_words_explain_fault(const void *address);
