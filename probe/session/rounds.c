/* Probing in rounds, on a pool for each stage. A round waits for its probes and then for their
 * report, so on one shared pool it could starve as the demo does. Each stage waits only for the
 * pools after it, and so cannot. */
#include "probe/session.h"

#include "base/duration.h"
#include "base/error.h"
#include "base/stop_signal.h"
#include "probe/mask.h"
#include "watch_list.h"

#include <errno.h>
#include <lifeguard/lifeguard.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum stage {
    STAGE_ROUND,
    STAGE_PROBE,
    STAGE_REPORT,
    STAGE_COUNT,
};

/* What has no guard belongs to the round under way, and to the caller when there is none. */
struct rounds {
    const struct probe_session *session;
    const struct probe_rounds_options *options;
    WatchList *list;
    lg_pool *pools[STAGE_COUNT];
    struct round_report report;
    uint64_t stopped; /* probes that a signal cut off */
    GError *error;
    int ended_fd; /* readable once no round is under way and none will start */

    pthread_mutex_t lock;
    bool is_in_round; /* lock */
    bool is_ending;   /* lock */
};

struct probe_task {
    const struct probe_session *session;
    struct watch *watch;
};

static lg_result run_probe(void *arg)
{
    const struct probe_task *task = arg;
    struct watch *watch = task->watch;
    g_autoptr(ProbeResult) result = NULL;
    lg_status status = probe_engine_fetch(task->session->engine, watch->url, &result);
    if (status == LG_OK && result->cause != PROBE_CAUSE_STOPPED) {
        probe_result_mask(result);
        probe_board_post(task->session->board, result);
        g_clear_pointer(&watch->latest, probe_result_destroy);
        watch->latest = g_steal_pointer(&result);
        watch->is_fresh = true;
    }
    return lg_error((int)status);
}

static lg_result run_report(void *arg)
{
    struct rounds *rounds = arg;
    const GPtrArray *watches = rounds->list->watches;
    for (guint i = 0; i < watches->len; i++) {
        rounds->stopped += !((const struct watch *)watches->pdata[i])->is_fresh;
    }
    watch_list_record(rounds->list);
    if (rounds->stopped < watches->len) {
        g_autoptr(GString) out = g_string_new(NULL);
        round_render(&rounds->report, &rounds->session->style, out);
        fwrite(out->str, 1, out->len, stdout);
        fflush(stdout);
    }
    return lg_value(NULL);
}

/* Waits for the task's end and releases it. Returns what stopped it, which is an lg_status. */
static lg_status join(lg_future *future)
{
    lg_status status = lg_future_wait(future, LG_FOREVER);
    status = status == LG_FAILED ? (lg_status)lg_future_result(future).error : status;
    lg_future_release(future);
    return status;
}

static lg_status probe_all(struct rounds *rounds)
{
    const GPtrArray *watches = rounds->list->watches;
    g_autofree struct probe_task *tasks = g_new(struct probe_task, watches->len);
    g_autofree lg_future **futures = g_new0(lg_future *, watches->len);
    lg_status status = LG_OK;
    for (guint i = 0; i < watches->len && status == LG_OK; i++) {
        tasks[i] = (struct probe_task){rounds->session, watches->pdata[i]};
        tasks[i].watch->is_fresh = false;
        const lg_task task = {
            .run = run_probe, .arg = &tasks[i], .site = LG_SITE("probe"), .number = i + 1};
        status = lg_pool_submit(rounds->pools[STAGE_PROBE], &task, &futures[i]);
    }
    for (guint i = 0; i < watches->len && futures[i] != NULL; i++) {
        lg_status ended = join(futures[i]);
        status = status != LG_OK ? status : ended;
    }
    return status;
}

static lg_status report(struct rounds *rounds)
{
    const lg_task task = {.run = run_report, .arg = rounds, .site = LG_SITE("report")};
    lg_future *future = NULL;
    lg_status status = lg_pool_submit(rounds->pools[STAGE_REPORT], &task, &future);
    return status == LG_OK ? join(future) : status;
}

static bool begin_round(struct rounds *rounds)
{
    pthread_mutex_lock(&rounds->lock);
    bool may_begin = !rounds->is_ending;
    rounds->is_in_round = may_begin;
    pthread_mutex_unlock(&rounds->lock);
    return may_begin;
}

static void end_round(struct rounds *rounds, bool is_last)
{
    pthread_mutex_lock(&rounds->lock);
    rounds->is_in_round = false;
    rounds->is_ending |= is_last;
    bool has_ended = rounds->is_ending;
    pthread_mutex_unlock(&rounds->lock);
    if (has_ended) {
        eventfd_write(rounds->ended_fd, 1);
    }
}

static lg_result run_round(void *arg)
{
    struct rounds *rounds = arg;
    if (!begin_round(rounds)) {
        return lg_value(NULL);
    }
    rounds->report.number++;
    rounds->report.started_at = g_get_real_time() / G_USEC_PER_SEC;
    lg_status status = probe_all(rounds);
    status = status == LG_OK ? report(rounds) : status;
    if (status != LG_OK) {
        error_set(&rounds->error, "cannot run a round: %s", lg_status_text(status));
    }
    end_round(rounds, rounds->error != NULL || ferror(stdout) ||
                          rounds->report.number == rounds->options->rounds);
    return lg_value(NULL);
}

