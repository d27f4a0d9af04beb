/* The prober and the practice site behind a run's probe steps. Each starts only if it is needed. */
#pragma once

#include "run/run.h"

struct probes *probes_create(const struct run_options *options);

/* No task may still be in probes_fetch. */
void probes_destroy(struct probes *probes);

/* Gets ready to probe a URL, or a bare path on the practice site. */
ProbeUrl *probes_add(struct probes *probes, const char *target, GError **error);

/* As probe_engine_fetch. */
lg_status probes_fetch(struct probes *probes, ProbeUrl *url, ProbeResult **result);
