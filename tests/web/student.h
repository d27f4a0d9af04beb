/* Asks the workshop what its page would ask, with no socket between them. */
#pragma once

#include "workshop/workshop.h"

#include <jansson.h>

/* cmocka group fixtures, whose state is a Workshop. */
int student_arrive(void **state);
int student_leave(void **state);

WorkshopReply student_post(const Workshop *workshop, const char *path, const char *body);

/* These assert that the reply is a success. */
json_t *student_lessons(const Workshop *workshop);
json_t *student_play(const Workshop *workshop, const char *lesson, json_t *moves);
json_t *student_own_design(const Workshop *workshop, const char *design);
json_t *student_check(const Workshop *workshop, const char *lesson, const char *design);
