/* The prober and the practice site behind a run's probe steps. */
#include "probes.h"

#include "probe/engine.h"
#include "probe/site.h"

/* The design under study decides how many requests run at once, so the engine's limit is set
 * where it will not hide that. */
#define REQUESTS_AT_ONCE 4096

struct probes {
    struct practice_site_options site_options;
    PracticeSite *site;
    ProbeEngine *engine;
};

struct probes *probes_create(const struct run_options *options)
{
    struct probes *probes = g_new0(struct probes, 1);
    probes->site_options.seed = options->seed;
    probes->site_options.speed = options->speed;
    return probes;
}

void probes_destroy(struct probes *probes)
{
    g_clear_pointer(&probes->engine, probe_engine_destroy);
    g_clear_pointer(&probes->site, practice_site_destroy);
    g_free(probes);
}

static ProbeEngine *start_engine(double speed, GError **error)
{
    struct probe_options options = probe_options_default();
    options.concurrency = REQUESTS_AT_ONCE;
    options.per_host = REQUESTS_AT_ONCE;
    /* Slow motion stretches the site's delays. Speeding up does not make the network faster. */
    options.timeout_ns = (int64_t)((double)options.timeout_ns / MIN(speed, 1));
    return probe_engine_create(&options, error);
}

ProbeUrl *probes_add(struct probes *probes, const char *target, GError **error)
{
    if (probes->engine == NULL) {
        probes->engine = start_engine(probes->site_options.speed, error);
    }
    if (probes->engine == NULL) {
        return NULL;
    }
    if (target[0] != '/') {
        return probe_url_parse(target, error);
    }
    if (probes->site == NULL) {
        probes->site = practice_site_create(&probes->site_options, error);
    }
    if (probes->site == NULL) {
        return NULL;
    }
    g_autofree char *url = g_strconcat(practice_site_origin(probes->site), target, NULL);
    return probe_url_parse(url, error);
}

lg_status probes_fetch(struct probes *probes, ProbeUrl *url, ProbeResult **result)
{
    return probe_engine_fetch(probes->engine, url, result);
}
