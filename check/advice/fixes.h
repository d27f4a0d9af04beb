/* Finds changes that make a frozen design safe. */
#pragma once

#include "check/review.h"
#include "checker.h"

/* An array of struct fix that frees them. */
GArray *fixes_create(void);

/* Adds to `review->fixes`. */
void fixes_find(Checker *checker, Review *review);
