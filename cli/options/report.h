/* The option --report, for every command that plays a scenario. */
#pragma once

#include "report/playback.h"

typedef struct {
    char *path;
    json_t *playbacks;
    GOptionEntry entries[2]; /* a group for command_parse */
} ReportOption;

ReportOption *report_option_create(void);
void report_option_destroy(ReportOption *option);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ReportOption, report_option_destroy)

/* Whether the file could be written. Call it before the work, to fail early. */
bool report_option_check(const ReportOption *option, GError **error);

/* A new playback, or NULL without --report. */
Playback *report_option_playback(const ReportOption *option, const Scenario *scenario,
                                 enum playback_source source);

/* Ends the playback and adds it to the page. `outcome` is the verdict, as the command words it.
 * NULL for `playback` does nothing. */
void report_option_add(ReportOption *option, Playback *playback, const char *outcome);

/* Puts a scenario that could not be read on the page, which would else pass for a report on all. */
void report_option_add_unreadable(ReportOption *option, const char *name, const char *message);

/* Writes the page, if it is wanted and anything was added. */
bool report_option_write(const ReportOption *option, GError **error);
