/* A worker's figures, as metrics. */
#include "fleet/worker.h"

void fleet_worker_add_metrics(lg_metrics *metrics, void *worker)
{
    struct fleet_worker_figures now = fleet_worker_figures(worker);
    const struct {
        const char *name;
        const char *help;
        double value;
    } figures[] = {
        {"lifeguard_fleet_results_total", "Results that Redis has taken from this worker.",
         (double)now.results},
        {"lifeguard_fleet_handed_back_total", "Jobs that it gave back without a result.",
         (double)now.handed_back},
        {"lifeguard_fleet_dropped_total", "Jobs that it had when it found its lease gone.",
         (double)now.dropped},
        {"lifeguard_fleet_backlog", "Jobs in the whole fleet that have not ended.",
         (double)now.backlog},
        {"lifeguard_fleet_concurrency", "Jobs that it may hold at once.", now.concurrency},
        {"lifeguard_fleet_redis_up", "1 if its last call to Redis was answered.", now.is_connected},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        bool is_counter = g_str_has_suffix(figures[i].name, "_total");
        lg_metrics_family(metrics, figures[i].name,
                          is_counter ? LG_METRIC_COUNTER : LG_METRIC_GAUGE, figures[i].help);
        lg_metrics_sample(metrics, NULL, figures[i].value);
    }
}
