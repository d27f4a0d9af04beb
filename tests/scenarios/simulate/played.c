/* Simulates scenarios inside a test. */
#include "played.h"

#include "check/check.h"

#include <math.h>
#include <string.h>

Scenario *scenario_of(const char *source, const char *settings)
{
    g_auto(GStrv) split = g_strsplit(settings != NULL ? settings : "", ";", -1);
    const char *const *list = (const char *const *)split;
    g_autoptr(GError) error = NULL;
    Scenario *scenario = strchr(source, ':') != NULL
                             ? scenario_parse(source, strlen(source), "test.yaml", list, &error)
                             : scenario_load(source, list, &error);
    if (scenario == NULL) {
        fail_msg("%s", error->message);
    }
    return scenario;
}

void played_clear(Played *played)
{
    simulation_destroy(played->result);
    scenario_destroy(played->scenario);
}

Played play(const char *source, const char *settings, int64_t duration_ns)
{
    Played played = {scenario_of(source, settings), NULL};
    const struct simulate_options options = {
        .seed = 1, .duration_ns = duration_ns, .cannot_freeze = check_own_pool_has_no_cycle};
    g_autoptr(GError) error = NULL;
    played.result = simulate(played.scenario, &options, &error);
    if (played.result == NULL) {
        fail_msg("%s", error->message);
    }
    return played;
}

double mean_ms(const Played *played)
{
    return latencies_mean_ns(played->result->latencies) / NS_PER_MS;
}

double percentile_ms(const Played *played, double percent)
{
    return latencies_percentile_ns(played->result->latencies, percent) / NS_PER_MS;
}

void assert_near_at(const char *what, double actual, double expected, double tolerance,
                    const char *file, int line)
{
    if (!(fabs(actual - expected) <= tolerance * fabs(expected))) {
        print_error("%s is %.9g, not within %g%% of %.9g\n", what, actual, 100 * tolerance,
                    expected);
        _fail(file, line);
    }
}
