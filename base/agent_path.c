/* Looks for an agent relative to the running program, so that an installed tree can be moved. */
#include "base/agent_path.h"

#include "base/error.h"

char *agent_path(const char *name, GError **error)
{
    static const char *const folders[] = {"agent", INSTALLED_AGENTS};
    g_autofree char *program = g_file_read_link("/proc/self/exe", error);
    if (program == NULL) {
        return NULL;
    }
    g_autofree char *home = g_path_get_dirname(program);
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *relative = g_strdup_printf("%s/lib%s.so", folders[i], name);
        g_autofree char *path = g_canonicalize_filename(relative, home);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            return g_steal_pointer(&path);
        }
    }
    error_set(error,
              "this copy of lifeguard has no lib%s.so; install a JDK (default-jdk-headless) and "
              "build it again",
              name);
    return NULL;
}
