/* The two ways to probe a list: once, streaming, or in rounds. Both print results to standard
 * output as they come and bad lines to standard error, and both end early on a stop signal:
 * SIGINT at once, and SIGTERM after the probes under way. They start the watch for signals. */
#pragma once

#include "probe/board.h"
#include "probe/engine.h"
#include "probe/input.h"
#include "probe/render.h"
#include "probe/summary.h"

/* A single pass pauses its reading while this many URLs, or URLs of this size, have no result, or
 * while results of this size wait to be printed after an earlier URL's. */
#define PROBE_LOOK_AHEAD 20000
#define PROBE_URLS_BYTES ((size_t)16 << 20) /* also the most that rounds watch */
#define PROBE_HELD_BYTES ((size_t)64 << 20)
#define PROBE_MAX_WATCHED PROBE_BOARD_LIMIT

struct probe_session {
    ProbeEngine *engine; /* it may be stopped on return */
    ProbeInput *input;
    ProbeBoard *board; /* may be NULL */
    struct probe_style style;
    /* Called on SIGTERM. Returns how long the probes under way may take. */
    int64_t (*begin_drain)(void *context);
    void *context;
};

struct probe_batch_options {
    bool in_input_order;
    bool shows_progress;
};

/* Probes each URL once. `summary` covers what was done even if this fails. */
bool probe_batch_run(const struct probe_session *session, const struct probe_batch_options *options,
                     ProbeSummary *summary, GError **error);

struct probe_rounds_options {
    int64_t every_ns;
    int rounds; /* 0 for no end */
    int down_after;
    const char *history_path;    /* may be NULL */
    int64_t history_limit_bytes; /* 0 keeps every record */
};

/* Probes the whole list again and again. `summary` is of each URL's latest result. */
bool probe_rounds_run(const struct probe_session *session,
                      const struct probe_rounds_options *options, ProbeSummary *summary,
                      GError **error);
