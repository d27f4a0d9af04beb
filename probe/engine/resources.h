/* File descriptors, and running short of them. */
#pragma once

#include <stdbool.h>

/* Raises the soft limit to the hard one, and returns about how many more can be opened. */
int descriptors_raise_limit(void);

/* Whether none can be opened at this moment. */
bool descriptors_exhausted(void);

/* Whether an errno value means that this machine ran short of something. */
bool is_shortage(int error_number);
