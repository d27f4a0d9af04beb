/* Makes the changes of --set in a scenario's own text. */
#pragma once

#include <glib.h>

/* The lines that do not change stay as they are, with their comments. A text whose lines cannot be
 * replaced one by one, such as JSON, is written anew as YAML. Any `expect` is removed, since it was
 * about the design as written. Returns NULL if the text or a setting cannot be read. */
char *rewrite_scenario(const char *text, const char *const *settings);
