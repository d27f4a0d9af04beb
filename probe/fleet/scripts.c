/* Puts each script together from the files in lua/, since Redis has no `require`. */
#include "scripts.h"

#include "base/embedded.h"

#include <glib.h>
#include <string.h>

extern const struct embedded_file lua_files[];

/* A full Redis refuses a script as a whole unless it has allow-oom. Only new jobs are refused:
 * the workers must go on, or the backlog would never shrink. */
static const struct {
    const char *name;
    const char *flags;
    const char *modules[9];
} scripts[SCRIPT_COUNT] = {
    [SCRIPT_SET] = {"set", "allow-oom", {"store", "slots"}},
    [SCRIPT_STATUS] = {"status", "no-writes", {"store"}},
    [SCRIPT_SUBMIT] = {"submit", "", {"store"}},
    [SCRIPT_SYNC] = {"sync",
                     "allow-oom",
                     {"store", "breaker", "slots", "jobs", "guards", "detours", "intake",
                      "leases"}},
};

static const char *file_text(const char *name)
{
    g_autofree char *wanted = g_strconcat(name, ".lua", NULL);
    const struct embedded_file *file = lua_files;
    while (strcmp(file->name, wanted) != 0) {
        file++;
    }
    return file->bytes;
}

char *script_source(enum script script)
{
    GString *source = g_string_new(NULL);
    g_string_printf(source, "#!lua flags=%s\n", scripts[script].flags);
    for (const char *const *module = scripts[script].modules; *module != NULL; module++) {
        g_string_append_printf(source, "local %s = (function()\n%s\nend)()\n", *module,
                               file_text(*module));
    }
    g_string_append(source, file_text(scripts[script].name));
    return g_string_free(source, FALSE);
}
