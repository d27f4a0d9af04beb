/* Anything above zero shows, however small, so that an empty column always means none. */
#include "chart.h"

#include "simulate/words.h"

#include <math.h>
#include <string.h>

#define LABEL_COLUMNS 11
#define EIGHTHS 8

double chart_top(const double *values, int count)
{
    double top = 0;
    for (int i = 0; i < count; i++) {
        top = fmax(top, values[i]);
    }
    return top;
}

static int eighths_of(double fraction, int cells)
{
    return fraction > 0 ? (int)MAX(1, lround(MIN(fraction, 1) * cells * EIGHTHS)) : 0;
}

void chart_render(const struct chart *chart, const struct palette *palette, GString *out)
{
    static const char *const blocks[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    g_string_append_printf(out, "%*s  %s\n", LABEL_COLUMNS, "", chart->title);
    for (int row = chart->rows - 1; row >= 0; row--) {
        const char *label = row == chart->rows - 1 ? chart->top_label : "";
        g_autoptr(GString) line = g_string_new(NULL);
        for (int i = 0; i < chart->count; i++) {
            int eighths = eighths_of(chart->values[i] / chart->top, chart->rows) - row * EIGHTHS;
            g_string_append(line, blocks[CLAMP(eighths, 0, EIGHTHS)]);
        }
        g_string_append_printf(out, "%*s │%s%s%s\n", LABEL_COLUMNS, label, palette->accent,
                               g_strchomp(line->str), palette->reset);
    }
}

void chart_render_axis(int count, double end_ns, GString *out)
{
    struct word middle = time_word(end_ns / 2);
    int to_middle = (count + (int)strlen(middle.text)) / 2;
    g_string_append_printf(out, "%*s 0%*s%*s\n", LABEL_COLUMNS, "", to_middle, middle.text,
                           count - to_middle, time_word(end_ns).text);
}

char *chart_bar(double fraction, int columns)
{
    static const char *const blocks[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    GString *bar = g_string_new(NULL);
    for (int left = eighths_of(fraction, columns); left > 0; left -= EIGHTHS) {
        g_string_append(bar, blocks[MIN(left, EIGHTHS)]);
    }
    return g_string_free(bar, FALSE);
}
