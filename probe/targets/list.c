/* Reads a list or a table of URLs as people save them. */
#include "probe/list.h"

#include "base/error.h"
#include "base/text_decoder.h"
#include "cells.h"
#include "layout.h"
#include "value.h"

#include <inttypes.h>
#include <string.h>

#define MAX_HELD_LINES 200

struct probe_list {
    char *name;
    char *column;
    struct probe_list_handler handler;
    TextDecoder *decoder;
    GString *line; /* cut just past the longest URL */
    uint64_t line_number;
    bool follows_cr;

    GPtrArray *held; /* the first lines, until they show the layout; then NULL */
    struct layout layout;
    bool takes_whole_lines;
    GString *row; /* a table's, while a quoted cell goes on to the next line */
    uint64_t row_number;
};

ProbeList *probe_list_create(const char *name, const char *column,
                             const struct probe_list_handler *handler)
{
    bool takes_whole_lines = g_strcmp0(column, "none") == 0;
    ProbeList *list = g_new(ProbeList, 1);
    *list = (ProbeList){
        .name = g_strdup(name),
        .column = g_strdup(column),
        .handler = *handler,
        .decoder = text_decoder_create(),
        .line = g_string_new(NULL),
        .held = takes_whole_lines ? NULL : g_ptr_array_new_with_free_func(g_free),
        .takes_whole_lines = takes_whole_lines,
        .row = g_string_new(NULL),
    };
    return list;
}

void probe_list_destroy(ProbeList *list)
{
    g_clear_pointer(&list->held, g_ptr_array_unref);
    g_string_free(list->row, TRUE);
    g_string_free(list->line, TRUE);
    text_decoder_destroy(list->decoder);
    g_free(list->column);
    g_free(list->name);
    g_free(list);
}

static void refuse(const ProbeList *list, const char *fault, const char *text)
{
    g_autofree char *place = g_strdup_printf("%s:%" PRIu64, list->name, list->row_number);
    value_report(&list->handler, place, fault, text);
}

static void take_value(const ProbeList *list, const char *text)
{
    g_autoptr(GError) fault = NULL;
    g_autoptr(ProbeUrl) url = value_parse(text, strlen(text), &fault);
    if (url != NULL) {
        list->handler.url(url, list->handler.context);
    } else if (fault != NULL) {
        refuse(list, fault->message, text);
    }
}

static const char *row_fault(const struct layout *layout, const GPtrArray *cells)
{
    const char *cell = layout->column < cells->len ? cells->pdata[layout->column] : "";
    for (guint i = 0; i < cells->len; i++) {
        const char *other = cells->pdata[i];
        /* Where spaces separate the cells, each word of a note is one. */
        if (layout->width > 0 && i >= layout->width && other[0] != '\0' &&
            layout->separator != ' ') {
            return "this row has too many cells; put quotes around a cell with a separator in it";
        }
        if (layout->is_guessed && i != layout->column && cell_kind(other) == CELL_URL) {
            return "another column has a URL; choose one with --column";
        }
    }
    if (cells->len == 1 && strpbrk(cell, CELL_SEPARATORS) != NULL) {
        return "this row is not separated like the others";
    }
    /* What is wrong with a cell that has a scheme is best said by reading it. */
    bool has_url = (cell[0] != '#' && strstr(cell, "://") != NULL) || cell_kind(cell) != CELL_TEXT;
    return has_url ? NULL : "this row has no URL in the column of URLs";
}

static void take_row(ProbeList *list, const char *line)
{
    GString *row = g_string_append(list->row, line);
    bool is_open = false;
    g_autoptr(GPtrArray) cells = cells_split(row->str, list->layout.separator, &is_open);
    if (is_open && row->len <= PROBE_URL_MAX_BYTES) {
        g_string_append_c(row, '\n');
        return;
    }
    bool is_comment = row->str[0] == '#' && !g_ascii_isdigit(row->str[1]);
    if (!is_comment && strspn(row->str, CELL_SEPARATORS " \"") < row->len) {
        const char *fault =
            is_open ? "a quotation mark is not closed" : row_fault(&list->layout, cells);
        if (fault != NULL) {
            refuse(list, fault, row->str);
        } else {
            list->layout.width = list->layout.width > 0 ? list->layout.width : cells->len;
            take_value(list, cells->pdata[list->layout.column]);
        }
    }
    g_string_truncate(row, 0);
}

