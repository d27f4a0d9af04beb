/* Each URL's latest result, as the metrics of Prometheus's blackbox_exporter. Safe from any
 * thread. */
#pragma once

#include "probe/result.h"

#include <lifeguard/metrics.h>

/* URLs after this many get no metrics, which bounds both memory and the size of a scrape. */
#define PROBE_BOARD_LIMIT 10000

typedef struct probe_board ProbeBoard;

ProbeBoard *probe_board_create(void);
void probe_board_destroy(ProbeBoard *board);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProbeBoard, probe_board_destroy)

/* Gives a URL its place and its label, which has no secrets. URLs that differ only in those are
 * numbered in the order of these calls. A NULL board does nothing. */
void probe_board_add(ProbeBoard *board, const ProbeUrl *url);

/* A result with a local cause says nothing about its site, and is ignored. So is a NULL board. */
void probe_board_post(ProbeBoard *board, const ProbeResult *result);

/* A monitor's add_metrics callback, with the board as its context. */
void probe_board_add_metrics(lg_metrics *metrics, void *board);
