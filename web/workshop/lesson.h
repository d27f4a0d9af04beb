/* A lesson, compiled in from lessons/. docs/workshop.md describes the file. */
#pragma once

#include "format/scenario.h"

#include <jansson.h>

/* What a fix must respect, besides the work and the load. Zero means what each comment says. */
struct limits {
    int32_t threads;      /* in all pools, at their largest */
    int32_t core_threads; /* no limit of its own */
    int32_t pools;        /* any number */
    int32_t permits;      /* the lesson's permits may not grow */
    int32_t at_once;      /* the least that a load may be held to; it may not be held at all */
    bool no_inline;
    bool no_virtual;
    bool any_load;
    const YamlNode *apart; /* two lists of stages that may not share a pool, or NULL */
};

typedef struct {
    char *id;
    YamlNode *document;
    Scenario *start;
    struct limits limits;
    bool steals; /* in the game, a thread that waits may run any queued task */
} Lesson;

/* All of them, in order. A lesson that cannot be read is a fault in the build, and aborts. */
GPtrArray *lessons_load(void);

/* Its words, as page/types.js describes them, but for the rules. */
json_t *lesson_json(const Lesson *lesson);
