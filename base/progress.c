/* A one-line progress bar on standard error. */
#include "base/progress.h"

#include "base/terminal.h"

#include <inttypes.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define BAR_CELLS 24
#define FIRST_DRAW_US 300000
#define REDRAW_US 100000

struct progress {
    const char *unit;
    bool is_wanted;
    bool is_shown;
    int64_t next_draw_us;
};

Progress *progress_create(const char *unit)
{
    Progress *progress = g_new(Progress, 1);
    *progress = (Progress){
        .unit = unit,
        .is_wanted = terminal_is_interactive(stderr),
        .next_draw_us = g_get_monotonic_time() + FIRST_DRAW_US,
    };
    return progress;
}

void progress_destroy(Progress *progress)
{
    progress_clear(progress);
    g_free(progress);
}

char *progress_text(uint64_t done, uint64_t total, const char *unit, const char *note,
                    size_t columns)
{
    GString *text = g_string_new(NULL);
    if (total > 0) {
        double share = (double)MIN(done, total) / (double)total;
        g_string_append_c(text, '[');
        for (int cell = 1; cell <= BAR_CELLS; cell++) {
            g_string_append_c(text, cell <= share * BAR_CELLS ? '#' : '.');
        }
        g_string_append_printf(text, "] %3d%%  %" PRIu64 " of ", (int)(share * 100), done);
    }
    g_string_append_printf(text, "%" PRIu64 " %s", total > 0 ? total : done, unit);
    if (note != NULL) {
        g_string_append_printf(text, ", %s", note);
    }
    return g_string_free(g_string_truncate(text, columns), FALSE);
}

void progress_update(Progress *progress, uint64_t done, uint64_t total, const char *note)
{
    if (!progress->is_wanted || g_get_monotonic_time() < progress->next_draw_us) {
        return;
    }
    /* A line that wrapped could not be redrawn. */
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    size_t columns = size.ws_col > 0 ? size.ws_col : TERMINAL_COLUMNS;

    g_autofree char *text = progress_text(done, total, progress->unit, note, columns - 1);
    fprintf(stderr, "\r%s\033[K", text);
    progress->is_shown = true;
    progress->next_draw_us = g_get_monotonic_time() + REDRAW_US;
}

void progress_clear(Progress *progress)
{
    if (progress->is_shown) {
        fputs("\r\033[K", stderr);
        progress->is_shown = false;
        progress->next_draw_us = 0;
    }
}
