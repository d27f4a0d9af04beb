/* Reads a goal, and holds simulations against it. */
#include "studies/goal.h"

#include "base/duration.h"
#include "base/error.h"

#include <math.h>
#include <string.h>

static bool read_percent(const char *text, const char *suffix, double *percent)
{
    char *end = NULL;
    *percent = g_ascii_strtod(text, &end);
    return g_ascii_isdigit(text[0]) && strcmp(g_strchug(end), suffix) == 0 && *percent <= 100;
}

static bool read_limit(const char *measure, char *value, bool is_strict, struct goal *goal,
                       GError **error)
{
    if (goal->limit_count == GOAL_MAX_LIMITS) {
        return error_set(error, "a goal can have at most %d latency limits", GOAL_MAX_LIMITS);
    }
    struct latency_limit *limit = &goal->limits[goal->limit_count++];
    g_strlcpy(limit->name, measure, sizeof limit->name);
    if (strcmp(measure, "mean") == 0) {
        limit->percent = GOAL_MEAN;
    } else if (strcmp(measure, "max") == 0) {
        limit->percent = 100;
    } else if (measure[0] != 'p' || !read_percent(measure + 1, "", &limit->percent)) {
        return error_set(error,
                         "'%s' is not a measure; use mean, max, lost or a percentile such as p99.9",
                         measure);
    }
    bool read = duration_parse(value, &limit->most_ns, error);
    limit->most_ns -= is_strict;
    return read;
}

static bool read_clause(char *clause, struct goal *goal, GError **error)
{
    char *sign = strchr(clause, '<');
    if (sign == NULL) {
        return error_set(error, "'%s' is not a goal; write one such as 'p99<500ms', in quotes",
                         g_strstrip(clause));
    }
    *sign = '\0';
    bool is_strict = sign[1] != '=';
    const char *measure = g_strstrip(clause);
    char *value = g_strstrip(sign + (is_strict ? 1 : 2));
    if (strcmp(measure, "lost") != 0) {
        return read_limit(measure, value, is_strict, goal, error);
    }
    double percent = 0;
    if (!read_percent(value, "%", &percent)) {
        return error_set(error, "'lost' takes a percentage, as in 'lost<0.1%%', not '%s'", value);
    }
    goal->most_lost = is_strict ? nextafter(percent / 100, 0) : percent / 100;
    return true;
}

bool goal_parse(const char *text, struct goal *goal, GError **error)
{
    *goal = (struct goal){.most_lost = NAN};
    g_autofree char *lower = g_ascii_strdown(text, -1);
    g_auto(GStrv) clauses = g_strsplit(lower, ",", -1);
    for (size_t i = 0; clauses[i] != NULL; i++) {
        if (!read_clause(clauses[i], goal, error)) {
            return false;
        }
    }
    return goal->limit_count > 0 ||
           error_set(error, "a goal needs a limit on latency, such as 'p99<500ms'");
}

static double longest_wait_ns(const struct resource_figures *figures, int count)
{
    double longest_ns = 0;
    for (int i = 0; i < count; i++) {
        longest_ns = MAX(longest_ns, figures[i].mean_wait_ns);
    }
    return longest_ns;
}

static int64_t lost_count(const Simulation *simulation)
{
    const struct request_counts *requests = &simulation->requests;
    return requests->failed + requests->rejected + requests->dropped + requests->unfinished +
           requests->held_back + simulation->lost_tasks;
}

static bool is_troubled(const Simulation *simulation)
{
    return simulation->verdict != VERDICT_SAFE || simulation->ending != ENDING_COMPLETE;
}

void goal_measure(const struct goal *goal, const Simulation *simulation,
                  struct attainment *attainment)
{
    for (int i = 0; i < goal->limit_count; i++) {
        double percent = goal->limits[i].percent;
        double latency_ns = percent == GOAL_MEAN
                                ? latencies_mean_ns(simulation->latencies)
                                : latencies_percentile_ns(simulation->latencies, percent);
        attainment->latencies_ns[i] =
            fmax(attainment->latencies_ns[i], isnan(latency_ns) ? INFINITY : latency_ns);
    }
    const Scenario *scenario = simulation->scenario;
    int64_t sent = simulation->requests.sent;
    attainment->most_sent = MAX(attainment->most_sent, sent);
    attainment->lost = fmax(attainment->lost, (double)lost_count(simulation) / (double)sent);
    attainment->longest_wait_ns =
        fmax(attainment->longest_wait_ns,
             fmax(longest_wait_ns(simulation->pools, scenario->pool_count),
                  longest_wait_ns(simulation->permits, scenario->permit_count)));
    attainment->is_troubled |= is_troubled(simulation);
}

int64_t goal_loosest_ns(const struct goal *goal)
{
    int64_t loosest_ns = 0;
    for (int i = 0; i < goal->limit_count; i++) {
        loosest_ns = MAX(loosest_ns, goal->limits[i].most_ns);
    }
    return loosest_ns;
}

bool goal_is_met(const struct goal *goal, const struct attainment *attainment)
{
    for (int i = 0; i < goal->limit_count; i++) {
        if (attainment->latencies_ns[i] > (double)goal->limits[i].most_ns) {
            return false;
        }
    }
    return !attainment->is_troubled && attainment->lost <= goal->most_lost &&
           attainment->longest_wait_ns <= (double)goal_loosest_ns(goal);
}

static bool limit_is_out_of_reach(const struct latency_limit *limit, const Simulation *so_far,
                                  double most_sent)
{
    if (limit->percent == GOAL_MEAN) {
        double ended = (double)(so_far->requests.completed + so_far->requests.failed);
        return latencies_mean_ns(so_far->latencies) * ended > (double)limit->most_ns * most_sent;
    }
    return (double)latencies_count_over(so_far->latencies, limit->most_ns) >
           ceil(most_sent * (100 - limit->percent) / 100);
}

bool goal_is_out_of_reach(const struct goal *goal, const Simulation *so_far, int64_t most_sent)
{
    if (is_troubled(so_far) || most_sent == 0) {
        return is_troubled(so_far);
    }
    for (int i = 0; i < goal->limit_count; i++) {
        if (limit_is_out_of_reach(&goal->limits[i], so_far, (double)most_sent)) {
            return true;
        }
    }
    return (double)lost_count(so_far) / (double)most_sent > goal->most_lost;
}
