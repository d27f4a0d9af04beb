/* The words for a diagnosis. */
#include "explain.h"

struct story {
    const char *cause;
    const char *alternative;
    const char *fix;
    const char *scenario;
};

static const struct {
    const char *key;
    const char *words;
    struct story story;
} activities[JVM_ACTIVITIES] = {
    [JVM_IDLE] = {.key = "idle", .words = "idle"},
    [JVM_RUNNING] = {.key = "running", .words = "running"},
    [JVM_IN_IO] = {.key = "io", .words = "in I/O"},
    [JVM_SLEEPING] = {.key = "sleeping", .words = "sleeping"},
    [JVM_CARRYING] = {.key = "carrying", .words = "carrying a virtual thread"},
    [JVM_ON_INPUT] = {.key = "empty_queue", .words = "waiting on an empty queue"},
    [JVM_ON_CONDITION] = {.key = "condition", .words = "waiting on a condition"},
    [JVM_ON_LOCK] = {"lock",
                     "waiting on a lock",
                     {"The lock's holder waits for other work. If that work needs a worker of this "
                      "pool, or the lock, nothing can ever move.",
                      "The holder waits for something slow elsewhere, and will then let go.",
                      "Do not wait for other work while holding the lock.", "shared-pool"}},
    [JVM_ON_FUTURE] =
        {"future",
         "waiting on a future",
         {"The tasks that they wait for are queued on this same pool, where no worker "
          "is left to run them.",
          "A slow pool or an outside callback will complete the futures, or their "
          "tasks were discarded and nothing will. A dump does not show where a "
          "future's task is.",
          "See which executor gets the awaited task. If it is this one, give that "
          "task its own pool, or chain it with thenCompose instead of waiting.",
          "shared-pool"}},
    [JVM_ON_LATCH] = {"latch",
                      "waiting on a latch",
                      {"The tasks that would open the latch or barrier are queued on this same "
                       "pool, where no worker is left to run them.",
                       "Another pool or an outside event will open it. A dump does not show who "
                       "counts down.",
                       "See which executor runs the tasks that count down. If it is this one, "
                       "give them their own pool.",
                       "download-parts"}},
    [JVM_ON_PERMIT] = {"permit",
                       "waiting on a permit",
                       {"Each holds a permit and wants another, so none is ever given back.",
                        "The permits have leaked, or slow work elsewhere holds them. A dump does "
                        "not show who holds a permit.",
                        "See whether a caller of this code already holds a permit. If so, take "
                        "all of them in one call.",
                        "two-connections"}},
    [JVM_ON_CONNECTION] =
        {"connection",
         "waiting on a connection pool",
         {"Each holds a connection and wants another, so none is ever given back.",
          "The connections have leaked, slow work elsewhere holds them, or the "
          "server is down. A dump does not show who holds a connection.",
          "Look for a connection or transaction that is already open here, and "
          "turn on the connection pool's leak detection.",
          "two-connections"}},
    [JVM_ON_FULL_QUEUE] = {"full_queue",
                           "waiting on a full queue",
                           {"They put into this pool's own queue, which only they can empty.",
                            "The queue is another's, and its consumer is slow.",
                            "See whose queue it is. If it is this pool's, let its workers run or "
                            "reject the task instead of blocking.",
                            "blocking-submit"}},
};

static const struct story pinned = {
    "The virtual threads that they wait for need a carrier, and none is free.",
    "They wait for a platform thread, or for something slow outside the JVM.",
    "Move the wait out of the synchronized block or native call, or use a ReentrantLock. From JDK "
    "24, synchronized no longer pins.",
    "pinned-carriers",
};

static const struct story virtual_wait = {
    "What they all wait for is held by one of them, or will never be done.",
    "They all wait for one slow service, pool or event.",
    "Find what should end this wait, and see whether it can run.",
    "mutual-wait",
};

static const struct story motionless = {
    "They wait for replies that need a worker of this pool, as when a service calls itself.",
    "What they call is down or very slow, and the call has no time limit.",
    "See where this call goes, and give it a time limit. If it comes back to this server, call the "
    "code directly or serve it from another pool.",
    "shared-pool",
};

