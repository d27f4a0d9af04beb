/* Whether a file is a plain list or a table, and which column of a table has the URLs. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum line_kind {
    LINE_WORDS,      /* no URL: a title, a header or a mistake */
    LINE_URL,        /* one URL and nothing else */
    LINE_LIKELY_URL, /* like "https://a.test/?ids=1,2" */
    LINE_DOUBTFUL,   /* like "https://a.test/b,c", which is one URL or two cells */
    LINE_ROW,        /* several cells */
};

/* `separator` is set to the likeliest one, for the last three kinds. */
enum line_kind line_kind(const char *line, char *separator);

/* Whether no later line is needed to tell a file's layout. */
bool line_shows_layout(const char *line);

struct layout {
    char separator; /* 0 for a plain list */
    guint column;
    guint width;
    bool is_guessed;        /* only the contents of one row chose the column */
    bool quotes_separators; /* it is a CSV, where a URL with a comma would be in quotes */
    guint first_line;       /* those before it are titles and the header */
};

/* `lines` are a file's first, up to one that shows the layout if there is one. `column` is
 * the user's choice, or NULL. Fails, with advice, where it would have to guess. */
bool layout_find(const GPtrArray *lines, const char *file, const char *column,
                 struct layout *layout, GError **error);
