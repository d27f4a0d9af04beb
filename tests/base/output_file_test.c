/* Files that the user names are replaced whole, and stay what they were. */
#include "support/scratch.h"
#include "support/test.h"

#include "base/output_file.h"

#include <glib/gstdio.h>
#include <sys/stat.h>
#include <unistd.h>

static void a_private_file_behind_a_link_stays_so(void **state)
{
    (void)state;
    const char *folder = scratch_folder();
    g_autofree char *file = g_build_filename(folder, "file", NULL);
    g_autofree char *link = g_build_filename(folder, "link", NULL);
    assert_true(output_file_write(file, "old text", 8, NULL));
    assert_int_equal(chmod(file, 0600), 0);
    assert_int_equal(symlink(file, link), 0);

    assert_true(output_file_write(link, "new", 3, NULL));

    g_autofree char *text = NULL;
    struct stat status;
    assert_true(g_file_get_contents(file, &text, NULL, NULL));
    assert_string_equal(text, "new");
    assert_int_equal(stat(file, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
    g_unlink(link);
    g_unlink(file);
    assert_int_equal(g_rmdir(folder), 0); /* so no temporary file was left */
}

static void a_full_disk_is_an_error(void **state)
{
    (void)state;
    g_autoptr(GError) error = NULL;
    assert_false(output_file_write("/dev/full", "x", 1, &error));
    assert_contains(error->message, "cannot write /dev/full: No space");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_private_file_behind_a_link_stays_so),
        cmocka_unit_test(a_full_disk_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
