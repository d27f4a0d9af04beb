/* The option --report, for every command that plays a scenario. */
#pragma once

#include "report/film.h"

typedef struct {
    char *path;
    json_t *films;
    GOptionEntry entries[2]; /* a group for command_parse */
} ReportOption;

ReportOption *report_option_create(void);
void report_option_destroy(ReportOption *option);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ReportOption, report_option_destroy)

/* Whether the file could be written. Call it before the work, to fail early. */
bool report_option_check(const ReportOption *option, GError **error);

/* A new film, or NULL without --report. */
Film *report_option_film(const ReportOption *option, const Scenario *scenario,
                         enum film_source source);

/* Ends the film and adds it to the page. `outcome` is the verdict, as the command words it. NULL
 * for `film` does nothing. */
void report_option_add(ReportOption *option, Film *film, const char *outcome);

/* Writes the page, if any film was added. */
bool report_option_write(const ReportOption *option, GError **error);
