/* File descriptors, and running short of them. */
#pragma once

#include <stdbool.h>

/* Raises the soft limit to the hard one, and returns about how many more can be opened. */
int descriptors_raise_limit(void);

/* Grows the kernel's table to hold this many more. Once a process has threads, each doubling of it
 * stalls them for some 10 ms, which would be counted as the time that sites took to connect. */
void descriptors_reserve(int count);

/* Whether none can be opened at this moment. */
bool descriptors_exhausted(void);

/* Whether an errno value means that this machine ran short of something. */
bool is_shortage(int error_number);
