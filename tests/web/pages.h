/* What the tests of pages share: a running workshop, and a page's data. */
#pragma once

#include "support/command.h"

/* The JSON inside a page. */
json_t *page_data(const char *page);

/* Follows keys and indexes with dots between them. -1 is the last element. NULL if there is none.
 */
json_t *json_at(const json_t *json, const char *format, ...) G_GNUC_PRINTF(2, 3);
#define int_at(...) json_integer_value(json_at(__VA_ARGS__))
#define text_at(...) json_string_value(json_at(__VA_ARGS__))

/* Starts `lifeguard workshop` on *port, or a free one for 0, and waits until it listens. */
GSubprocess *workshop_start(const char *arguments, unsigned *port);

/* Stops it as Ctrl-C would, and asserts that it ends well. */
void workshop_stop(GSubprocess *process);
