/* What each verb of a step is. Code asks this table, or else switches on the verb so that the
 * compiler reports one that it forgot. It never compares a verb with a constant.
 *
 * Zero in any column means "not stated", and `check` proves nothing about a design that uses such
 * a verb. */
#pragma once

#include <stdbool.h>

enum verb {
    VERB_SLEEP,
    VERB_COMPUTE,
    VERB_PROBE,
    VERB_SUBMIT,
    VERB_WAIT,
    VERB_CALL,
    VERB_ACQUIRE,
    VERB_RELEASE,
    VERB_LEAK,
    VERB_FAIL,
};

/* What follows the verb in the file. */
enum operand {
    OPERAND_NOT_STATED,
    OPERAND_DURATION,
    OPERAND_URL,
    OPERAND_FAILURE, /* the text that the task fails with */
    OPERAND_STAGE,
    OPERAND_PERMIT,
};

/* What can keep a task inside the step. */
enum waits_for {
    WAITS_NOT_STATED,
    WAITS_FOR_NOTHING,
    WAITS_FOR_PROCESSOR, /* it ends by itself, and keeps the thread */
    WAITS_FOR_IO,        /* it ends by itself, and a virtual thread suspends */
    WAITS_FOR_ROOM,      /* in the pool to which it submits a new task */
    WAITS_FOR_CHILDREN,
    WAITS_FOR_GUEST, /* a new task that runs on its thread */
    WAITS_FOR_PERMIT,
};

/* What the step does with the permit that it names. */
enum permit_effect {
    PERMIT_NOT_STATED,
    PERMIT_UNTOUCHED,
    PERMIT_TAKEN,
    PERMIT_GIVEN_BACK,
    PERMIT_LOST,
    PERMIT_HANDED_OVER,
};

/* When the step neither affects another task's moves nor is affected by them. */
enum commutes {
    COMMUTES_NOT_STATED,
    COMMUTES_NEVER,
    COMMUTES_ALWAYS,
    COMMUTES_IF_THREAD_KEPT,
    COMMUTES_IF_NO_POOL_ENTERED,
    COMMUTES_IF_ONLY_OWN_CHILDREN,
    COMMUTES_IF_NONE_HELD,
};

struct verb_traits {
    const char *name;
    const char *modifiers[6]; /* ends with NULL */
    enum operand operand;
    enum waits_for waits_for;
    enum permit_effect permit_effect;
    enum commutes commutes;
    const char *order;  /* on a button: "wait for" */
    const char *report; /* in a caption: "waits for" */
};

/* The entries after the last verb are empty. */
#define VERB_TABLE_SIZE 32
extern const struct verb_traits verb_table[VERB_TABLE_SIZE];

/* Every modifier that some verb takes. It ends with NULL. */
extern const char *const modifier_names[];

/* Whether every column that the proofs rely on is filled in. */
bool verb_is_described(enum verb verb);

static inline const char *verb_name(enum verb verb)
{
    return verb_table[verb].name;
}
