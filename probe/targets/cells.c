/* The cells of a row of CSV or TSV, and what a cell seems to hold. */
#include "cells.h"

#include "value.h"

#include <string.h>

/* Reads from after an opening quote, and returns what follows the closing one, or NULL. */
static const char *read_quoted(const char *at, GString *cell)
{
    for (; *at != '\0'; at++) {
        if (*at == '"' && *++at != '"') {
            return at;
        }
        g_string_append_c(cell, *at);
    }
    return NULL;
}

GPtrArray *cells_split(const char *row, char separator, bool *is_open)
{
    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
    const char *at = row;
    do {
        GString *cell = g_string_new(NULL);
        at += strspn(at, " ");
        at = *at == '"' ? read_quoted(at + 1, cell) : at;
        if (at != NULL) {
            const char *end = strchrnul(at, separator);
            g_string_append_len(cell, at, end - at);
            at = end;
        }
        g_ptr_array_add(cells, g_strstrip(g_string_free(cell, FALSE)));
    } while (at != NULL && *at++ != '\0');
    if (is_open != NULL) {
        *is_open = at == NULL;
    }
    return cells;
}

enum cell_kind cell_kind(const char *cell)
{
    g_autoptr(ProbeUrl) url = value_parse(cell, strlen(cell), NULL);
    if (url == NULL) {
        return CELL_TEXT;
    }
    const char *slash = strchr(cell, '/');
    if (slash != NULL && slash > cell && slash[-1] == ':') {
        return CELL_URL;
    }
    /* A browser would take the price "1.5" for an address, and the word "Shop" for a host. */
    const char *dot = strrchr(url->host, '.');
    bool is_host = url->is_address
                       ? strstr(cell, url->host) != NULL
                       : (dot != NULL && strlen(dot) > 2) || strcmp(url->host, "localhost") == 0;
    return is_host ? CELL_HOST : CELL_TEXT;
}

bool cell_is_url_title(const char *cell)
{
    return g_regex_match_simple(
        "^(\\w+[ _-])?(url|uri|link|(web ?)?site|(home)?page|address|domain|"
        "host(name)?|endpoint|target)(s|es)?$",
        cell, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}
