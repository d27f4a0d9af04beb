/* libyaml's complaints, in words that say what to change. */
#pragma once

#include <glib.h>
#include <yaml.h>

#define NO_BREAK_SPACE "\u00a0"
#define NO_BREAK_ADVICE "a no-break space is here, as pasted text often has; use a plain one"

/* For a parser that has failed on `source`. Returns the message, and sets where it applies. */
char *yaml_syntax_explain(const yaml_parser_t *parser, const char *source, size_t length,
                          yaml_mark_t *mark);
