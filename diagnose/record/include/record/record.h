/* Records a command, and makes a scenario of what it did. docs/record.md gives the rules. */
#pragma once

#include "check/review.h"

struct recorded_run {
    int status;     /* the command's, or 128 plus the signal that ended it */
    bool is_frozen; /* it froze, and was ended for that */
};

/* Runs the command with the recorders, which log into `folder`. `packages` may be NULL. */
bool record_command_run(char **arguments, const char *folder, const char *packages,
                        struct recorded_run *run, GError **error);

/* Each array holds sentences, sorted and without repeats. */
typedef struct {
    char *yaml;        /* NULL if no task of the application's was seen */
    GPtrArray *frozen; /* the waits that never ended */
    GPtrArray *doubts; /* why a `safe` would not be a proof */
    GPtrArray *notes;  /* what was assumed, or not covered */
    /* The scenario with the worse case wherever the logs leave two open, and what it guesses. */
    char *wary_yaml; /* NULL if it guesses nothing */
    GPtrArray *guesses;
} Design;

/* A limits file as a table from names to `at_once`, where 0 stands for `shared: false`. */
GHashTable *record_limits_read(const char *path, GError **error);

/* Reads every event log in the folder. `limits` may be NULL. */
Design *design_from_logs(const char *folder, GHashTable *limits, GError **error);
void design_destroy(Design *design);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Design, design_destroy)

/* Turns the guesses into doubts, unless the design is safe even if they are right. */
void design_weigh_guesses(Design *design);

/* The review's verdict, but `unknown` for a `safe` that is in doubt. `review` may be NULL. */
enum verdict design_verdict(const Design *design, const Review *review);
void design_render(const Design *design, const Review *review, const char *limits_path,
                   GString *out);
