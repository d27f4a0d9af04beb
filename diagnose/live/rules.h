/* What the agent is asked to read, class by class. */
#pragma once

#include <stddef.h>

enum object_kind {
    OBJECT_PLAIN,
    OBJECT_TASK, /* a Runnable, a lambda or the like, which may wrap or hold others */
    OBJECT_THREAD,
    OBJECT_TIMER_QUEUE,

    OBJECT_WORKER,
    OBJECT_JETTY_RUNNER,
    OBJECT_EXECUTOR,
    OBJECT_SCHEDULED_EXECUTOR,
    OBJECT_TOMCAT_EXECUTOR,
    OBJECT_JETTY_POOL,
    OBJECT_FORK_JOIN_POOL,
    OBJECT_OTHER_EXECUTOR, /* such as a serial one, of which only its queues can be read */
    OBJECT_QUEUE,
    OBJECT_HAND_OFF_QUEUE,

    OBJECT_FUTURE_TASK,
    OBJECT_FORK_JOIN_TASK,
    OBJECT_COUNTED_COMPLETER,
    OBJECT_COMPLETABLE,
    OBJECT_ASYNC_STEP,  /* supplyAsync or runAsync */
    OBJECT_STEP_ON_ALL, /* thenApply, thenCombine, allOf */
    OBJECT_STEP_ON_ANY, /* applyToEither, anyOf */
    OBJECT_SIGNALLER,   /* stands for a thread in join or get */
    OBJECT_CANCELLER,   /* marks a future that orTimeout will end */
    OBJECT_GUAVA_FUTURE,
    OBJECT_GUAVA_RELAY,

    OBJECT_LOCK,
    OBJECT_LATCH,
    OBJECT_FLAG,
    OBJECT_SEMAPHORE,
    OBJECT_CONNECTION,
    OBJECT_CONNECTION_POOL,
};

struct rule {
    const char *class_name;
    enum object_kind kind;
    /* Those that the class itself declares. "+" marks one that only a deep look reads, and ">" one
     * that leads along a queue. "*" marks a task: all its references are tried, except in classes
     * that have a rule. */
    const char *fields;
};

/* Of the rules for an object's class, superclasses and interfaces, the first gives its kind. */
extern const struct rule live_rules[];
extern const size_t live_rule_count;
