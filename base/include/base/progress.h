/* A one-line progress bar on standard error. It draws only on an interactive terminal, and not in
 * its first moments, so quick work shows none. Use it from one thread at a time. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct progress Progress;

/* `unit` names what is counted, as in "URLs", and must outlive the bar. */
Progress *progress_create(const char *unit);

/* Clears the bar too. */
void progress_destroy(Progress *progress);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Progress, progress_destroy)

/* Cheap enough to call often: it redraws ten times a second. `total` is 0 while it is unknown.
 * `note`, which may be NULL, is short ASCII text to follow the count. */
void progress_update(Progress *progress, uint64_t done, uint64_t total, const char *note);

/* Takes the bar off the screen, before other text is printed. The next update brings it back. */
void progress_clear(Progress *progress);

/* The bar's text, cut to `columns`. */
char *progress_text(uint64_t done, uint64_t total, const char *unit, const char *note,
                    size_t columns);
