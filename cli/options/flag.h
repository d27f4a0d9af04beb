/* The values of options, read and refused in the same words by every command. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define FLAG_ABOVE_ZERO 1 /* as a `least_ns` */

/* Each reads the value of the option `name`, and leaves the result alone if `text` is NULL. */
bool flag_read_number(const char *name, const char *text, uint64_t min, uint64_t max,
                      uint64_t *number, GError **error);
bool flag_read_count(const char *name, const char *text, int min, int max, int *count,
                     GError **error);
bool flag_read_duration(const char *name, const char *text, int64_t least_ns, int64_t *duration_ns,
                        GError **error);
