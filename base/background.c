/* Threads that work beside a program. */
#include "base/background.h"

#include "base/duration.h"
#include "base/error.h"

#include <errno.h>
#include <signal.h>

bool background_start(pthread_t *thread, const char *name, void *(*run)(void *), void *context,
                      GError **error)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        sigdelset(&blocked, faults[i]);
    }

    sigset_t before;
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    int failure = pthread_create(thread, NULL, run, context);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure != 0) {
        return error_set(error, "cannot start the thread %s: %s; raise the limit on threads", name,
                         g_strerror(failure));
    }
    pthread_setname_np(*thread, name);
    return true;
}

struct ticker {
    int64_t interval_ns;
    bool (*tick)(void *context);
    void *context;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    bool stopping; /* lock */
};

/* Returns false if the ticker was stopped first. */
static bool sleep_until(Ticker *ticker, int64_t deadline_ns)
{
    struct timespec deadline = {deadline_ns / NS_PER_S, deadline_ns % NS_PER_S};
    pthread_mutex_lock(&ticker->lock);
    int result = 0;
    while (!ticker->stopping && result != ETIMEDOUT) {
        result = pthread_cond_timedwait(&ticker->wake, &ticker->lock, &deadline);
    }
    bool stopping = ticker->stopping;
    pthread_mutex_unlock(&ticker->lock);
    return !stopping;
}

static void *run_ticker(void *context)
{
    Ticker *ticker = context;
    int64_t start_ns = g_get_monotonic_time() * NS_PER_US;
    int64_t ticks = 1;
    while (sleep_until(ticker, start_ns + ticks * ticker->interval_ns) &&
           ticker->tick(ticker->context)) {
        int64_t elapsed_ns = g_get_monotonic_time() * NS_PER_US - start_ns;
        ticks = MAX(ticks, elapsed_ns / ticker->interval_ns) + 1;
    }
    return NULL;
}

static void ticker_free(Ticker *ticker)
{
    pthread_cond_destroy(&ticker->wake);
    pthread_mutex_destroy(&ticker->lock);
    g_free(ticker);
}

Ticker *ticker_start(const char *name, int64_t interval_ns, bool (*tick)(void *context),
                     void *context, GError **error)
{
    Ticker *ticker = g_new(Ticker, 1);
    *ticker = (Ticker){
        /* The upper bound is over 70 years, and keeps a deadline from overflowing. */
        .interval_ns = CLAMP(interval_ns, NS_PER_MS, INT64_MAX / 4),
        .tick = tick,
        .context = context,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&ticker->wake, &attributes);
    pthread_condattr_destroy(&attributes);

    if (!background_start(&ticker->thread, name, run_ticker, ticker, error)) {
        ticker_free(ticker);
        return NULL;
    }
    return ticker;
}

void ticker_stop(Ticker *ticker)
{
    if (ticker == NULL) {
        return;
    }
    pthread_mutex_lock(&ticker->lock);
    ticker->stopping = true;
    pthread_cond_signal(&ticker->wake);
    pthread_mutex_unlock(&ticker->lock);
    pthread_join(ticker->thread, NULL);
    ticker_free(ticker);
}