static const struct story blocked_loop = {
    "What the loop waits for must run on the same loop, which no other thread can do.",
    "Another thread will end the wait. Until then, every connection of this loop is stalled.",
    "Chain a callback instead of waiting, or move the wait to a pool for blocking work.",
    "shared-pool",
};

static const struct story starved_consumers = {
    "What would fill the queue or signal them is a task in this same pool's queue.",
    "Their input comes from outside, and the queued tasks only wait their turn.",
    "Give consumers threads of their own, apart from the tasks that feed them.",
    NULL,
};

static const struct story lock_upgrade = {
    "A thread that holds the read lock asks for the write lock, which can never be granted.",
    "A slow reader holds the lock. A dump does not show who holds a read lock.",
    "Release the read lock before taking the write lock, and then test the condition again.",
    NULL,
};

static const struct story faults[] = {
    [JVM_FAULT_SERIAL] =
        {.cause = "A task waits for a later task of an executor that has no thread left to run it.",
         .fix = "Chain the later task instead of waiting for it, or give it to another executor."},
    [JVM_FAULT_SELF_WAIT] = {.cause =
                                 "What it waits for can happen only after it has stopped waiting.",
                             .fix = "Leave this wait to another thread."},
    [JVM_FAULT_KEPT_LOCK] =
        {.cause = "The lock's holder has ended without releasing it, or is stuck too.",
         .fix = "Unlock in a finally block, and take locks in one order."},
    [JVM_FAULT_LOST_TASK] =
        {.cause = "The task was dropped, and its future was never cancelled.",
         .fix = "Cancel the future of each task that is discarded, or that shutdownNow returns."},
    [JVM_FAULT_ABANDONED] =
        {.cause = "The task that was to end this wait has thrown, or has returned early.",
         .fix = "End the wait in a finally block, or wait on that task's own future."},
    [JVM_FAULT_NO_CONSUMER] = {.cause = "The queue's consumer has died, or is stuck too.",
                               .fix = "Look in the log for the exception that ended the consumer."},
    [JVM_FAULT_STANDSTILL] =
        {"The task or thread that was to end this wait has thrown, or has returned early.",
         "The program is meant to rest until a signal comes.",
         "Look for the exception in the log, or in the task's future. End the wait in a finally "
         "block.",
         NULL},
};

const char *explain_verdict(enum dump_verdict verdict)
{
    static const char *const names[] = {
        [DUMP_CLEAR] = "clear",
        [DUMP_UNKNOWN] = "unknown",
        [DUMP_SUSPECTED] = "suspected",
        [DUMP_DEADLOCK] = "deadlock",
    };
    return names[verdict];
}

const char *explain_state(enum jvm_pool_state state)
{
    static const char *const names[] = {
        [JVM_POOL_IDLE] = "idle",
        [JVM_POOL_WORKING] = "working",
        [JVM_POOL_PROGRESSING] = "progressing",
        [JVM_POOL_SATURATED] = "saturated",
        [JVM_POOL_PINNED] = "pinned",
        [JVM_POOL_ONE_FROM_FREEZE] = "one_from_freeze",
        [JVM_POOL_PARTLY_STUCK] = "partly_stuck",
        [JVM_POOL_MOTIONLESS] = "motionless",
        [JVM_POOL_TIMED_WAITS] = "timed_waits",
        [JVM_POOL_STARVED] = "suspected",
        [JVM_POOL_DEADLOCKED] = "deadlock",
    };
    return names[state];
}

const char *explain_kind(enum jvm_pool_kind kind)
{
    static const char *const names[] = {
        [JVM_NO_POOL] = "none",
        [JVM_EXECUTOR] = "executor",
        [JVM_SCHEDULED] = "scheduled",
        [JVM_FORK_JOIN] = "forkjoin",
        [JVM_CARRIERS] = "carriers",
        [JVM_TOMCAT] = "tomcat",
        [JVM_JETTY] = "jetty",
        [JVM_VIRTUAL] = "virtual",
        [JVM_EVENT_LOOPS] = "event_loops",
        [JVM_FAMILY] = "family",
    };
    return names[kind];
}

const char *explain_activity_key(enum jvm_activity activity)
{
    return activities[activity].key;
}

const char *explain_activity(enum jvm_activity activity)
{
    return activities[activity].words;
}

