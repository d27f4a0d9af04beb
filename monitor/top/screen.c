/* The terminal, through ncurses. Its own handlers for resizing and Ctrl-Z would run on whichever
 * thread gets the signal, in the middle of a drawing, so both are dealt with in screen_poll. */
#include "screen.h"

#include "base/error.h"

#include <curses.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

const struct palette screen_palette = {
    .bold = "\033[1m",
    .dim = "\033[2m",
    .good = "\033[32m",
    .warning = "\033[33m",
    .bad = "\033[31m",
    .accent = "\033[36m",
    .reset = "\033[0m",
};

struct screen {
    SCREEN *curses;
    FILE *output;
    FILE *keys;
    bool has_colour;
    int first_line; /* of those that scroll */
    struct sigaction old_suspend;
};

static atomic_bool suspend_wanted;

static void on_suspend(int number)
{
    (void)number;
    suspend_wanted = true;
}

static void start_curses(Screen *screen)
{
    const struct sigaction suspend = {.sa_handler = on_suspend, .sa_flags = SA_RESTART};
    struct sigaction resize;
    sigaction(SIGTSTP, &suspend, &screen->old_suspend);
    sigaction(SIGWINCH, NULL, &resize);
    screen->curses = newterm(NULL, screen->output, screen->keys);
    sigaction(SIGWINCH, &resize, NULL);
    if (screen->curses == NULL) {
        sigaction(SIGTSTP, &screen->old_suspend, NULL);
        return;
    }
    cbreak();
    noecho();
    curs_set(0);
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    set_escdelay(25);

    screen->has_colour = terminal_palette(screen->output)->reset[0] != '\0' && has_colors() &&
                         start_color() == OK && use_default_colors() == OK;
    for (short colour = COLOR_RED; screen->has_colour && colour <= COLOR_CYAN; colour++) {
        init_pair(colour, colour, -1);
    }
}

Screen *screen_open(FILE *stream, GError **error)
{
    /* Standard input may be a scenario or a list of URLs, and the stream is about to be held. */
    Screen *screen = g_new0(Screen, 1);
    screen->keys = fopen("/dev/tty", "re");
    if (screen->keys != NULL) {
        screen->output = fdopen(fcntl(fileno(stream), F_DUPFD_CLOEXEC, 0), "w");
    }
    if (screen->output == NULL) {
        error_set(error, "cannot open the terminal: %s", g_strerror(errno));
        screen_close(screen);
        return NULL;
    }
    start_curses(screen);
    if (screen->curses == NULL) {
        error_set(error, "the terminal's type, TERM, is unknown");
        screen_close(screen);
        return NULL;
    }
    return screen;
}

void screen_close(Screen *screen)
{
    if (screen->curses != NULL) {
        endwin();
        delscreen(screen->curses);
        sigaction(SIGTSTP, &screen->old_suspend, NULL);
    }
    g_clear_pointer(&screen->output, fclose);
    g_clear_pointer(&screen->keys, fclose);
    g_free(screen);
}

size_t screen_columns(const Screen *screen)
{
    (void)screen;
    return (size_t)COLS;
}

/* The rows between the heading and the footer. */
static int body_rows(void)
{
    return MAX(LINES - 2, 1);
}

static int lines_to_scroll(int key)
{
    switch (key) {
    case KEY_DOWN:
    case 'j':
        return 1;
    case KEY_UP:
    case 'k':
        return -1;
    case KEY_NPAGE:
    case ' ':
        return body_rows();
    case KEY_PPAGE:
        return -body_rows();
    case KEY_END:
        return INT_MAX / 2;
    case KEY_HOME:
        return -(INT_MAX / 2);
    default:
        return 0;
    }
}

enum screen_key screen_poll(Screen *screen)
{
    enum screen_key result = SCREEN_NO_KEY;
    if (atomic_exchange(&suspend_wanted, false)) {
        endwin();
        raise(SIGSTOP);
        result = SCREEN_CHANGED;
    }
    struct winsize size = {0};
    if (ioctl(fileno(screen->output), TIOCGWINSZ, &size) == 0 &&
        is_term_resized(size.ws_row, size.ws_col)) {
        resizeterm(size.ws_row, size.ws_col);
        result = SCREEN_CHANGED;
    }
    for (int key = getch(); key != ERR; key = getch()) {
        if (key == 'q' || key == 'Q') {
            return SCREEN_QUIT;
        }
        screen->first_line = CLAMP(screen->first_line + lines_to_scroll(key), 0, INT_MAX / 2);
        result = SCREEN_CHANGED;
    }
    return result;
}

/* Takes up the style whose mark is at `mark`, and returns the text after it. */
static const char *set_style(const Screen *screen, const char *mark)
{
    const struct {
        const char *mark;
        attr_t attributes;
        short colour;
    } styles[] = {
        {screen_palette.bold, A_BOLD, 0},
        {screen_palette.dim, A_DIM, 0},
        {screen_palette.good, A_NORMAL, COLOR_GREEN},
        {screen_palette.warning, A_BOLD, COLOR_YELLOW},
        {screen_palette.bad, A_BOLD, COLOR_RED},
        {screen_palette.accent, A_NORMAL, COLOR_CYAN},
        {screen_palette.reset, A_NORMAL, 0},
        {SCREEN_BANNER, A_BOLD | A_REVERSE, COLOR_RED},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(styles); i++) {
        if (g_str_has_prefix(mark, styles[i].mark)) {
            attr_set(styles[i].attributes, (short)(screen->has_colour ? styles[i].colour : 0),
                     NULL);
            return mark + strlen(styles[i].mark);
        }
    }
    return mark + 1;
}

/* Cuts the line between characters. A banner's style runs to the edge. */
static void draw_line(const Screen *screen, int row, const char *line)
{
    move(row, 0);
    set_style(screen, screen_palette.reset);
    int column = 0;
    const char *at = line;
    while (*at != '\0') {
        if (*at == '\033') {
            at = set_style(screen, at);
            continue;
        }
        wchar_t character = (wchar_t)g_utf8_get_char(at);
        character = wcwidth(character) >= 0 ? character : L'?';
        column += wcwidth(character);
        if (column > COLS) {
            return;
        }
        addnwstr(&character, 1);
        at = g_utf8_next_char(at);
    }
    for (; g_str_has_prefix(line, SCREEN_BANNER) && column < COLS; column++) {
        addch(' ');
    }
}

void screen_draw(Screen *screen, char *const *lines)
{
    int count = (int)g_strv_length((char **)lines) - 1;
    screen->first_line = MIN(screen->first_line, MAX(count - body_rows(), 0));
    int shown = MIN(count - screen->first_line, body_rows());

    erase();
    draw_line(screen, 0, lines[0]);
    for (int row = 1; row <= shown && row < LINES; row++) {
        draw_line(screen, row, lines[screen->first_line + row]);
    }
    g_autoptr(GString) footer = g_string_new(screen_palette.dim);
    g_string_append(footer, "q quit");
    if (shown < count) {
        g_string_append_printf(footer, "   arrows scroll: lines %d-%d of %d",
                               screen->first_line + 1, screen->first_line + shown, count);
    }
    if (LINES > 2) {
        draw_line(screen, LINES - 1, footer->str);
    }
    refresh();
}
