/* A stage of the scenario while its steps are being added. */
#pragma once

#include "draft.h"

/* A step that takes a permit for each task is written out, up to this many times. */
#define MAX_UNROLLED 16

/* Where a run of steps begins, at whose two ends the task holds nothing and has the same children.
 * Each is a length within the builder. */
struct stretch {
    gsize text;
    guint children, unawaited;
};

struct builder {
    Draft *draft;
    const struct log_stage *stage;
    struct part part;
    struct node node;
    GString *steps;
    GArray *held;         /* of struct log_hold, outermost first */
    GPtrArray *unawaited; /* of struct node */
    GPtrArray *awaited;
    int64_t pool; /* whose thread it is on, or 0 */
    bool has_met; /* its first wait at a barrier has been added */
    int64_t slept_ns, worked_ns;
    struct stretch stretch;
    GHashTable *stretches; /* the shapes of the earlier ones */
};

/* steps.c: the lines of a stage. */
void add_time(struct builder *b);
void add_step(struct builder *b, const char *verb, const char *object, const char *modifiers,
              int64_t site);
const char *count_text(Draft *draft, int64_t count);

/* The modifiers of a step that waits as the logged one did. */
const char *blocking_like(struct builder *b, const struct log_step *step);

/* Releases and acquires until just those things are held. */
void move_to(struct builder *b, int64_t held);

/* A reader waits for a writer, but keeps no other reader out. So it lets go at once. */
void add_read(struct builder *b, int64_t held);
void add_child(struct builder *b, struct node *child);
void add_submit(struct builder *b, struct node *child, int64_t target, const struct log_step *step);

/* waits.c: the steps that stand for a logged wait, and for a put that may have to wait. */
void add_logged_wait(struct builder *b, const struct log_step *step);
void add_logged_put(struct builder *b, const struct log_step *step);

/* How many of the stage's tasks meet at a barrier, or 0 if they do not. */
int count_parties(const Draft *draft, int64_t stage);

/* shapes.c. Equal shapes are one pointer. */
const char *shape_of(Draft *draft, const char *steps);

/* If the stretch ends with that step, this begins another, and drops the old one if it repeats. */
void end_stretch(struct builder *b, const struct log_step *last);
