/* Durations as people write and read them. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define NS_PER_US INT64_C(1000)
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)

/* Reads a number and one of us, ms, s, m, h or d, in either case: "50ms", "1.5 S". The limit is
 * 3650 days, so that sums of durations stay far from overflow. */
bool duration_parse(const char *text, int64_t *duration_ns, GError **error);

struct duration_text {
    char text[24];
};

/* About three digits and a unit: "840 us", "1.25 s", "3.5 d". The result is a value, so that
 * duration_format(ns).text can be an argument of printf. */
struct duration_text duration_format(int64_t duration_ns);
