/* One URL as a person wrote it, on a line, in a cell or in an argument. */
#pragma once

#include "probe/list.h"

/* Drops, in place, a comment and the blanks around the rest. The text must be UTF-8. */
char *value_trim(char *text);

/* Returns NULL with no error for a blank or a comment. */
ProbeUrl *value_parse(const char *text, size_t length, GError **error);

/* Hands "place: fault: text" to the handler as a bad line, without the text's secrets. */
void value_report(const struct probe_list_handler *handler, const char *place, const char *fault,
                  const char *text);
