/* The options of `lifeguard run` that are its own. */
#include "options/run.h"
#include "options/flag.h"

#include "base/duration.h"
#include "base/error.h"
#include "base/nearest.h"

#define SLOWEST_SPEED 0.001
#define FASTEST_SPEED 1e9
#define SHORTEST_STATUS_NS (10 * NS_PER_MS)

void run_flags_clear(RunFlags *flags)
{
    g_free(flags->seed);
    g_free(flags->speed);
    g_free(flags->on_deadlock);
    g_free(flags->status);
    g_free(flags->save);
    g_free(flags->replay);
    g_free(flags->trace);
}

const GOptionEntry *run_flags_entries(RunFlags *flags)
{
    const GOptionArg text = G_OPTION_ARG_FILENAME;
    const GOptionArg none = G_OPTION_ARG_NONE;
    const GOptionEntry entries[RUN_OPTION_COUNT] = {
        {"seed", 0, 0, text, &flags->seed, "Seed the random draws (default 1)", "N"},
        {"speed", 0, 0, text, &flags->speed, "Divide every duration by X", "X"},
        {"on-deadlock", 0, 0, text, &flags->on_deadlock, "report, fail or rescue (default report)",
         "POLICY"},
        {"worst-case", 0, 0, none, &flags->worst_case, "Steer the threads into a freeze", NULL},
        {"save", 0, 0, text, &flags->save, "Save the schedule of --worst-case", "FILE"},
        {"replay", 0, 0, text, &flags->replay, "Steer the threads by a saved schedule", "FILE"},
        {"trace", 0, 0, text, &flags->trace, "Write a timeline for Perfetto", "FILE.json"},
        {"hold", 0, 0, none, &flags->hold, "At the end, stay as it is until a signal", NULL},
        {"status", 0, 0, text, &flags->status, "Time between status blocks (default 1s)", "TIME"},
        {"quiet", 'q', 0, none, &flags->quiet, "Print no line for each task", NULL},
        {"json", 0, 0, none, &flags->json, "Print only the result, as JSON", NULL},
    };
    memcpy(flags->entries, entries, sizeof entries);
    return flags->entries;
}

bool run_speed_read(const char *text, double *speed, GError **error)
{
    if (text == NULL) {
        *speed = 1;
        return true;
    }
    char *end = NULL;
    *speed = g_ascii_strtod(text, &end);
    return (*end == '\0' && *speed >= SLOWEST_SPEED && *speed <= FASTEST_SPEED) ||
           error_set(error, "--speed takes a number from %g to %.0f, such as 10 or 0.5, not '%s'",
                     SLOWEST_SPEED, FASTEST_SPEED, text);
}

static bool read_policy(const char *text, lg_on_deadlock *policy, GError **error)
{
    static const char *const names[] = {
        [LG_ON_DEADLOCK_FAIL] = "fail",
        [LG_ON_DEADLOCK_REPORT] = "report",
        [LG_ON_DEADLOCK_RESCUE] = "rescue",
        NULL,
    };
    if (text == NULL) {
        return true;
    }
    for (size_t i = 0; names[i] != NULL; i++) {
        if (g_ascii_strcasecmp(text, names[i]) == 0) {
            *policy = (lg_on_deadlock)i;
            return true;
        }
    }
    g_autofree char *hint = nearest_hint(text, names);
    return error_set(error, "--on-deadlock has no policy '%s'; %s", text, hint);
}

bool run_flags_read(const RunFlags *flags, struct run_options *options, int64_t *status_interval_ns,
                    GError **error)
{
    if (flags->worst_case && flags->replay != NULL) {
        return error_set(error, "--worst-case and --replay each bring a schedule; choose one");
    }
    if (flags->save != NULL && !flags->worst_case) {
        return error_set(error, "--save keeps the schedule that --worst-case finds; add that");
    }
    *status_interval_ns = NS_PER_S;
    return flag_read_number("seed", flags->seed, 0, INT64_MAX, &options->seed, error) &&
           run_speed_read(flags->speed, &options->speed, error) &&
           read_policy(flags->on_deadlock, &options->on_deadlock, error) &&
           flag_read_duration("status", flags->status, SHORTEST_STATUS_NS, status_interval_ns,
                              error);
}
