/* Folders to write in. */
#include "scratch.h"

#include "test.h"

#include <ftw.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>

static GPtrArray *folders;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

static void remove_folders(void)
{
    for (guint i = 0; i < folders->len; i++) {
        // NOLINTNEXTLINE(concurrency-mt-unsafe): only with FTW_CHDIR
        nftw(folders->pdata[i], remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    }
    g_ptr_array_unref(folders);
}

const char *scratch_folder(void)
{
    if (folders == NULL) {
        folders = g_ptr_array_new_with_free_func(g_free);
        assert_int_equal(atexit(remove_folders), 0);
    }
    char *folder = g_dir_make_tmp("lifeguard-XXXXXX", NULL);
    assert_non_null(folder);
    g_ptr_array_add(folders, folder);
    return folder;
}

int scratch_set_up(void **state)
{
    *state = (void *)scratch_folder();
    return 0;
}
