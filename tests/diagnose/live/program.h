/* Starts the Java programs of this folder, and looks into them. */
#pragma once

#include "base/json_text.h"
#include "support/command.h"
#include "support/jdk.h"

#include <stdbool.h>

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

/* The JSON of `diagnose --pid`. Fails the test if the exit status does not fit the verdict. */
json_t *program_diagnose(const Program *program);

/* The pool whose threads are called "NAME-1" and so on, or NULL. */
const json_t *pool_called(const json_t *findings, const char *name);
