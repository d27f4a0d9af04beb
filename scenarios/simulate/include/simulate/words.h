/* The small texts that the reports share. Each is a value, to be an argument of printf. */
#pragma once

#include "base/terminal.h"
#include "format/scenario.h"

struct word {
    char text[32];
};

/* "1,234,567". */
struct word count_word(int64_t count);

/* "42%", with decimals near the ends, so that only none and all read 0% and 100%. */
struct word percent_word(double fraction);

/* "1.25 s", or "-" where it is not finite. */
struct word time_word(double duration_ns);

/* For CSV: milliseconds, or nothing where it is not finite. */
struct word ms_word(double duration_ns);

/* Of one run: "finished", "stall" or "deadlock". */
const char *outcome_name(enum verdict verdict);

const char *verdict_colour(enum verdict verdict, const struct palette *palette);

/* Appends a wrapped paragraph whose lines after the first line up after `prefix`. */
void paragraph(GString *out, const char *prefix, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The scenario's name and `about`, and an empty line. */
void append_heading(GString *out, const Scenario *scenario, const struct palette *palette);
