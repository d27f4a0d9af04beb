/* The cells of a row of CSV or TSV, and what a cell seems to hold. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define CELL_SEPARATORS "\t,;|"

/* The cells, as strings without their quotes and outer spaces. `is_open`, which may be NULL, says
 * whether the row ends inside quotes, and so goes on in the next line. */
GPtrArray *cells_split(const char *row, char separator, bool *is_open);

enum cell_kind {
    CELL_TEXT,
    CELL_HOST, /* such as "example.org/a", which "john.smith" resembles */
    CELL_URL,  /* it has a scheme */
};

enum cell_kind cell_kind(const char *cell);

/* Whether it is a usual title for a column of URLs. */
bool cell_is_url_title(const char *cell);
