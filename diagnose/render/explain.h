/* The words for a diagnosis, shared by the text and the JSON. */
#pragma once

#include "diagnose/diagnosis.h"

const char *explain_verdict(enum dump_verdict verdict);
const char *explain_state(enum jvm_pool_state state);
const char *explain_kind(enum jvm_pool_kind kind);
const char *explain_activity_key(enum jvm_activity activity);

/* Such as "waiting on a future". */
const char *explain_activity(enum jvm_activity activity);

/* Each part is NULL where there is nothing to say. */
typedef struct {
    char *summary;
    char *evidence;
    const char *cause;
    const char *alternative;
    char *next_step;
    const char *scenario; /* a built-in one with the same shape */
    char *model;          /* the text of a scenario with this pool's name, size and frame */
} Explanation;

Explanation explain_pool(const struct jvm_diagnosis *diagnosis, const struct jvm_pool *pool);
void dump_explanation_clear(Explanation *explanation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Explanation, dump_explanation_clear)

/* model.c: `shape` is the name of a built-in scenario, or "lock". NULL if there is no such shape.
 */
char *explain_model(const struct jvm_pool *pool, const char *shape);

/* limits.c: what limits the diagnosis as a whole. Returns static strings. */
GPtrArray *explain_limits(const struct jvm_diagnosis *diagnosis);
