/* Rows of cells, shown as aligned columns or as CSV. */
#pragma once

#include <glib.h>

typedef struct table Table;

/* One letter of `alignment` for each column: 'l' for left, 'r' for right. */
Table *table_create(const char *alignment);
void table_destroy(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_destroy)

/* Adds the next cell. Rows fill from left to right, and the header is simply the first. */
void table_add(Table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Appends the rows with two spaces between columns, each after `indent`. */
void table_render(const Table *table, const char *indent, GString *out);

/* Appends the rows as CSV. Left-aligned columns are text, and the others numbers. */
void table_render_csv(const Table *table, GString *out);

/* Appends one CSV cell that a spreadsheet will keep as text and never run as a formula. */
void csv_append_text(GString *out, const char *text);
