/* What browser.c needs of one make of browser. */
#pragma once

#include "browser.h"

#include <gio/gio.h>
#include <stdio.h>

struct browser {
    const struct driver *driver;
    GSubprocess *process;
    FILE *commands;
    FILE *replies;
    json_t *session; /* Chromium's, of the page */
    int last_id;
    int loads;
};

struct driver {
    void (*start)(Browser *browser, const char *folder);
    void (*quit)(Browser *browser);
    void (*load)(Browser *browser, const char *url);
    /* Runs the body of a function, and returns its result. */
    json_t *(*run)(Browser *browser, const char *body);
    /* Presses the mouse's button at one place on a level line, and lets go at another. */
    void (*drag)(Browser *browser, int from_x, int to_x, int y);
    void (*press)(Browser *browser, const char *key);
    void (*type)(Browser *browser, const char *text);
};
