/* Starts the Java programs of this folder, and looks into them. */
#include "program.h"

#include "support/scratch.h"
#include "support/test.h"

#include <signal.h>
#include <string.h>

static const char *const jars[] = {
    "guava",
    "HikariCP",
    "h2",
    "slf4j-api",
    "slf4j-nop",
    "servlet-api",
    "jetty9-server",
    "jetty9-util",
    "jetty9-io",
    "jetty9-http",
    "tomcat10-embed-core",
    "jakarta-annotation-api",
    "apiguardian-api",
    "junit-jupiter-api",
    "junit-platform-commons",
    "opentest4j",
};

static char *libraries(void)
{
    GString *path = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(jars); i++) {
        g_string_append_printf(path, "%s/usr/share/java/%s.jar", i > 0 ? ":" : "", jars[i]);
    }
    return g_string_free(path, FALSE);
}

bool programs_can_run(void)
{
    g_autofree char *path = libraries();
    g_auto(GStrv) files = g_strsplit(path, ":", -1);
    for (char **file = files; *file != NULL; file++) {
        if (!g_file_test(*file, G_FILE_TEST_EXISTS)) {
            print_message("Skipped: %s is not installed.\n", *file);
            return false;
        }
    }
    return test_has_program("javac");
}

const struct jdk *first_jdk(void)
{
    return &g_array_index(test_jdks(), struct jdk, 0);
}

const struct jdk *jdk_from(int release)
{
    for (unsigned i = 0; i < test_jdks()->len; i++) {
        if (g_array_index(test_jdks(), struct jdk, i).release >= release) {
            return &g_array_index(test_jdks(), struct jdk, i);
        }
    }
    skip();
    return first_jdk();
}

static const char *classes(void)
{
    static const char *folder;
    if (folder == NULL) {
        folder = scratch_folder();
        g_autofree char *path = libraries();
        jdk_compile(first_jdk(), SOURCE_DIR "/tests/diagnose/live/java", folder,
                    (const char *[]){"--release", "11", "-proc:none", "-cp", path, NULL});
    }
    return folder;
}

/* False at the end of its output. */
static bool read_until_ready(Program *program)
{
    for (char *line; (line = g_data_input_stream_read_line(program->output, NULL, NULL, NULL));) {
        g_autofree char *owned = line;
        if (g_str_equal(owned, "ready")) {
            return true;
        }
        g_string_append_printf(program->chatter, "%s\n", owned);
    }
    return false;
}

static void await_ready(Program *program)
{
    if (!read_until_ready(program)) {
        fail_msg("the program ended:\n%s", program->chatter->str);
    }
}

Program *program_start(const struct jdk *jdk, const char *options, const char *shapes)
{
    g_autofree char *path = libraries();
    g_autofree char *command = g_strdup_printf("setpriv --pdeathsig KILL '%s/bin/java' -Xcheck:jni "
                                               "-XX:TieredStopAtLevel=1 %s -cp '%s:%s' Program %s",
                                               jdk->home, options, classes(), path, shapes);
    g_auto(GStrv) arguments = NULL;
    assert_true(g_shell_parse_argv(command, NULL, &arguments, NULL));
    Program *program = g_new0(Program, 1);
    program->process =
        g_subprocess_newv((const char *const *)arguments,
                          G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE |
                              G_SUBPROCESS_FLAGS_STDERR_MERGE,
                          NULL);
    assert_non_null(program->process);
    program->output = g_data_input_stream_new(g_subprocess_get_stdout_pipe(program->process));
    program->chatter = g_string_new(NULL);
    await_ready(program);
    program->pid = (int)g_ascii_strtoll(g_subprocess_get_identifier(program->process), NULL, 10);
    return program;
}

void program_play(Program *program, const char *shapes)
{
    assert_true(g_output_stream_printf(g_subprocess_get_stdin_pipe(program->process), NULL, NULL,
                                       NULL, "%s\n", shapes));
    await_ready(program);
}

static void check_and_free(Program *program)
{
    assert_lacks(program->chatter->str, "JNI");
    assert_lacks(program->chatter->str, "Full thread dump");
    g_string_free(program->chatter, TRUE);
    g_object_unref(program->output);
    g_object_unref(program->process);
    g_free(program);
}

void program_finish(Program *program)
{
    g_output_stream_close(g_subprocess_get_stdin_pipe(program->process), NULL, NULL);
    read_until_ready(program);
    if (!g_subprocess_wait_check(program->process, NULL, NULL)) {
        fail_msg("the program failed:\n%s", program->chatter->str);
    }
    check_and_free(program);
}

void program_end(Program *program)
{
    g_subprocess_send_signal(program->process, SIGTERM);
    read_until_ready(program);
    g_subprocess_wait(program->process, NULL, NULL);
    check_and_free(program);
}

json_t *program_diagnose(const Program *program)
{
    g_autoptr(Outcome) outcome = lifeguard("diagnose --json --pid %d", program->pid);
    assert_string_equal(outcome->err, "");
    json_t *findings = outcome_json(outcome);
    const char *verdict = json_get_text(findings, "verdict");
    assert_int_equal(outcome->status, g_str_equal(verdict, "clear")     ? 0
                                      : g_str_equal(verdict, "unknown") ? 3
                                                                        : 1);
    return findings;
}

const json_t *pool_called(const json_t *findings, const char *name)
{
    size_t i = 0;
    const json_t *pool = NULL;
    g_autofree char *pattern = g_strconcat(name, "-*", NULL);
    json_array_foreach (json_object_get(findings, "pools"), i, pool) {
        if (g_str_has_suffix(json_get_text(pool, "name"), pattern)) {
            return pool;
        }
    }
    return NULL;
}

Program *program_start_all(const struct jdk *jdk, const char *group, const char *const *names)
{
    g_autoptr(GString) shapes = g_string_new(NULL);
    for (; *names != NULL; names++) {
        g_string_append_printf(shapes, "%s.%s ", group, *names);
    }
    return program_start(jdk, "", shapes->str);
}

bool pool_is_deadlocked(const json_t *pool)
{
    return g_str_equal(json_get_text(pool, "state"), "deadlock");
}

bool pool_is_suspect(const json_t *pool)
{
    return json_get_text(pool, "cause")[0] != '\0';
}

json_t *program_look_until_all(const Program *program, const char *const *names,
                               bool (*test)(const json_t *pool))
{
    for (int looks = 1;; looks++) {
        json_t *findings = program_diagnose(program);
        const char *const *name = names;
        while (*name != NULL && test(pool_called(findings, *name))) {
            name++;
        }
        if (*name == NULL) {
            return findings;
        }
        if (looks == MAX_LOOKS) {
            fail_msg("'%s' was missed in %s", *name, json_dumps(findings, JSON_INDENT(1)));
        }
        json_decref(findings);
    }
}

json_t *program_expect(const Program *program, const char *verdict)
{
    json_t *findings = program_diagnose(program);
    if (!g_str_equal(json_get_text(findings, "verdict"), verdict)) {
        fail_msg("not %s: %s", verdict, json_dumps(findings, JSON_INDENT(1)));
    }
    return findings;
}