static const struct story *find_story(const struct jvm_pool *pool)
{
    if (pool->fault != JVM_FAULT_UNNAMED) {
        return &faults[pool->fault];
    }
    if (pool->kind == JVM_CARRIERS) {
        return &pinned;
    }
    if (pool->state == JVM_POOL_MOTIONLESS) {
        return &motionless;
    }
    if (pool->state == JVM_POOL_PARTLY_STUCK && pool->stuck == 0) {
        return &lock_upgrade;
    }
    if (pool->doing[JVM_ON_INPUT] + pool->doing[JVM_ON_CONDITION] == pool->workers) {
        return &starved_consumers;
    }
    if (pool->kind == JVM_EVENT_LOOPS) {
        return &blocked_loop;
    }
    if (pool->state == JVM_POOL_PARTLY_STUCK && pool->doing[JVM_ON_LOCK] > 0) {
        return &activities[JVM_ON_LOCK].story;
    }
    enum jvm_activity commonest = JVM_ON_FUTURE;
    for (enum jvm_activity other = JVM_ON_FUTURE; other < JVM_ACTIVITIES; other++) {
        commonest = pool->doing[other] > pool->doing[commonest] ? other : commonest;
    }
    if (pool->kind == JVM_VIRTUAL && commonest != JVM_ON_PERMIT && commonest != JVM_ON_CONNECTION) {
        return &virtual_wait;
    }
    return &activities[pool->doing[commonest] > 0 ? commonest : JVM_ON_LOCK].story;
}

static char *summarize_saturated(const struct jvm_pool *pool)
{
    if (pool->doing[JVM_CARRYING] == pool->workers) {
        return g_strdup_printf(
            "%u of %u carriers are in use%s. They may be pinned, and this dump cannot show it.",
            pool->workers, pool->workers,
            pool->trend == JVM_TREND_MOVED ? ", and making progress" : "");
    }
    if (pool->has_sizes && pool->sizes.queued == 0 &&
        pool->sizes.core_threads > (int64_t)pool->workers) {
        return g_strdup_printf("%u of %u workers are busy, and the pool will add more.",
                               pool->workers, pool->workers);
    }
    return g_strdup_printf("Saturated: %u of %u workers are busy, so new tasks queue unless the "
                           "pool can grow.",
                           pool->workers, pool->workers);
}

static char *summarize(const struct jvm_pool *pool)
{
    const unsigned all = pool->workers;
    if (pool->is_behind_cycle) {
        return g_strdup_printf("%u of %u workers %s in a lock cycle, or behind one.", all, all,
                               pool->state == JVM_POOL_DEADLOCKED ? "are" : "seem to be");
    }
    switch (pool->state) {
    case JVM_POOL_STARVED:
        return g_strdup_printf(
            "%u of %u %s.", all, all,
            pool->kind == JVM_CARRIERS  ? "carriers are pinned by a virtual thread that waits"
            : pool->kind == JVM_VIRTUAL ? "virtual threads are stuck alike"
                                        : "workers wait inside a task for other work");
    case JVM_POOL_TIMED_WAITS:
        if (pool->polling > 0) {
            return g_strdup_printf(
                "%u of %u workers wait for other work, and %u of them by polling.", all, all,
                pool->polling);
        }
        return g_strdup_printf("%u of %u workers wait for other work, in timed waits. The pool is "
                               "stalled until those expire, and for good if the code retries.",
                               all, all);
    case JVM_POOL_MOTIONLESS:
        return g_strdup_printf("%u of %u workers are in the middle of a request, and do not move.",
                               all, all);
    case JVM_POOL_PARTLY_STUCK:
        return g_strdup_printf("%u of %u threads %s for something that a spare thread cannot give.",
                               pool->suspects, all, pool->suspects == 1 ? "waits" : "wait");
    case JVM_POOL_ONE_FROM_FREEZE:
        return g_strdup_printf("One worker from a freeze: %u of %u wait for other work.",
                               pool->stuck, all);
    case JVM_POOL_PINNED:
        return g_strdup_printf("%u of %u carriers are pinned, but sleep or I/O will free one. No "
                               "other virtual thread runs until then.",
                               all, all);
    case JVM_POOL_PROGRESSING:
        return g_strdup_printf("Only busy: %u of %u workers wait for other work, but they have "
                               "made progress between two dumps.",
                               all, all);
    case JVM_POOL_SATURATED:
        return summarize_saturated(pool);
    case JVM_POOL_DEADLOCKED:
        return g_strdup_printf("%u of %u workers are in the deadlock, or behind it.", pool->frozen,
                               all);
    case JVM_POOL_IDLE:
    case JVM_POOL_WORKING:
        break;
    }
    return NULL;
}