/* For a line of a plain list. */
static bool is_row(const ProbeList *list, const char *line)
{
    if (list->takes_whole_lines || strpbrk(line, CELL_SEPARATORS) == NULL) {
        return false;
    }
    char separator = 0;
    enum line_kind kind = line_kind(line, &separator);
    return kind == LINE_ROW ||
           (kind == LINE_DOUBTFUL && separator != ' ' && list->layout.quotes_separators);
}

static void take_line(ProbeList *list, const char *line, uint64_t number)
{
    list->row_number = list->row->len > 0 ? list->row_number : number;
    if (strlen(line) > PROBE_URL_MAX_BYTES) {
        refuse(list, "the line is longer than " G_STRINGIFY(PROBE_URL_MAX_BYTES) " bytes", "");
    } else if (list->layout.separator != 0) {
        take_row(list, line);
    } else if (is_row(list, line)) {
        refuse(list, "this looks like several values; put one URL on each line, or quote it", line);
    } else {
        take_value(list, line);
    }
}

static bool release_held_lines(ProbeList *list, GError **error)
{
    g_autoptr(GPtrArray) lines = g_steal_pointer(&list->held);
    if (!layout_find(lines, list->name, list->column, &list->layout, error)) {
        g_prefix_error(error, "%s: ", list->name);
        return false;
    }
    for (guint i = list->layout.first_line; i < lines->len; i++) {
        take_line(list, lines->pdata[i], i + 1);
    }
    return true;
}

static bool hold_line(ProbeList *list, const char *line, GError **error)
{
    line += byte_order_mark_length(line, strlen(line));
    g_ptr_array_add(list->held, g_strdup(line));
    return (!line_shows_layout(line) && list->held->len < MAX_HELD_LINES) ||
           release_held_lines(list, error);
}

static bool end_line(ProbeList *list, GError **error)
{
    GString *line = list->line;
    if (++list->line_number == 1 && strlen(line->str) < line->len) {
        return error_set(error, "%s is not UTF-8 text, nor UTF-16 with a byte order mark",
                         list->name);
    }
    /* A NUL would hide the rest of the line. This byte is refused as not UTF-8. */
    for (char *at = line->str; (at = strchr(at, '\0')) < line->str + line->len;) {
        *at = '\xFF';
    }
    bool is_read = true;
    if (list->held != NULL) {
        is_read = hold_line(list, line->str, error);
    } else {
        take_line(list, line->str, list->line_number);
    }
    g_string_truncate(line, 0);
    return is_read;
}

static bool end_list(ProbeList *list, GError **error)
{
    if (!end_line(list, error) || (list->held != NULL && !release_held_lines(list, error))) {
        return false;
    }
    if (list->row->len > 0) {
        refuse(list, "a quotation mark is not closed", list->row->str);
    }
    return true;
}

static bool split_lines(ProbeList *list, const char *bytes, size_t length, GError **error)
{
    for (size_t i = 0; i < length; i++) {
        bool ends_crlf = list->follows_cr && bytes[i] == '\n';
        list->follows_cr = bytes[i] == '\r';
        bool is_line_end = bytes[i] == '\r' || bytes[i] == '\n';
        if (!is_line_end && list->line->len <= PROBE_URL_MAX_BYTES) {
            g_string_append_c(list->line, bytes[i]);
        }
        /* A first line with a NUL is judged at once, because it may never end. */
        bool is_binary = bytes[i] == '\0' && list->line_number == 0;
        if (((is_line_end && !ends_crlf) || is_binary) && !end_line(list, error)) {
            return false;
        }
    }
    return true;
}

bool probe_list_feed(ProbeList *list, const char *bytes, size_t length, GError **error)
{
    g_autoptr(GString) text = g_string_sized_new(length);
    text_decoder_feed(list->decoder, bytes, length, text);
    return split_lines(list, text->str, text->len, error) && (length > 0 || end_list(list, error));
}
