/* The view as lines of text, styled with the sequences of screen_palette and SCREEN_BANNER. */
#pragma once

#include "feed.h"

#include <stdbool.h>

struct layout_options {
    const char *title;
    size_t columns;
    bool unicode; /* the terminal can show block characters */
};

/* The first line is the heading. Lines may be wider than the screen, which cuts them. */
GStrv layout_lines(const struct feed *feed, const struct layout_options *options);