static void add_sentence(GString *text, const char *sentence)
{
    g_string_append(text, text->len > 0 ? " " : "");
    g_string_append(text, sentence);
}

static char *gather_evidence(const struct jvm_diagnosis *diagnosis, const struct jvm_pool *pool)
{
    static const char *const trends[JVM_TREND_MOVED + 1] = {
        [JVM_TREND_NEW] = "fewer of them waited, so this is new or passing.",
        [JVM_TREND_STILL] = "they were in the same waits, and none has run since.",
        [JVM_TREND_SAME_SITE] = "they had the same stacks. These dumps have no CPU times, which "
                                "would tell a busy pool from a frozen one.",
        [JVM_TREND_RETRYING] = "they waited there too. They have woken since, but a retry after a "
                               "timeout looks the same as progress.",
    };
    const bool is_finding = pool->state >= JVM_POOL_PARTLY_STUCK;
    g_autoptr(GString) text = g_string_new(is_finding ? pool->evidence : NULL);
    if (trends[pool->trend] != NULL && is_finding) {
        add_sentence(text, diagnosis->is_live ? "At the look before" : "In the dump before");
        if (diagnosis->interval_s > 0) {
            g_string_append_printf(text, ", %.1f s earlier", diagnosis->interval_s);
        }
        g_string_append_printf(text, ", %s", trends[pool->trend]);
    }
    if (pool->holder != NULL) {
        g_autofree char *sentence =
            g_strdup_printf("They are behind \"%s\", which holds a lock.", pool->holder);
        add_sentence(text, sentence);
    }
    if (pool->has_unseen_lock && !diagnosis->lists_owners) {
        add_sentence(text, "The dump does not name a lock's holder; 'jstack -l' usually does.");
    }
    if (pool->is_guessed) {
        add_sentence(text, "Another pool has the same thread names, so the split is a guess; a "
                           "JSON dump tells them apart.");
    }
    if (pool->kind == JVM_FORK_JOIN && pool->state >= JVM_POOL_TIMED_WAITS) {
        add_sentence(text,
                     "A ForkJoinPool can add workers during some waits, so it may not be full.");
    }
    return text->len > 0 ? g_strdup(text->str) : NULL;
}

Explanation explain_pool(const struct jvm_diagnosis *diagnosis, const struct jvm_pool *pool)
{
    Explanation explanation = {.summary = summarize(pool)};
    if (explanation.summary != NULL) {
        explanation.evidence = gather_evidence(diagnosis, pool);
    }
    if (pool->is_behind_cycle || pool->frozen > 0) {
        return explanation;
    }
    const struct story *story = find_story(pool);
    if (pool->state >= JVM_POOL_PARTLY_STUCK) {
        explanation.cause = story->cause;
        explanation.alternative = diagnosis->is_live ? NULL : story->alternative;
        explanation.next_step = g_strconcat(
            pool->trend <= JVM_TREND_NEW && !diagnosis->is_live
                ? "Take another dump in ten seconds and diagnose both: a busy pool shows progress. "
                : "",
            story->fix, NULL);
        bool is_timed_get = pool->state == JVM_POOL_TIMED_WAITS && pool->polling == 0 &&
                            story == &activities[JVM_ON_FUTURE].story;
        explanation.scenario = is_timed_get ? "timed-wait" : story->scenario;
        bool is_about_lock = story == &activities[JVM_ON_LOCK].story;
        explanation.model = explain_model(pool, is_about_lock ? "lock" : explanation.scenario);
    } else if (pool->state == JVM_POOL_ONE_FROM_FREEZE || pool->state == JVM_POOL_PINNED) {
        explanation.scenario = story->scenario;
    }
    return explanation;
}

void dump_explanation_clear(Explanation *explanation)
{
    g_free(explanation->summary);
    g_free(explanation->evidence);
    g_free(explanation->next_step);
    g_free(explanation->model);
}
