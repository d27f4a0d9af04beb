/* The exact tier: visits every state that 1 request can reach, then every one that 2 can, and so
 * on, so the first frozen state that it meets has the fewest. It can be paused and taken up again.
 */
#pragma once

#include "question.h"

typedef struct search Search;

Search *search_create(const struct question *question);
void search_destroy(Search *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Search, search_destroy)

/* Goes on until the effort is spent, or until fewer than `enough` requests are ruled out. Returns
 * a schedule if it reaches the goal, and otherwise NULL. */
GArray *search_continue(Search *search, int64_t enough, int64_t effort,
                        const struct budget *budget);

/* No fewer requests than this reach the goal. CHECK_NEVER once every state has been visited. */
int64_t search_at_least(const Search *search);

/* In the latest call. */
int64_t search_effort_used(const Search *search);

bool search_is_out_of_memory(const Search *search);
