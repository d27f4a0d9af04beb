/* The JDKs that a test can use. */
#pragma once

#include <glib.h>

struct jdk {
    char *home;
    int release; /* 17 */
};

/* Of struct jdk: the one whose javac is on the PATH, if any is, and then those whose homes are in
 * LIFEGUARD_TEST_JDKS, with colons between. */
const GArray *test_jdks(void);

/* The path of "java", "javac" or another of its programs, to be freed. */
char *jdk_program(const struct jdk *jdk, const char *name);

/* Compiles every Java file of a folder into `classes`, or fails the test. `options` ends with
 * NULL. */
void jdk_compile(const struct jdk *jdk, const char *folder, const char *classes,
                 const char *const *options);
