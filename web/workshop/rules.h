/* The rules that keep a fix honest: without them, deleting the work or the load would pass. */
#pragma once

#include "lesson.h"

struct rule {
    char *text;    /* what it asks for */
    char *problem; /* the first way in which the design breaks it, or NULL */
    int line;      /* of that problem, or 0 */
};

/* Records a problem, unless the rule has one. */
void rule_break(struct rule *rule, int line, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Each rule of the lesson, as an array of struct rule, applied to the design. The texts and their
 * order depend only on the lesson. */
GArray *rules_apply(const Lesson *lesson, const Scenario *design);

/* The index of the stage or permit with this name, or SCENARIO_NONE. */
int stage_named(const Scenario *scenario, const char *name);
int permit_named(const Scenario *scenario, const char *name);