static lg_status start(struct rounds *rounds)
{
    /* Probes are virtual threads: all of a round's wait at once, and the engine sets the pace. */
    static const lg_pool_options stages[STAGE_COUNT] = {
        {.name = "round", .sizes.threads = 1},
        {.name = "probe", .sizes.threads = 1, .on_wait = LG_ON_WAIT_SUSPEND},
        {.name = "report", .sizes.threads = 1},
    };
    lg_status status = LG_OK;
    for (enum stage stage = 0; stage < STAGE_COUNT && status == LG_OK; stage++) {
        status = lg_pool_create(&stages[stage], &rounds->pools[stage]);
    }
    const lg_task task = {.run = run_round, .arg = rounds, .site = LG_SITE("round")};
    const lg_schedule when = {.repeat = LG_REPEAT_FIXED_RATE_SKIP,
                              .period_ns = rounds->options->every_ns};
    return status == LG_OK ? lg_pool_schedule(rounds->pools[STAGE_ROUND], &task, &when, NULL)
                           : status;
}

/* Waits until the rounds have ended, `stop_fd` is readable, or the time has passed. */
static void await_end(const struct rounds *rounds, int stop_fd, int64_t timeout_ns)
{
    struct pollfd watched[] = {{rounds->ended_fd, POLLIN, 0}, {stop_fd, POLLIN, 0}};
    const struct timespec limit = {timeout_ns / NS_PER_S, timeout_ns % NS_PER_S};
    while (ppoll(watched, G_N_ELEMENTS(watched), &limit, NULL) < 0 && errno == EINTR) {
    }
}

/* The round under way is never cancelled. Its probes are, and it reports what it has. */
static void stop(struct rounds *rounds)
{
    const struct probe_session *session = rounds->session;
    pthread_mutex_lock(&rounds->lock);
    rounds->is_ending = true;
    bool is_in_round = rounds->is_in_round;
    pthread_mutex_unlock(&rounds->lock);

    if (stop_signal_received() == SIGTERM) {
        probe_engine_drain(session->engine);
        int64_t grace_ns = session->begin_drain(session->context);
        await_end(rounds, -1, is_in_round ? grace_ns : 0);
    }
    probe_engine_stop(session->engine);
    await_end(rounds, -1, is_in_round ? LG_FOREVER : 0);
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++) {
        lg_pool_destroy(rounds->pools[stage]);
    }
}

static void summarize(const struct rounds *rounds, ProbeSummary *summary)
{
    for (guint i = 0; i < rounds->list->watches->len; i++) {
        const struct watch *watch = rounds->list->watches->pdata[i];
        if (watch->latest != NULL) {
            probe_summary_add(summary, watch->latest);
        }
    }
    summary->causes[PROBE_CAUSE_STOPPED] = rounds->stopped;
    summary->rounds = rounds->report.number;
}

static bool run_rounds(const struct probe_session *session,
                       const struct probe_rounds_options *options, WatchList *list,
                       ProbeSummary *summary, GError **error)
{
    struct rounds rounds = {
        .session = session,
        .options = options,
        .list = list,
        .report = {.down_after = options->down_after, .watches = list->watches},
        .ended_fd = eventfd(0, EFD_CLOEXEC),
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    if (rounds.ended_fd < 0) {
        return error_set(error, "cannot start the rounds: %s", g_strerror(errno));
    }
    int64_t start_ns = lg_clock_now(NULL);
    lg_status status = start(&rounds);
    if (status == LG_OK) {
        await_end(&rounds, stop_signal_fd(), LG_FOREVER);
    } else {
        error_set(&rounds.error, "cannot start the rounds: %s", lg_status_text(status));
    }
    stop(&rounds);
    summarize(&rounds, summary);
    summary->elapsed_ns = lg_clock_now(NULL) - start_ns;
    close(rounds.ended_fd);
    if (rounds.error == NULL) {
        rounds.error = g_steal_pointer(&list->write_error);
    }
    if (rounds.error != NULL) {
        g_propagate_error(error, rounds.error);
    }
    return rounds.error == NULL;
}

bool probe_rounds_run(const struct probe_session *session,
                      const struct probe_rounds_options *options, ProbeSummary *summary,
                      GError **error)
{
    int64_t start_ns = lg_clock_now(NULL);
    g_auto(WatchList) list = {.history_limit_bytes = options->history_limit_bytes};
    if (!stop_signal_watch(error) ||
        !watch_list_load(&list, session->input, options->history_path, error)) {
        return false;
    }
    for (guint i = 0; i < list.watches->len; i++) {
        probe_board_add(session->board, ((const struct watch *)list.watches->pdata[i])->url);
    }
    summary->bad_lines = list.bad_lines;
    if (stop_signal_received() != 0) {
        summary->causes[PROBE_CAUSE_STOPPED] = list.watches->len;
        summary->has_unread_input = !probe_input_has_ended(session->input);
        summary->elapsed_ns = lg_clock_now(NULL) - start_ns;
        return true;
    }
    return list.watches->len == 0 || run_rounds(session, options, &list, summary, error);
}
