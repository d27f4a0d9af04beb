/* What `simulate` and `compare` share: their options and their progress bar. */
#pragma once

#include "command.h"
#include "options/report.h"
#include "options/scenario.h"

#include "base/progress.h"
#include "simulate/simulate.h"

#define SIMULATE_OPTION_COUNT 5

/* Declare it as `g_auto(SimulateFlags) flags = {0}`. */
typedef struct {
    char *seed;
    char *duration;
    char *rate;
    gboolean json;
    gboolean csv;
    GOptionEntry entries[SIMULATE_OPTION_COUNT + 1];
    Progress *progress;
} SimulateFlags;

void simulate_flags_clear(SimulateFlags *flags);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SimulateFlags, simulate_flags_clear)

/* A group for command_parse. */
const GOptionEntry *simulate_flags_entries(SimulateFlags *flags);

/* Fills in `options`, so that they show progress and stop at Ctrl-C, and adds --rate to `changes`.
 * `defaults`, which may be NULL, are settings that go before the user's. */
bool simulate_flags_read(SimulateFlags *flags, const char *const *defaults,
                         ScenarioOptions *changes, struct simulate_options *options,
                         GError **error);

/* Adds a simulation that was made with these options to the report, if one is wanted.
 * `kind` and `result` are as for playback_add_result. */
bool simulate_add_to_report(ReportOption *report, const Simulation *simulation,
                            const struct simulate_options *options, const char *kind,
                            json_t *result, GError **error);

/* Fails after Ctrl-C. That also cuts a check short, which must not pass for its verdict. */
bool simulate_check_uninterrupted(GError **error);

/* Call it before printing anything. */
void simulate_flags_hide_progress(SimulateFlags *flags);

/* Prints why there is no result. An interruption is undecided, and anything else bad input. */
enum exit_status simulate_failed(const GError *error);
