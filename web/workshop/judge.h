/* Judges a student's fix: it must load, keep the lesson's rules, and pass the checker. */
#pragma once

#include "lesson.h"

/* The texts of the lesson's rules. The last is what the checker must prove. */
json_t *judge_rules(const Lesson *lesson);

/* The Judgement of page/types.js, for any text at all. */
json_t *judge_design(const Lesson *lesson, const char *text, size_t length);
