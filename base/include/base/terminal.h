/* Text for a terminal: colour where it is wanted, widths, and users' text made harmless. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

#define TERMINAL_COLUMNS 80

/* Escape sequences to print around text. All are empty where colour is not wanted. */
struct palette {
    const char *bold;
    const char *dim;
    const char *good;
    const char *warning;
    const char *bad;
    const char *accent;
    const char *reset;
};

/* Whether the stream is a terminal that can redraw a line, as a progress bar does. */
bool terminal_is_interactive(FILE *stream);

/* Colours on an interactive terminal, unless NO_COLOR is set. */
const struct palette *terminal_palette(FILE *stream);

/* A copy in valid UTF-8, with each control character but newline replaced. */
char *terminal_printable(const char *text);

/* The same, on one line. */
char *terminal_line(const char *text);

/* The columns that UTF-8 text takes. Colour sequences take none. */
size_t terminal_width(const char *text);

/* Appends a paragraph and a newline, wrapped at spaces to TERMINAL_COLUMNS. The first line starts
 * with `prefix`, and the others are indented to match. */
void terminal_wrap(GString *out, const char *prefix, const char *text);
