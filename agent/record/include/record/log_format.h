/* The event log: what a recorded process writes, and `lifeguard record` reads.
 *
 * Each process writes one file into the folder that LOG_FOLDER_VARIABLE names. A line is the number
 * of a type, the fields of that type's struct in decimal, a tab, and a text. The first field is an
 * id, from 1, and an id of 0 means "none".
 *
 * Each fact has one line, which is written over as its figures change, so the log grows with the
 * design and not with the load. Both ends come from one build, so the format may change freely. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LOG_FOLDER_VARIABLE "LIFEGUARD_RECORD_FOLDER"
/* Prefixes of the application's classes, such as "org/apache/foo", with commas between. */
#define LOG_PACKAGES_VARIABLE "LIFEGUARD_RECORD_PACKAGES"
/* A process that has frozen makes an empty file of this name beside its log. */
#define LOG_FROZEN_FILE "frozen"
/* The processes share this one, which is no log. */
#define LOG_PORTS_FILE "ports"
#define LOG_SUFFIX ".events"

#define LOG_MAX_ID 32767
#define LOG_UNLIMITED (-1)
#define LOG_NO_TIMEOUT (-1)
/* For `upto`: all that the task does. */
#define LOG_WHOLE_TASK (-1)

enum log_type {
    LOG_SITE,
    LOG_RESOURCE,
    LOG_STAGE,
    LOG_HOLD,
    LOG_STEP,
    LOG_GAP,
    LOG_LINK,
    LOG_TYPES,
};

enum site_origin {
    ORIGIN_APPLICATION,
    ORIGIN_LIBRARY,
    ORIGIN_TOOL, /* a build tool or a test runner */
};

/* A place in the source. The text is a function's name, a tab, and a file's. */
struct log_site {
    int64_t id, origin, line;
};

enum resource_type {
    RESOURCE_POOL,
    RESOURCE_SUSPENDING_POOL, /* only a pinned step keeps its thread */
    RESOURCE_CARRIERS,        /* the same, for the JVM's virtual threads */
    RESOURCE_PERMITS,
    RESOURCE_LOCK,
    RESOURCE_QUEUE,        /* a blocking queue with a bound, which is its size */
    RESOURCE_UNKNOWN_POOL, /* threads of one name that a library started */
};

enum full_policy {
    FULL_ABORT,
    FULL_CALLER_RUNS,
    FULL_BLOCK,
    FULL_DISCARD,
    FULL_DISCARD_OLDEST,
    FULL_UNKNOWN,
};

enum resource_flag {
    RESOURCE_OWN = 1, /* a request made it for itself */
    RESOURCE_INSTANT_WAKE = 2,
    RESOURCE_HELPS = 4,     /* a waiting thread runs the tasks that it waits for */
    RESOURCE_MANY = 8,      /* it stands for all the locks of one place after the first few */
    RESOURCE_UNPROVED = 16, /* a queue's items or a spin lock, not yet seen to be given back */
};

/* The text is its name. `key` is the same in each process that makes it in the same way.
 * `initializer` is the site of the static initializer that made it, if one did. */
struct log_resource {
    int64_t id, key, type, site, initializer, size, max_threads, queue, when_full, flags;
};

enum stage_flag {
    STAGE_ENTRY = 1,        /* what its parent does under one outermost function, its `title` */
    STAGE_HARNESS = 2,      /* an entry that is main() or a test */
    STAGE_PERIODIC = 4,     /* its runs never overlap */
    STAGE_CONTINUATION = 8, /* it is submitted when a future ends, and not by a step */
    STAGE_SERVES = 16,      /* it takes from a queue in a loop */
    STAGE_DRIVEN = 32,      /* main() or a test submits it in person */
    STAGE_VIRTUAL = 64,
    STAGE_ANSWERS = 128, /* it writes to a connection that the process accepted */
    STAGE_UNPARKS = 256,
};

/* A kind of task: what one stage submits from one place to one pool. `title` is the site of the
 * first function of the application's that it runs. */
struct log_stage {
    int64_t id, parent, pool, site, title, flags, delay_ns, started, ended;
};

