/* Starts the Java programs of this folder, and looks into them. */
#pragma once

#include "base/json_text.h"
#include "support/command.h"
#include "support/jdk.h"

#include <stdbool.h>

/* A shape's threads may still be on their way into their waits at the first look. */
#define MAX_LOOKS 100

typedef struct {
    GSubprocess *process;
    GDataInputStream *output;
    GString *chatter; /* all else that it has printed */
    int pid;
} Program;

/* False, with a message, if there is no JDK or a library is missing. */
bool programs_can_run(void);

const struct jdk *first_jdk(void);

/* Skips the test if there is none of that release or a later one. */
const struct jdk *jdk_from(int release);

/* Returns once it has played the shapes. `options` are for the JVM, split as a shell would. */
Program *program_start(const struct jdk *jdk, const char *options, const char *shapes);

void program_play(Program *program, const char *shapes);

/* Fails the test unless it ends well, and the JVM's checks of JNI calls found nothing. */
void program_finish(Program *program);

/* For one that no longer reads its input. */
void program_end(Program *program);

/* The JSON of `diagnose --pid`. Fails the test if the exit status does not fit the verdict. */
json_t *program_diagnose(const Program *program);

/* The pool whose threads are called "NAME-1" and so on, or NULL. */
const json_t *pool_called(const json_t *findings, const char *name);

bool pool_is_deadlocked(const json_t *pool);
bool pool_is_suspect(const json_t *pool);

/* Plays these shapes of the class `group`. Like the next, it takes a list that ends with NULL. */
Program *program_start_all(const struct jdk *jdk, const char *group, const char *const *names);

/* Diagnoses until the pool of each shape passes the test. */
json_t *program_look_until_all(const Program *program, const char *const *names,
                               bool (*test)(const json_t *pool));

/* Diagnoses once, and fails the test on any other verdict. */
json_t *program_expect(const Program *program, const char *verdict);
