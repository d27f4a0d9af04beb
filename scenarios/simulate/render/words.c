/* Numbers and names as the reports write them. */
#include "simulate/words.h"

#include "base/duration.h"

#include <math.h>

struct word count_word(int64_t count)
{
    char digits[24];
    int length = g_snprintf(digits, sizeof digits, "%" G_GINT64_FORMAT, count);
    struct word word = {0};
    for (int i = 0, end = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0) {
            word.text[end++] = ',';
        }
        word.text[end++] = digits[i];
    }
    return word;
}

struct word percent_word(double fraction)
{
    double from_end = 100 * MIN(fraction, 1 - fraction);
    int decimals = from_end > 1e-6 && from_end < 1 ? (int)ceil(-log10(from_end)) : 0;
    struct word word;
    g_snprintf(word.text, sizeof word.text, "%.*f%%", decimals, 100 * fraction);
    return word;
}

struct word time_word(double duration_ns)
{
    struct word word = {"-"};
    if (duration_ns < NS_PER_US) {
        word = (struct word){"0"};
    } else if (duration_ns < (double)INT64_MAX) {
        g_strlcpy(word.text, duration_format(llround(duration_ns)).text, sizeof word.text);
    } else if (isfinite(duration_ns)) {
        g_snprintf(word.text, sizeof word.text, "%.0f years", duration_ns / NS_PER_S / 31557600);
    }
    return word;
}

struct word ms_word(double duration_ns)
{
    struct word word = {0};
    if (isfinite(duration_ns)) {
        g_snprintf(word.text, sizeof word.text, "%.3f", duration_ns / NS_PER_MS);
    }
    return word;
}

const char *outcome_name(enum verdict verdict)
{
    return verdict == VERDICT_SAFE ? "finished" : verdict_name(verdict);
}

const char *verdict_colour(enum verdict verdict, const struct palette *palette)
{
    return verdict == VERDICT_SAFE       ? palette->good
           : verdict == VERDICT_DEADLOCK ? palette->bad
                                         : palette->warning;
}

void paragraph(GString *out, const char *prefix, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    terminal_wrap(out, prefix, text);
}

void append_heading(GString *out, const Scenario *scenario, const struct palette *palette)
{
    g_autofree char *name = terminal_printable(scenario->name);
    g_autofree char *about = terminal_printable(scenario->about != NULL ? scenario->about : "");
    paragraph(out, "", "%s%s%s%s%s", palette->bold, name, palette->reset,
              about[0] != '\0' ? ": " : "", g_strdelimit(about, "\n", ' '));
    g_string_append_c(out, '\n');
}