enum hold_flag {
    HOLD_TRIED = 1, /* the taker would not have waited */
    HOLD_READ = 2,
    HOLD_PINS = 4,     /* a virtual thread cannot leave its carrier while it holds this */
    HOLD_YIELDS = 8,   /* the taker would have given up its thread to wait */
    HOLD_GUESSED = 16, /* it may keep out only some of the others who take it */
};

/* The last of a list of things held. */
struct log_hold {
    int64_t id, outer, resource, site, permits, timeout_ns, flags;
};

enum step_action {
    ACTION_SUBMIT,  /* `target` is a stage */
    ACTION_WAIT,    /* `target` is the stage that ended the wait, or 0 if that is not known */
    ACTION_ACQUIRE, /* the last of `held` */
    ACTION_RELEASE,
    ACTION_GIVE, /* it released the resource `target`, which another task had taken */
    ACTION_PUT,  /* it would wait for room in the queue `target` */
    ACTION_TAKE, /* it makes room in the queue `target` */
    ACTION_END,
    ACTION_POLL,     /* a loop that began after its own step `upto`, and waited for nothing known */
    ACTION_MAY_WAIT, /* as ACTION_WAIT, for a flag or in a callback, where that is only a guess */
    ACTION_FREES,    /* it set the flag that it had polled for at its step `upto` */
    ACTION_FORK,     /* only in a static initializer, since a fork is otherwise no step */
};

static inline bool log_targets_resource(int64_t action)
{
    return action >= ACTION_RELEASE && action <= ACTION_TAKE;
}

enum step_flag {
    STEP_ALL = 1,     /* a wait that outlasts a failure */
    STEP_YIELDS = 2,  /* a wait for which a fork-join pool lends a thread */
    STEP_EARLIER = 4, /* the awaited task was submitted before the waiting one */
    STEP_QUEUE = 8,   /* a wait for an item */
    STEP_FROZEN = 16,
    STEP_CONDITION = 32,      /* a wait on a monitor or a condition */
    STEP_MEETS = 64,          /* the task signalled what it then waited on, as at a barrier */
    STEP_ANSWER = 128,        /* a wait for a recorded process's answer over the network */
    STEP_HELPS = 256,         /* the task runs the awaited one itself if no thread has taken it */
    STEP_PARENT = 512,        /* the awaited task submitted the waiting one */
    STEP_OVERFLOWS = 1024,    /* more items have gone into this very queue than it has room for */
    STEP_FORKED = 2048,       /* a wait in a fork of the task */
    STEP_READS = 4096,        /* a poll that only reads memory */
    STEP_PARKS = 8192,        /* a poll that parks until it is unparked */
    STEP_FLAG = 1 << 14,      /* a poll, as a wait for the task that set its flag */
    STEP_RUNNING = 1 << 15,   /* the awaited task caused the wait, and so has its thread */
    STEP_EXPLAINED = 1 << 16, /* a poll whose waits have been noted */
    STEP_UNSEEN = 1 << 17,    /* a poll that any task may have ended */
    STEP_SERVES = 1 << 18,    /* a poll that lasts until the program stops */
};

/* Something that a stage did, with what it held afterwards. It first came after the step `after`.
 * The awaited task had got to its step `upto` when it signalled. `most` is how many of a submit's
 * tasks were not yet waited for at one time. `runs` counts the tasks that took the step and `times`
 * its repeats too. The durations are sums of what led up to it. `initializer` is the site of a
 * static initializer in which a wait, an acquire or a fork has happened. */
struct log_step {
    int64_t id, stage, action, site, target, held, after, upto, initializer, timeout_ns, flags;
    int64_t most, runs, times, slept_ns, worked_ns;
};

/* The text says what could not be recorded. */
struct log_gap {
    int64_t id;
};

/* One end of a call between processes. The callee's says which `stage` answered, after which step.
 * The caller's has the same `key`, and an empty stage that stands in for that one. */
struct log_link {
    int64_t id, key, stage, upto, is_stand_in;
};

static inline size_t log_field_count(enum log_type type)
{
    static const size_t bytes[LOG_TYPES] = {
        sizeof(struct log_site), sizeof(struct log_resource), sizeof(struct log_stage),
        sizeof(struct log_hold), sizeof(struct log_step),     sizeof(struct log_gap),
        sizeof(struct log_link),
    };
    return bytes[type] / sizeof(int64_t);
}
