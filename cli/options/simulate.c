/* What `simulate` and `compare` share. */
#include "options/simulate.h"
#include "options/flag.h"

#include "base/error.h"
#include "base/stop_signal.h"
#include "check/check.h"
#include "report/simulation_playback.h"
#include "simulate/runs.h"

#include <stdio.h>
#include <string.h>

void simulate_flags_clear(SimulateFlags *flags)
{
    g_free(flags->seed);
    g_free(flags->duration);
    g_free(flags->rate);
    simulate_flags_hide_progress(flags);
}

const GOptionEntry *simulate_flags_entries(SimulateFlags *flags)
{
    const GOptionArg text = G_OPTION_ARG_FILENAME;
    const GOptionEntry entries[SIMULATE_OPTION_COUNT] = {
        {"for", 0, 0, text, &flags->duration, "Send requests for this long: 30d", "TIME"},
        {"rate", 0, 0, text, &flags->rate, "Set the first load's rate: 100000/d", "RATE"},
        {"seed", 0, 0, text, &flags->seed, "Seed the random draws (default 1)", "N"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &flags->json, "Print JSON", NULL},
        {"csv", 0, 0, G_OPTION_ARG_NONE, &flags->csv, "Print CSV", NULL},
    };
    memcpy(flags->entries, entries, sizeof entries);
    return flags->entries;
}

static bool goes_on(void *watcher, struct headway headway)
{
    SimulateFlags *flags = watcher;
    if (flags->progress == NULL) {
        flags->progress = progress_create(headway.unit);
    }
    progress_update(flags->progress, headway.done, headway.total, NULL);
    return stop_signal_received() == 0;
}

static void add_settings(const SimulateFlags *flags, const char *const *defaults,
                         ScenarioOptions *changes)
{
    if (defaults == NULL && flags->rate == NULL) {
        return;
    }
    g_autoptr(GStrvBuilder) settings = g_strv_builder_new();
    if (defaults != NULL) {
        g_strv_builder_addv(settings, (const char **)defaults);
    }
    if (changes->settings != NULL) {
        g_strv_builder_addv(settings, (const char **)changes->settings);
    }
    if (flags->rate != NULL) {
        /* The rate replaces any `every`, and only a key that is there can be removed. */
        g_autofree char *rate = g_strdup_printf("load.0.rate='%s'", flags->rate);
        g_strv_builder_add_many(settings, "load.0.every=1s", "load.0.every=", rate, NULL);
    }
    g_strfreev(changes->settings);
    changes->settings = g_strv_builder_end(settings);
}

bool simulate_flags_read(SimulateFlags *flags, const char *const *defaults,
                         ScenarioOptions *changes, struct simulate_options *options, GError **error)
{
    if (flags->json && flags->csv) {
        return error_set(error, "--json and --csv each take all of the output; choose one");
    }
    *options = (struct simulate_options){.seed = 1,
                                         .cannot_freeze = check_own_pool_has_no_cycle,
                                         .goes_on = goes_on,
                                         .watcher = flags};
    add_settings(flags, defaults, changes);
    return flag_read_duration("for", flags->duration, FLAG_ABOVE_ZERO, &options->duration_ns,
                              error) &&
           flag_read_number("seed", flags->seed, 0, INT64_MAX - SIMULATE_MAX_RUNS, &options->seed,
                            error);
}

bool simulate_add_to_report(ReportOption *report, const Simulation *simulation,
                            const struct simulate_options *options, const char *kind,
                            json_t *result, GError **error)
{
    g_autoptr(Playback) playback =
        report_option_playback(report, simulation->scenario, PLAYBACK_SIMULATION);
    playback_add_result(playback, kind, result);
    if (playback != NULL && !playback_hear_simulation(playback, simulation, *options, error)) {
        return false;
    }
    enum verdict verdict = simulation->verdict;
    report_option_add(report, playback,
                      verdict != VERDICT_SAFE                   ? verdict_name(verdict)
                      : simulation->ending == ENDING_OVERLOADED ? "overloaded"
                                                                : "finished");
    return true;
}

bool simulate_check_uninterrupted(GError **error)
{
    return stop_signal_received() == 0 || error_set(error, "interrupted");
}

void simulate_flags_hide_progress(SimulateFlags *flags)
{
    g_clear_pointer(&flags->progress, progress_destroy);
}

enum exit_status simulate_failed(const GError *error)
{
    enum exit_status status = command_failed(error);
    return stop_signal_received() != 0 ? EXIT_UNDECIDED : status;
}
