/* Runs the built command as a user would. */
#pragma once

#include <gio/gio.h>
#include <jansson.h>

typedef struct {
    int status; /* the exit status, or 128 plus the signal that ended it */
    char *out;
    char *err;
} Outcome;

void outcome_free(Outcome *outcome);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outcome, outcome_free)

/* Starts `lifeguard` with pipes on all three streams. The arguments are split as a shell would
 * split them, with no expansion. */
GSubprocess *lifeguard_start(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Writes `input`, which may be NULL, to a started command and waits for its end. */
Outcome *lifeguard_finish(GSubprocess *process, const char *input);

/* Both of the above, without input. */
Outcome *lifeguard(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Any other program, whose `arguments` end with NULL. */
Outcome *run_program(const char *input, const char *const *arguments);

/* A shell script, for redirections and limits, in which "$0" is `lifeguard`. */
Outcome *lifeguard_script(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Standard output as one JSON value. Fails the test if it is anything else. */
json_t *outcome_json(const Outcome *outcome);
