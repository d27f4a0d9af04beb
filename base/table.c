/* Rows of cells, shown as aligned columns or as CSV. */
#include "base/table.h"

#include "base/terminal.h"

#include <string.h>

struct table {
    char *alignment;
    size_t columns;
    GPtrArray *cells;
};

Table *table_create(const char *alignment)
{
    Table *table = g_new(Table, 1);
    *table = (Table){
        .alignment = g_strdup(alignment),
        .columns = strlen(alignment),
        .cells = g_ptr_array_new_with_free_func(g_free),
    };
    return table;
}

void table_destroy(Table *table)
{
    g_ptr_array_unref(table->cells);
    g_free(table->alignment);
    g_free(table);
}

void table_add(Table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(table->cells, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static void end_line(GString *out)
{
    while (out->len > 0 && out->str[out->len - 1] == ' ') {
        g_string_truncate(out, out->len - 1);
    }
    g_string_append_c(out, '\n');
}

void table_render(const Table *table, const char *indent, GString *out)
{
    g_autofree size_t *widths = g_new0(size_t, table->columns);
    for (size_t i = 0; i < table->cells->len; i++) {
        size_t width = terminal_width(table->cells->pdata[i]);
        widths[i % table->columns] = MAX(widths[i % table->columns], width);
    }
    for (size_t i = 0; i < table->cells->len; i++) {
        size_t column = i % table->columns;
        const char *cell = table->cells->pdata[i];
        int padding = (int)(widths[column] - terminal_width(cell));
        int before = table->alignment[column] == 'r' ? padding : 0;
        g_string_append_printf(out, "%s%*s%s%*s", column == 0 ? indent : "  ", before, "", cell,
                               padding - before, "");
        if (column + 1 == table->columns) {
            end_line(out);
        }
    }
}

void table_render_csv(const Table *table, GString *out)
{
    for (size_t i = 0; i < table->cells->len; i++) {
        size_t column = i % table->columns;
        if (table->alignment[column] == 'l') {
            csv_append_text(out, table->cells->pdata[i]);
        } else {
            g_string_append(out, table->cells->pdata[i]);
        }
        g_string_append_c(out, column + 1 == table->columns ? '\n' : ',');
    }
}

void csv_append_text(GString *out, const char *text)
{
    /* Semicolons and tabs separate cells in some locales, so they are quoted too. */
    const char *quote = strpbrk(text, "\",;\t\r\n") != NULL ? "\"" : "";
    g_string_append(out, quote);
    if (strspn(text, "=+-@\t\r") > 0) {
        g_string_append_c(out, '\'');
    }
    for (const char *at = text; *at != '\0'; at++) {
        if (*at == '"') {
            g_string_append_c(out, '"');
        }
        g_string_append_c(out, *at);
    }
    g_string_append(out, quote);
}
