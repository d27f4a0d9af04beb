/* Counts a run's events. */
#include "ledger.h"

#include "base/duration.h"
#include "base/error.h"

void ledger_init(struct ledger *ledger, const Scenario *scenario, struct run_listener listener)
{
    *ledger = (struct ledger){
        .scenario = scenario,
        .listener = listener,
        .start_ns = lg_clock_now(NULL),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .stages = g_new0(struct stage_figures, scenario->stage_count),
    };
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&ledger->woken, &attributes);
    pthread_condattr_destroy(&attributes);
}

void ledger_clear(struct ledger *ledger)
{
    pthread_cond_destroy(&ledger->woken);
    pthread_mutex_destroy(&ledger->lock);
    g_free(ledger->stages);
    g_free(ledger->report);
    g_free(ledger->fault);
}

int64_t ledger_now(const struct ledger *ledger)
{
    return lg_clock_now(NULL) - ledger->start_ns;
}

static void wake_locked(struct ledger *ledger)
{
    ledger->has_news = true;
    pthread_cond_signal(&ledger->woken);
}

static void count_task(struct task_counts *counts, const struct run_event *event)
{
    bool ended = event->kind == RUN_EVENT_END;
    counts->sent += event->kind == RUN_EVENT_SUBMIT;
    counts->completed += ended && event->failure == NULL;
    counts->failed += ended && event->failure != NULL;
    counts->rejected += event->kind == RUN_EVENT_REJECT;
    counts->dropped += event->kind == RUN_EVENT_DROP;
}

static void count_task_event_locked(struct ledger *ledger, const struct run_event *event,
                                    int64_t age_ns)
{
    struct stage_figures *stage = &ledger->stages[event->stage - ledger->scenario->stages];
    struct run_totals *totals = &ledger->totals;
    bool ended = event->kind == RUN_EVENT_END;

    count_task(&stage->tasks, event);
    stage->active += event->kind == RUN_EVENT_START;
    stage->peak_active = MAX(stage->peak_active, stage->active);
    if (event->parent == 0) {
        count_task(&totals->requests, event);
        totals->slowest_request_ns = MAX(totals->slowest_request_ns, ended ? age_ns : 0);
    }
    if (event->kind == RUN_EVENT_PROBE) {
        totals->probes[event->probe->outcome]++;
    }
    if (ended || event->kind == RUN_EVENT_REJECT || event->kind == RUN_EVENT_DROP) {
        ledger->last_end_ns = event->time_ns;
        if (--ledger->unfinished == 0) {
            wake_locked(ledger);
        }
    }
}

static void count_report_locked(struct ledger *ledger, const struct run_event *event)
{
    struct run_totals *totals = &ledger->totals;
    bool is_deadlock = event->kind == RUN_EVENT_DEADLOCK;
    if (ledger->report == NULL || event->report->remedy == LG_REMEDY_NONE ||
        (is_deadlock && ledger->report->remedy == LG_REMEDY_TIMEOUT)) {
        g_free(ledger->report);
        ledger->report = g_memdup2(event->report, sizeof *event->report);
    }
    totals->stalls += !is_deadlock;
    totals->deadlocks += is_deadlock && event->report->remedy != LG_REMEDY_NONE;
    ledger->has_remedied = totals->deadlocks > 0;
}

void ledger_record(struct ledger *ledger, struct run_event event, int64_t age_ns)
{
    pthread_mutex_lock(&ledger->lock);
    if (!ledger->is_closed && !ledger->is_stopping) {
        event.time_ns = ledger_now(ledger);
        if (event.report != NULL) {
            count_report_locked(ledger, &event);
        } else {
            count_task_event_locked(ledger, &event, age_ns);
        }
        if (ledger->listener.hear != NULL) {
            ledger->listener.hear(&event, ledger->listener.context);
        }
    }
    pthread_mutex_unlock(&ledger->lock);
}

void ledger_note_steps_over(struct ledger *ledger, int stage)
{
    pthread_mutex_lock(&ledger->lock);
    ledger->stages[stage].active--;
    pthread_mutex_unlock(&ledger->lock);
}

void ledger_fail(struct ledger *ledger, const char *format, ...)
{
    pthread_mutex_lock(&ledger->lock);
    if (!ledger->is_closed && !ledger->is_stopping) {
        va_list arguments;
        va_start(arguments, format);
        ledger->fault = g_strdup_vprintf(format, arguments);
        va_end(arguments);
        ledger->is_stopping = true;
        wake_locked(ledger);
    }
    pthread_mutex_unlock(&ledger->lock);
}

void ledger_wake(struct ledger *ledger)
{
    pthread_mutex_lock(&ledger->lock);
    wake_locked(ledger);
    pthread_mutex_unlock(&ledger->lock);
}

void ledger_wait(struct ledger *ledger, int64_t until_ns)
{
    int64_t deadline_ns = ledger->start_ns + until_ns;
    struct timespec deadline = {deadline_ns / NS_PER_S, deadline_ns % NS_PER_S};
    pthread_mutex_lock(&ledger->lock);
    int waited = 0;
    while (!ledger->has_news && waited == 0) {
        waited = pthread_cond_timedwait(&ledger->woken, &ledger->lock, &deadline);
    }
    ledger->has_news = false;
    pthread_mutex_unlock(&ledger->lock);
}

void ledger_close(struct ledger *ledger)
{
    pthread_mutex_lock(&ledger->lock);
    ledger->is_closed = true;
    pthread_mutex_unlock(&ledger->lock);
}

bool ledger_read(struct ledger *ledger, RunResult *result, GError **error)
{
    pthread_mutex_lock(&ledger->lock);
    result->totals = ledger->totals;
    result->elapsed_ns = ledger->last_end_ns;
    result->stages =
        g_memdup2(ledger->stages, ledger->scenario->stage_count * sizeof *ledger->stages);
    result->report = g_memdup2(ledger->report, sizeof *ledger->report);
    bool is_sound = ledger->fault == NULL || error_set(error, "%s", ledger->fault);
    pthread_mutex_unlock(&ledger->lock);
    return is_sound;
}
