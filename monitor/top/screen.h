/* The terminal, through ncurses. One thread at a time. */
#pragma once

#include "base/terminal.h"

/* Marks for the lines that the screen draws. A style lasts until the next or the line's end. */
extern const struct palette screen_palette;
#define SCREEN_BANNER "\033[7m"

typedef struct screen Screen;

enum screen_key {
    SCREEN_NO_KEY,
    SCREEN_QUIT,
    SCREEN_CHANGED, /* it has scrolled, changed size or come back from Ctrl-Z */
};

Screen *screen_open(FILE *stream, GError **error);
void screen_close(Screen *screen);

size_t screen_columns(const Screen *screen);

/* Deals with the keys that were pressed, without waiting. */
enum screen_key screen_poll(Screen *screen);

/* The first line stays in place, and the others scroll. */
void screen_draw(Screen *screen, char *const *lines);
