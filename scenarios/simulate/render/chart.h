/* Charts made of block characters. */
#pragma once

#include "base/terminal.h"

/* Columns that start at zero, under a title. */
struct chart {
    const char *title;
    const double *values; /* one for each column; NAN leaves it empty */
    int count;
    int rows;
    double top;
    const char *top_label;
};

/* The highest of the values, or 0. */
double chart_top(const double *values, int count);

void chart_render(const struct chart *chart, const struct palette *palette, GString *out);

/* The time axis under charts of `count` columns. */
void chart_render_axis(int count, double end_ns, GString *out);

/* A horizontal bar, `columns` wide when the fraction is 1. To be freed. */
char *chart_bar(double fraction, int columns);
