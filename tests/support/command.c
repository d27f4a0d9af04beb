/* Runs the built command as a user would. */
#include "command.h"

#include "test.h"

void outcome_free(Outcome *outcome)
{
    g_free(outcome->out);
    g_free(outcome->err);
    g_free(outcome);
}

static GSubprocess *spawn(const char *const *argv)
{
    GSubprocessFlags pipes = G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE |
                             G_SUBPROCESS_FLAGS_STDERR_PIPE;
    GSubprocess *process = g_subprocess_newv(argv, pipes, NULL);
    assert_non_null(process);
    return process;
}

G_GNUC_PRINTF(1, 0) static GSubprocess *start(const char *format, va_list arguments)
{
    g_autofree char *words = g_strdup_vprintf(format, arguments);
    g_autofree char *program = g_shell_quote(LIFEGUARD_COMMAND);
    g_autofree char *line = g_strjoin(" ", program, words, NULL);
    g_auto(GStrv) argv = NULL;
    assert_true(g_shell_parse_argv(line, NULL, &argv, NULL));
    return spawn((const char *const *)argv);
}

GSubprocess *lifeguard_start(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    GSubprocess *process = start(format, arguments);
    va_end(arguments);
    return process;
}

Outcome *lifeguard_finish(GSubprocess *process, const char *input)
{
    Outcome *outcome = g_new0(Outcome, 1);
    assert_true(
        g_subprocess_communicate_utf8(process, input, NULL, &outcome->out, &outcome->err, NULL));
    outcome->status = g_subprocess_get_if_exited(process)
                          ? g_subprocess_get_exit_status(process)
                          : 128 + g_subprocess_get_term_sig(process);
    assert_lacks(outcome->err, "Sanitizer");
    assert_lacks(outcome->err, "runtime error:");
    return outcome;
}

Outcome *lifeguard(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autoptr(GSubprocess) process = start(format, arguments);
    va_end(arguments);
    return lifeguard_finish(process, NULL);
}

Outcome *run_program(const char *input, const char *const *arguments)
{
    g_autoptr(GSubprocess) process = spawn(arguments);
    return lifeguard_finish(process, input);
}

Outcome *lifeguard_script(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *script = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return run_program(NULL, (const char *[]){"sh", "-c", script, LIFEGUARD_COMMAND, NULL});
}

json_t *outcome_json(const Outcome *outcome)
{
    json_error_t error;
    json_t *value = json_loads(outcome->out, 0, &error);
    if (value == NULL) {
        fail_msg("not JSON (%s):\n%s\n%s", error.text, outcome->out, outcome->err);
    }
    return value;
}
