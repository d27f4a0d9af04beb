/* Carrying the library's state into a child of fork, which has none of the other threads. */
#pragma once

#include "system/internal.h"

/* For pthread_atfork. */
INTERNAL void fork_prepare(void);
INTERNAL void fork_resume_parent(void);
INTERNAL void fork_resume_child(void);
