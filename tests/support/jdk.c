/* The JDKs that a test can use. */
#include "jdk.h"

#include "command.h"
#include "test.h"

#include <stdlib.h>
#include <string.h>

static void add_jdk(GArray *jdks, const char *home)
{
    struct jdk jdk = {.home = g_strdup(home)};
    g_autofree char *java = jdk_program(&jdk, "java");
    g_autoptr(Outcome) outcome = run_program(NULL, (const char *[]){java, "-fullversion", NULL});
    const char *version = strchr(outcome->err, '"');
    if (version == NULL) {
        g_error("%s is not the home of a JDK", home);
    }
    jdk.release = (int)g_ascii_strtoll(version + 1, NULL, 10);
    g_array_append_val(jdks, jdk);
}

const GArray *test_jdks(void)
{
    static GArray *jdks;
    if (jdks != NULL) {
        return jdks;
    }
    jdks = g_array_new(FALSE, FALSE, sizeof(struct jdk));
    g_autofree char *link = g_find_program_in_path("javac");
    g_autofree char *javac = link != NULL ? realpath(link, NULL) : NULL;
    if (javac != NULL) {
        g_autofree char *bin = g_path_get_dirname(javac);
        g_autofree char *home = g_path_get_dirname(bin);
        add_jdk(jdks, home);
    }
    const char *more = g_getenv("LIFEGUARD_TEST_JDKS");
    g_auto(GStrv) homes = g_strsplit(more != NULL ? more : "", ":", -1);
    for (size_t i = 0; homes[i] != NULL; i++) {
        add_jdk(jdks, homes[i]);
    }
    return jdks;
}

char *jdk_program(const struct jdk *jdk, const char *name)
{
    return g_build_filename(jdk->home, "bin", name, NULL);
}

void jdk_compile(const struct jdk *jdk, const char *folder, const char *classes,
                 const char *const *options)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *javac = jdk_program(jdk, "javac");
    g_strv_builder_add_many(builder, javac, "-J-XX:TieredStopAtLevel=1", "-d", classes, NULL);
    g_strv_builder_addv(builder, (const char **)options);
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *name; (name = g_dir_read_name(files)) != NULL;) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_str_has_suffix(name, ".java")) {
            g_strv_builder_add(builder, path);
        }
    }
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    g_autoptr(Outcome) outcome = run_program(NULL, (const char *const *)arguments);
    if (outcome->status != 0) {
        fail_msg("%s", outcome->err);
    }
}
