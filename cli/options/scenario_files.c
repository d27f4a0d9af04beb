/* SCENARIO... where an argument may also be a folder. */
#include "options/scenario_files.h"

#include "base/error.h"
#include "base/words.h"

static bool is_scenario_name(const char *name)
{
    return g_regex_match_simple("\\.(ya?ml|json)$", name, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static bool add_folder(GPtrArray *files, const char *path, GError **error)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, error);
    if (folder == NULL) {
        return false;
    }
    for (const char *name; (name = g_dir_read_name(folder)) != NULL;) {
        g_autofree char *child = g_build_filename(path, name, NULL);
        if (name[0] == '.') {
            continue;
        }
        if (!g_file_test(child, G_FILE_TEST_IS_DIR)) {
            if (is_scenario_name(name)) {
                g_ptr_array_add(files, g_steal_pointer(&child));
            }
        } else if (!g_file_test(child, G_FILE_TEST_IS_SYMLINK) &&
                   !add_folder(files, child, error)) {
            return false;
        }
    }
    return true;
}

GStrv scenario_files_expand(GStrv arguments, GError **error)
{
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    for (size_t i = 0; arguments[i] != NULL; i++) {
        if (!g_file_test(arguments[i], G_FILE_TEST_IS_DIR)) {
            g_strv_builder_add(all, arguments[i]);
            continue;
        }
        g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
        if (!add_folder(files, arguments[i], error)) {
            return NULL;
        }
        if (files->len == 0) {
            error_set(error, "the folder %s holds no .yaml, .yml or .json file", arguments[i]);
            return NULL;
        }
        sort_strings(files);
        for (guint f = 0; f < files->len; f++) {
            g_strv_builder_add(all, files->pdata[f]);
        }
    }
    return g_strv_builder_end(all);
}
