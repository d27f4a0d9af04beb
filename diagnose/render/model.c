/* Writes the suspected freeze as a scenario, for the user to correct and check. */
#include "explain.h"

#include "base/terminal.h"
#include "plain_name.h"

#include <string.h>

#define MAX_NAME_BYTES 24
#define MAX_FRAME_COLUMNS 64

/* A dump does not show how many permits there are, so each waiter is taken to hold one. */
static const struct {
    const char *name;
    const char *pool_keys;
    const char *permits;
    const char *steps;
    bool has_inner_stage;
} shapes[] = {
    {"shared-pool", "", "", "submit: inner, wait: inner", true},
    {"download-parts", "", "", "{submit: inner, count: 2}, wait: inner", true},
    {"timed-wait", "", "", "submit: inner, {wait: inner, timeout: 30s}", true},
    {"blocking-submit", ", queue: 0, when_full: block", "", "submit: inner", true},
    {"two-connections", "", "permits: {held: $WAITERS}\n", "acquire: held, acquire: held", false},
    {"pinned-carriers", ", on_wait: suspend", "", "submit: inner, {wait: inner, pinned: true}",
     true},
    {"lock", "", "permits: {held: lock}\n", "acquire: held, submit: inner, wait: inner", true},
};

static void add_frame_comment(GString *text, const struct jvm_pool *pool)
{
    for (unsigned i = 0; i < pool->sites->len; i++) {
        const struct jvm_site *site = &g_array_index(pool->sites, struct jvm_site, i);
        if (site->frame != NULL &&
            (site->activity >= JVM_ON_LOCK || pool->state == JVM_POOL_MOTIONLESS)) {
            g_autofree char *frame = terminal_line(site->frame);
            long excess = g_utf8_strlen(frame, -1) - MAX_FRAME_COLUMNS;
            g_string_append_printf(text, "  # at %s\n",
                                   g_utf8_offset_to_pointer(frame, MAX(excess, 0)));
            return;
        }
    }
}

static void fill_in(GString *text, const char *mark, unsigned number)
{
    g_autofree char *digits = g_strdup_printf("%u", number);
    g_string_replace(text, mark, digits, 0);
}

char *explain_model(const struct jvm_pool *pool, const char *shape)
{
    size_t i = 0;
    while (i < G_N_ELEMENTS(shapes) && g_strcmp0(shapes[i].name, shape) != 0) {
        i++;
    }
    /* Neither has a limit on its threads that a scenario could take. */
    if (i == G_N_ELEMENTS(shapes) || pool->kind == JVM_NO_POOL || pool->kind == JVM_VIRTUAL) {
        return NULL;
    }
    g_autofree char *name = plain_name(pool->name, MAX_NAME_BYTES);
    GString *text = g_string_new(shapes[i].permits);
    fill_in(text, "$WAITERS", MAX(1, pool->doing[JVM_ON_PERMIT] + pool->doing[JVM_ON_CONNECTION]));
    g_string_append_printf(text, "pools:\n  '%s': {threads: %u%s}\nstages:\n", name, pool->workers,
                           shapes[i].pool_keys);
    add_frame_comment(text, pool);
    g_string_append_printf(text, "  outer:\n    pool: '%s'\n    steps: [%s]\n", name,
                           shapes[i].steps);
    if (shapes[i].has_inner_stage) {
        g_string_append_printf(text, "  inner: {pool: '%s', steps: [compute: 1ms]}\n", name);
    }
    g_string_append_printf(text, "load: [{stage: outer, requests: %u}]\n", pool->workers);
    return g_string_free(text, FALSE);
}
