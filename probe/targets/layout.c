/* Whether a file is a plain list or a table, and which column of a table has the URLs. */
#include "layout.h"

#include "base/error.h"
#include "cells.h"
#include "value.h"

#include <string.h>

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

/* The one that cuts a URL out of the line most closely, or 0. No URL has a tab in it. */
static char find_separator(const char *line)
{
    char best = 0;
    size_t shortest = SIZE_MAX;
    /* As in "a,<tab>b", where each tab follows another separator. */
    bool tabs_only_pad = matches("^([^\t]*[,;|]\t+)+[^\t]*$", line);
    for (const char *each = CELL_SEPARATORS; *each != '\0' && (best != '\t' || tabs_only_pad);
         each++) {
        g_autoptr(GPtrArray) cells = cells_split(line, *each, NULL);
        for (guint i = 0; cells->len > 1 && i < cells->len; i++) {
            if (strlen(cells->pdata[i]) < shortest && cell_kind(cells->pdata[i]) != CELL_TEXT) {
                shortest = strlen(cells->pdata[i]);
                best = *each;
            }
        }
    }
    return best;
}

/* For a line that starts with a URL, by what follows its first separator. */
static enum line_kind judge_rest(const char *line, const char *rest)
{
    g_autofree char *first = g_strndup(line, (size_t)(rest - line));
    bool is_in_host = !matches("[^:/][/?]", first);
    bool is_in_query = strchr(first, '?') != NULL;
    /* A blank, a quote, an empty last cell or a mail address. */
    if (is_in_host || matches("[ \t\"]|[,;|]$|\\w@[a-z][\\w-]*\\.[a-z.]+($|[,;|])", rest) ||
        (!is_in_query && matches("[,;|]https?://", rest))) {
        return LINE_ROW;
    }
    /* More parameters, as in ";id=2", or a list of numbers in a query, as in "?ids=1,2". */
    bool goes_on = matches("\\w=", rest) ||
                   (is_in_query && matches("\\d$", first) && matches("^[-,.\\d]+$", rest));
    return goes_on ? LINE_LIKELY_URL : LINE_DOUBTFUL;
}

enum line_kind line_kind(const char *line, char *separator)
{
    g_autofree char *copy = g_utf8_make_valid(line, -1);
    const char *text = value_trim(copy);
    *separator = find_separator(text);
    if (*separator == 0 && cell_kind(text) != CELL_TEXT) {
        /* A browser takes "https://a.test/b c" for one URL, but `c` may be a note about it. */
        *separator = matches("^[^\"'<][^?#]* ", text) ? ' ' : 0;
        return *separator != 0 ? LINE_DOUBTFUL : LINE_URL;
    }
    if (*separator == 0) {
        /* What looked like a comment may be part of a cell, as in "Shop #2". */
        *separator = find_separator(line);
        return *separator != 0 && matches("^[^#]|^#[\\d,;]", line) ? LINE_ROW : LINE_WORDS;
    }
    g_autoptr(GPtrArray) cells = cells_split(text, *separator, NULL);
    if (*separator == '\t' || text[0] == '"' || cell_kind(cells->pdata[0]) == CELL_TEXT) {
        return LINE_ROW;
    }
    return judge_rest(text, strchr(text, *separator));
}

bool line_shows_layout(const char *line)
{
    char separator = 0;
    enum line_kind kind = line_kind(line, &separator);
    /* A tab may be a slip in one cell of a CSV, which a later row will show. */
    return kind == LINE_URL || (kind == LINE_ROW && (separator != '\t' || !matches("[,;|]", line)));
}

/* The separator that gives a header the most cells, or 0. */
static char header_separator(const char *line)
{
    char best = 0;
    guint most = 1;
    for (const char *each = CELL_SEPARATORS; *each != '\0'; each++) {
        g_autoptr(GPtrArray) cells = cells_split(line, *each, NULL);
        if (cells->len > most) {
            best = *each;
            most = cells->len;
        }
    }
    return best;
}

static gboolean is_title(const void *cell, const void *wanted)
{
    return wanted != NULL ? g_ascii_strcasecmp(cell, wanted) == 0 : cell_is_url_title(cell);
}

/* What a file's first lines show. */
struct survey {
    const char *row; /* the first line with a URL, or NULL */
    guint row_index;
    enum line_kind kind; /* the last in the enum's order, unless a line is a URL alone */
    char separator;
    GPtrArray *header; /* its cells, or NULL */
};

static void survey_rows(const GPtrArray *lines, struct survey *survey)
{
    survey->row_index = lines->len;
    for (guint i = 0; i < lines->len; i++) {
        char separator = 0;
        enum line_kind kind = line_kind(lines->pdata[i], &separator);
        if (kind != LINE_WORDS && survey->row == NULL) {
            survey->row = lines->pdata[i];
            survey->row_index = i;
        }
        if (kind > survey->kind || (kind == LINE_URL && survey->kind != LINE_ROW)) {
            survey->kind = kind;
            survey->separator = separator;
        } else if (survey->separator == '\t' && separator != 0 && separator != ' ' &&
                   !matches("\t", lines->pdata[i]) && strchr(survey->row, separator) != NULL) {
            survey->separator = separator;
        }
    }
}

