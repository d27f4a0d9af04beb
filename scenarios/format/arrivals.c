/* When a load's requests are due, and which replica takes each. */
#include "format/arrivals.h"

#include "base/error.h"

struct source *sources_create(const Scenario *scenario, struct draws draws)
{
    struct source *sources = g_new(struct source, scenario->written_loads);
    for (int i = 0; i < scenario->written_loads; i++) {
        struct source *source = &sources[i];
        *source = (struct source){.load = &scenario->loads[i], .draws = draws_split(&draws)};
        source->gap_ns = draw_spacing(&source->draws, source->load, 0);
    }
    return sources;
}

int source_draw_copy(struct source *source, const Scenario *scenario)
{
    return draw_load_copy(&source->draws, scenario, source->load, source->sent);
}

void source_advance(struct source *source)
{
    source->sent++;
    source->due_ns = MIN(source->due_ns, INT64_MAX - source->gap_ns) + source->gap_ns;
    source->gap_ns = draw_spacing(&source->draws, source->load, source->due_ns);
}

bool load_is_paced(const struct load *load)
{
    return load->every.given || load->rate_per_s > 0;
}

int32_t load_burst(const struct load *load)
{
    return load_is_paced(load) ? 0 : MIN(load->requests, load->at_once);
}

bool check_bursts_fit(const Scenario *scenario, int limit, const char *holder, GError **error)
{
    int64_t burst = 0;
    for (int i = 0; i < scenario->written_loads; i++) {
        burst += load_burst(&scenario->loads[i]);
    }
    return burst <= limit ||
           error_set(error,
                     "%s: a burst of %" G_GINT64_FORMAT " requests is more than the %d that a %s "
                     "can hold; give the load 'at_once', 'every' or 'rate'",
                     scenario->file, burst, limit, holder);
}
