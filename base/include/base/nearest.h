/* What someone who misspelt a name most likely meant. */
#pragma once

/* The second half of an error message, to be freed: "did you mean 'shared'?" if one of `names` is
 * close to `word`, and otherwise what there is to choose from. `names` ends with NULL. */
char *nearest_hint(const char *word, const char *const *names);
