/* Text for a terminal. */
#include "base/terminal.h"

#include <string.h>
#include <unistd.h>

bool terminal_is_interactive(FILE *stream)
{
    return isatty(fileno(stream)) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

const struct palette *terminal_palette(FILE *stream)
{
    static const struct palette plain = {"", "", "", "", "", "", ""};
    static const struct palette coloured = {
        .bold = "\033[1m",
        .dim = "\033[2m",
        .good = "\033[1;32m",
        .warning = "\033[1;33m",
        .bad = "\033[1;31m",
        .accent = "\033[36m",
        .reset = "\033[0m",
    };
    const char *no_colour = g_getenv("NO_COLOR");
    bool refused = no_colour != NULL && no_colour[0] != '\0';
    return terminal_is_interactive(stream) && !refused ? &coloured : &plain;
}

char *terminal_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *out = g_string_new(NULL);
    for (const char *at = valid; *at != '\0'; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        bool is_control = g_unichar_iscntrl(character) && character != '\n';
        g_string_append_unichar(out, is_control ? 0xFFFD : character);
    }
    return g_string_free(out, FALSE);
}

size_t terminal_width(const char *text)
{
    size_t width = 0;
    bool in_colour = false;
    for (const char *at = text; *at != '\0'; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (in_colour || character == '\033') {
            in_colour = character != 'm';
        } else if (!g_unichar_iszerowidth(character)) {
            width += g_unichar_iswide(character) ? 2 : 1;
        }
    }
    return width;
}

void terminal_wrap(GString *out, const char *prefix, const char *text)
{
    size_t indent = terminal_width(prefix);
    size_t column = indent;
    g_string_append(out, prefix);

    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    for (size_t i = 0; words[i] != NULL; i++) {
        size_t width = terminal_width(words[i]);
        if (i > 0 && column + 1 + width > TERMINAL_COLUMNS) {
            g_string_append_printf(out, "\n%*s", (int)indent, "");
            column = indent;
        } else if (i > 0) {
            g_string_append_c(out, ' ');
            column++;
        }
        g_string_append(out, words[i]);
        column += width;
    }
    g_string_append_c(out, '\n');
}

char *terminal_line(const char *text)
{
    return g_strdelimit(terminal_printable(text), "\n", ' ');
}