/* The header is the last line above the first URL that has a title for URLs in it. In a table with
 * none, it is the line just above, unless that could be a row with a mistyped URL. */
static void survey_header(const GPtrArray *lines, const char *title, struct survey *survey,
                          struct layout *layout)
{
    for (guint i = survey->row_index; i-- > 0;) {
        const char *line = lines->pdata[i];
        char separator = header_separator(line);
        g_autoptr(GPtrArray) cells = cells_split(line, separator, NULL);
        bool is_named = g_ptr_array_find_with_equal_func(cells, title, is_title, NULL);
        bool is_above = survey->header == NULL && separator != 0 && survey->separator != 0 &&
                        strchr(survey->row, separator) != NULL && matches("\\w", line) &&
                        !matches(":/|\\w\\.\\w", line);
        /* In a plain list, words such as "my-site" are a host. */
        bool is_host = separator == 0 && title == NULL && (i > 0 || strchr(line, '-') != NULL);
        /* A '#' that fills the first cell is a column's title. */
        bool is_comment = matches("^\\s*#($|[^,;\t])", line);
        if (!is_comment && ((is_named && !is_host) || is_above)) {
            g_clear_pointer(&survey->header, g_ptr_array_unref);
            survey->header = g_steal_pointer(&cells);
            layout->separator = separator;
            layout->first_line = i + 1;
            if (is_named) {
                return;
            }
        }
    }
}

/* The row with the first URL, from its start, for a quoted cell may have begun on a line above. */
static GString *first_row(const GPtrArray *lines, const struct survey *survey,
                          const struct layout *layout)
{
    GString *row = g_string_new(NULL);
    bool is_open = false;
    for (guint i = layout->first_line; i <= survey->row_index && i < lines->len; i++) {
        g_string_append(g_string_truncate(row, is_open ? row->len : 0), lines->pdata[i]);
        g_ptr_array_unref(cells_split(row->str, layout->separator, &is_open));
    }
    return row;
}

static bool guess_column(const struct survey *survey, struct layout *layout, GError **error)
{
    const GPtrArray *header = survey->header;
    g_autoptr(GPtrArray) cells = cells_split(survey->row, layout->separator, NULL);
    enum cell_kind best = CELL_TEXT;
    guint rivals = 0;
    for (guint i = 0; i < cells->len; i++) {
        enum cell_kind kind = cell_kind(cells->pdata[i]);
        bool is_titled = header != NULL && i < header->len && cell_is_url_title(header->pdata[i]);
        kind = kind == CELL_HOST && is_titled ? CELL_URL : kind;
        rivals += kind == best;
        if (kind > best) {
            best = kind;
            rivals = 0;
            layout->column = i;
            layout->is_guessed = !is_titled;
        }
    }
    return (best != CELL_TEXT && rivals == 0) ||
           error_set(error, "%s column has URLs; choose one with --column",
                     best == CELL_TEXT ? "no" : "more than one");
}

static bool find_column(const struct survey *survey, const char *title, struct layout *layout,
                        GError **error)
{
    if (survey->header != NULL &&
        g_ptr_array_find_with_equal_func(survey->header, title != NULL ? title : "url", is_title,
                                         &layout->column)) {
        return true;
    }
    return title != NULL ? error_set(error, "no column has the title '%s'; check --column", title)
                         : guess_column(survey, layout, error);
}

bool layout_find(const GPtrArray *lines, const char *file, const char *column,
                 struct layout *layout, GError **error)
{
    guint64 number = 0;
    bool is_number =
        column != NULL && g_ascii_string_to_unsigned(column, 10, 1, G_MAXINT, &number, NULL);
    const char *title = is_number ? NULL : column;
    struct survey survey = {0};
    *layout = (struct layout){0};
    survey_rows(lines, &survey);
    survey_header(lines, title, &survey, layout);
    g_autoptr(GPtrArray) header = survey.header;

    layout->quotes_separators = matches("\\.csv$", file);
    bool is_called_table =
        column != NULL || (survey.separator != ' ' && matches("\\.[ct]sv$", file));
    if (header == NULL && (survey.kind == LINE_ROW || is_called_table)) {
        layout->separator = survey.separator;
    }
    if (header == NULL && layout->separator == 0 && survey.kind == LINE_DOUBTFUL) {
        return error_set(error,
                         "each line has a '%c', which may end its URL or be part of it; "
                         "say --column 1, or --column none",
                         survey.separator);
    }
    g_autoptr(GString) row = first_row(lines, &survey, layout);
    survey.row = row->str;
    /* Excel's line "sep=;" names only the separator. */
    layout->width = header != NULL && strcmp(header->pdata[0], "sep=") != 0 ? header->len : 0;
    if (is_number) {
        layout->column = (guint)number - 1;
        return layout->separator != 0 || number == 1 ||
               error_set(error, "there is only one column; check --column");
    }
    return (layout->separator == 0 && title == NULL) || find_column(&survey, title, layout, error);
}
