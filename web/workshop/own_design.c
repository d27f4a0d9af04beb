/* A design of the user's own. */
#include "own_design.h"

#include "base/json_text.h"
#include "format/library.h"
#include "report/review_playback.h"
#include "rewrite.h"

#include <string.h>

#define DESIGN_FILE "design"

/* The time is that of `lifeguard check`. There is less memory, since several may run at once. */
static const struct check_options budget = {.memory_bytes = 256 << 20};

Scenario *design_parse(const char *text, size_t length, json_t **problem)
{
    g_autoptr(GError) error = NULL;
    Scenario *design = scenario_parse(text, length, DESIGN_FILE, NULL, &error);
    if (design == NULL) {
        /* It says "design:LINE:COLUMN: what is wrong", with less of the place where it has less. */
        const char *message = error->message;
        message += g_str_has_prefix(message, DESIGN_FILE ":") ? strlen(DESIGN_FILE ":") : 0;
        *problem = json_pack("{si so}", "line", (int)g_ascii_strtoll(message, NULL, 10), "message",
                             json_text(message + strspn(message, "0123456789: ")));
    }
    return design;
}

json_t *own_design_check(const char *text, size_t length)
{
    json_t *problem = NULL;
    g_autoptr(Scenario) design = design_parse(text, length, &problem);
    if (design == NULL) {
        return json_pack("{so}", "error", problem);
    }
    g_autoptr(Review) review = review_scenario(design, &budget);
    json_t *fixed = json_array();
    for (guint i = 0; i < review->fixes->len; i++) {
        GStrv settings = g_array_index(review->fixes, struct fix, i).settings;
        g_autofree char *changed = rewrite_scenario(text, (const char *const *)settings);
        json_array_append_new(fixed, json_text(changed));
    }
    return json_pack("{so so}", "playback", review_playback_json(review), "fixed", fixed);
}

json_t *library_json(void)
{
    json_t *texts = json_object();
    g_auto(GStrv) names = library_names();
    for (size_t i = 0; names[i] != NULL; i++) {
        json_object_set_new(texts, names[i], json_string(library_text(names[i], NULL)));
    }
    return texts;
}
