/* A review in words, and in the forms that other programs read. */
#pragma once

#include "base/terminal.h"
#include "check/review.h"

#include <jansson.h>

/* Each of these returns a sentence or two, to be freed. */

/* "Safe up to 4 requests at once; 5 can freeze it." */
char *margin_text(const Scenario *scenario, const CheckResult *result);

/* The proof, the cause and its place, or what ran out. */
char *reason_text(const Review *review);

char *fix_text(const Scenario *scenario, const struct fix *fix);

/* What a `safe` leans on: a text for each reliance that holds. */
GStrv reliance_texts(const struct reliance reliances[RELIANCE_KINDS]);
json_t *reliances_json(const struct reliance reliances[RELIANCE_KINDS]);

/* What another runtime does that the schedule needs, and the key that rules it out. */
char *freedom_text(const Scenario *scenario, const struct freedom_use *use);

/* "late-wake", "stealing". */
const char *freedom_name(enum freedom freedom);

/* The setting that rules it out there, or NULL if there is none. */
char *freedom_setting(const Scenario *scenario, const struct freedom_use *use);

/* Appends "--set pools.shared.threads=6" and so on after `prefix`, quoted for a shell. A line that
 * is too long goes on after a backslash, so that it can still be pasted. */
void settings_render(GStrv settings, const char *prefix, const struct palette *palette,
                     GString *out);

/* For a terminal: the verdict and margin, or the whole review. */
void review_render_summary(const Review *review, const struct palette *palette, GString *out);
void review_render(const Review *review, const struct palette *palette, GString *out);

/* The last part of that, for a deadlock or a stall. */
void review_render_fixes(const Review *review, const struct palette *palette, GString *out);

json_t *review_json(const Review *review);

/* The wait graph of the frozen state, for Graphviz. Without one, a graph that says so. */
void review_render_dot(const Review *review, GString *out);

/* A JUnit XML report, with a test case for each scenario. Start with a zeroed struct. */
struct junit {
    GString *cases;
    int tests;
    int failures;
    int errors;
};

void junit_add(struct junit *junit, const Review *review);
void junit_add_unreadable(struct junit *junit, const char *file, const char *message);

/* Returns the document, and frees the rest. */
GString *junit_finish(struct junit *junit);
