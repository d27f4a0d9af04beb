/* The practice site's own pages. */
#pragma once

#include "probe/site.h"

/* Fills in the reply to `path`. Its delay is not yet divided by the site's speed. */
void site_pages_answer(const char *path, GRand *random, struct practice_reply *reply);
