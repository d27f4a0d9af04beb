/* cmocka, with the headers that it needs first and the assertions that it lacks. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define assert_contains(text, part) assert_contains_at(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) assert_contains_at(text, part, false, __FILE__, __LINE__)
void assert_contains_at(const char *text, const char *part, bool wanted, const char *file,
                        int line);

/* For main() in a test that needs a heavy program:
 *
 *     if (!test_has_program("redis-server")) {
 *         return TEST_SKIPPED;
 *     }
 *
 * CTest shows the test as skipped, which CI does not allow. */
#define TEST_SKIPPED 77
bool test_has_program(const char *name);

/* For a test that must shrink its load under a sanitizer. */
bool test_is_sanitized(void);
