/* A headless browser, driven with real mouse and key events.
 *
 * In Chromium, every call fails the test if the page has logged an error or a warning. A call that
 * names an element waits for it first. */
#pragma once

#include <glib.h>
#include <jansson.h>

typedef struct browser Browser;

extern const struct driver chromium_driver;
extern const struct driver firefox_driver;

/* Keeps its profile in `folder`. */
Browser *browser_start(const struct driver *driver, const char *folder);
void browser_stop(Browser *browser);

/* Loads the page afresh, even if it is open already. */
void browser_open(Browser *browser, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Only in Chromium. */
void browser_resize(Browser *browser, int width, int height);

/* The value of a JavaScript expression. */
json_t *browser_evaluate(Browser *browser, const char *expression);

/* Waits until a JavaScript expression is true. In it, `all(SELECTOR)` is an array of elements. */
void browser_await(Browser *browser, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Waits until some element that matches has this in its text. Neither may have a double quote. */
void browser_await_text(Browser *browser, const char *selector, const char *text);

/* Clicks the first element that matches and has `text`, which may be empty. */
void browser_click(Browser *browser, const char *selector, const char *text);

/* Drags across an element, between two fractions of its width. */
void browser_drag(Browser *browser, const char *selector, double from, double to);

/* `key` is as KeyboardEvent.key names it. */
void browser_press(Browser *browser, const char *key);

/* Selects the first `from` in the page's text area, and types `to` over it. */
void browser_retype(Browser *browser, const char *from, const char *to);
