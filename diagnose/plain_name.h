/* Names from a JVM, made fit for a scenario. */
#pragma once

#include <stddef.h>

/* "pool-1-thread" for "pool-1-thread-*", and "Cache-clinit" for "Cache.<clinit>". It is made from
 * the first `most_bytes`, starts with a letter, and is the caller's to free. */
char *plain_name(const char *words, size_t most_bytes);
