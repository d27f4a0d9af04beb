/* A browser beside a running workshop, and what the tests of pages ask of a drawing. */
#pragma once

#include "browser.h"

#include <gio/gio.h>

struct visit {
    const char *folder;
    GSubprocess *server;
    GSocket *reservation; /* keeps the port for a server that is started again */
    unsigned port;
    Browser *browser;
};

/* cmocka group fixtures, whose state is a struct visit. */
int visit_in_chromium(void **state);
int visit_in_firefox(void **state);
int visit_end(void **state);

/* Stops the workshop, and starts it on the same port with these arguments. */
void restart_workshop(struct visit *visit, const char *arguments);

/* `place` follows the "#". */
Browser *open_lesson(const struct visit *visit, const char *place);

/* Runs a command with --report and opens its page. `input` may be NULL. */
Browser *open_report(const struct visit *visit, const char *arguments, const char *input);

/* Where in the page the elements are, for comparing. */
json_t *places_of(Browser *browser, const char *selector);

/* What the page copies from now on goes to `window.copied`. */
void catch_copies(Browser *browser);

/* No text is under 12 pixels, the page does not scroll sideways, and no arrow crosses a card. */
void assert_legible(Browser *browser);

/* Waits until the arrows, read off the drawing as "FROM>TO", sorted and joined by commas, match
 * the regular expression. An end that touches no card is "seats". */
void await_arrows(Browser *browser, const char *pattern);
