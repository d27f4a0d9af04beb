/* Signals a started command at a known point of its output. */
#include "signalling.h"

#include "test.h"

void read_until(GInputStream *stream, const char *marker)
{
    g_autoptr(GString) seen = g_string_new(NULL);
    while (!g_str_has_suffix(seen->str, marker)) {
        char byte = 0;
        assert_int_equal(g_input_stream_read(stream, &byte, 1, NULL, NULL), 1);
        g_string_append_c(seen, byte);
    }
}

Outcome *signal_after(GSubprocess *process, const char *marker, int number)
{
    read_until(g_subprocess_get_stdout_pipe(process), marker);
    g_subprocess_send_signal(process, number);
    return lifeguard_finish(process, NULL);
}
