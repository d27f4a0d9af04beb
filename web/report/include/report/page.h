/* One self-contained HTML page, from files that are compiled in. */
#pragma once

#include "base/embedded.h"

#include <glib.h>
#include <jansson.h>

/* Joins the drawing code that every page shares with the style sheets and modules in `files`, which
 * list a module after those it imports. The modules read `data` with pageData(). */
GString *page_render(const char *title, const struct embedded_file *files, const json_t *data);

/* The page for an array of Entry, which page/types.js describes. */
GString *page_render_report(json_t *playbacks);
