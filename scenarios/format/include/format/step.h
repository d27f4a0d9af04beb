/* One step of a stage, and the questions about it that the table of verbs answers. */
#pragma once

#include "format/verbs.h"

#include <stdint.h>

enum span_shape {
    SPAN_UNIFORM,
    SPAN_EXPONENTIAL,
    SPAN_LOGNORMAL,
};

/* A duration that is drawn anew each time: see format/draw.h. */
struct span {
    bool given; /* false where an optional duration is left out */
    enum span_shape shape;
    int64_t min_ns; /* UNIFORM: the ends, which are equal for a fixed duration */
    int64_t max_ns;
    int64_t scale_ns; /* the mean of an EXPONENTIAL, or the median of a LOGNORMAL */
    double sigma;     /* LOGNORMAL: the standard deviation of its logarithm */
};

struct step {
    enum verb verb;
    int stage;            /* submit, wait, call */
    int permit;           /* acquire, release, leak, and the `hand_over` of a submit */
    const char *text;     /* the URL or path of a probe, or the text of a fail */
    struct span duration; /* sleep, compute, and the `takes` of a probe */
    struct span after;    /* submit */
    struct span timeout;  /* wait, acquire */
    bool pinned;
    bool all;       /* wait: a failed child does not end it early */
    int32_t count;  /* from 1 */
    double chance;  /* from 0 to 1, and 1 if it is left out */
    const char *at; /* the file in the program that it stands for, or NULL, */
    int at_line;    /* and the line there */
    int line;       /* from 1, or 0 for what the command line set */
};

static inline const struct verb_traits *step_traits(const struct step *step)
{
    return &verb_table[step->verb];
}

static inline bool step_submits(const struct step *step)
{
    return step_traits(step)->waits_for == WAITS_FOR_ROOM;
}

static inline bool step_calls(const struct step *step)
{
    return step_traits(step)->waits_for == WAITS_FOR_GUEST;
}

static inline bool step_awaits_children(const struct step *step)
{
    return step_traits(step)->waits_for == WAITS_FOR_CHILDREN;
}

static inline bool step_computes(const struct step *step)
{
    return step_traits(step)->waits_for == WAITS_FOR_PROCESSOR;
}

static inline bool step_does_io(const struct step *step)
{
    return step_traits(step)->waits_for == WAITS_FOR_IO;
}

static inline bool step_acquires(const struct step *step)
{
    return step_traits(step)->permit_effect == PERMIT_TAKEN;
}

static inline bool step_leaks(const struct step *step)
{
    return step_traits(step)->permit_effect == PERMIT_LOST;
}

static inline bool step_probes(const struct step *step)
{
    return step_traits(step)->operand == OPERAND_URL;
}

static inline bool step_fails(const struct step *step)
{
    return step_traits(step)->operand == OPERAND_FAILURE;
}

static inline bool step_starts_task(const struct step *step)
{
    return step_submits(step) || step_calls(step);
}
