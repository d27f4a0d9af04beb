/* Statuses, waits and deadlock reports in words. */
#include "text.h"

#include <string.h>

#define PHRASE_BYTES 512

static const char *look_up(const char *const *words, size_t count, size_t index)
{
    return index < count ? words[index] : "unknown";
}

const char *lg_status_text(lg_status status)
{
    static const char *const words[] = {
        [LG_OK] = "ok",
        [LG_PENDING] = "the future has not ended",
        [LG_FAILED] = "the task failed",
        [LG_CANCELLED] = "the task was cancelled",
        [LG_DISCARDED] = "a full pool dropped the task",
        [LG_REJECTED] = "the pool is full",
        [LG_SHUT_DOWN] = "the pool is shut down",
        [LG_TIMED_OUT] = "the time limit passed",
        [LG_DEADLOCK] = "the wait could never end",
        [LG_TOO_LATE] = "the task has started or ended",
        [LG_NOT_HELD] = "the caller holds no such permit",
        [LG_INVALID] = "an argument is not valid",
        [LG_NO_MEMORY] = "out of memory",
        [LG_NO_THREADS] = "the system refused another thread",
        [LG_NO_STACKS] = "the system refused another virtual thread's stack",
        [LG_NO_DESCRIPTORS] = "the system refused another descriptor",
        [LG_BROKEN] = "nobody can complete the future any more",
    };
    return look_up(words, sizeof words / sizeof words[0], status);
}

const char *lg_cause_text(lg_cause cause)
{
    static const char *const words[] = {
        [LG_CAUSE_STARVED_POOL] = "starved pool",
        [LG_CAUSE_PERMITS_HELD] = "permits held while waiting",
        [LG_CAUSE_WAIT_CYCLE] = "wait cycle",
        [LG_CAUSE_LEAK] = "leak",
        [LG_CAUSE_DROPPED_TASK] = "dropped task",
        [LG_CAUSE_FULL_QUEUE] = "full queue",
        [LG_CAUSE_PINNED_CARRIERS] = "pinned carriers",
    };
    return look_up(words, sizeof words / sizeof words[0], cause);
}

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* A folded entry stands for many numbers, so it shows none. */
static struct task_name name_in(const lg_wait_info *wait, lg_task_info task)
{
    task.number = wait->count > 1 ? 0 : task.number;
    return task_name(&task);
}

static void add_need(struct text *text, const lg_wait_info *wait)
{
    struct task_name name = name_in(wait, wait->target);
    const char *target = name.text;
    const char *resource = wait->resource;
    switch (wait->need) {
    case LG_NEED_QUEUED_TASK:
        text_add(text, "waits for %s, which is queued in %s", target, resource);
        break;
    case LG_NEED_DELAYED_TASK:
        text_add(text, "waits for %s, which will be queued in %s", target, resource);
        break;
    case LG_NEED_STARTED_TASK:
        text_add(text, "waits for %s to end", target);
        break;
    case LG_NEED_DROPPED_TASK:
        text_add(text, "waits for %s, which %s dropped", target, resource);
        break;
    case LG_NEED_PROMISE:
        text_add(text, "waits for %s", target);
        break;
    case LG_NEED_PERMIT:
        text_add(text, "waits for a permit of %s", resource);
        break;
    case LG_NEED_ROOM:
        text_add(text, "waits to submit %s to %s, which is full", target, resource);
        break;
    case LG_NEED_THREAD:
        text_add(text, "waits for a thread of %s", resource);
        break;
    case LG_NEED_DESCRIPTOR:
        text_add(text, "waits for a descriptor");
        break;
    case LG_NEED_TIME:
        text_add(text, "sleeps");
        break;
    case LG_NEED_NOTHING:
        break;
    }
}

size_t lg_wait_format(const lg_wait_info *wait, char *buffer, size_t bytes)
{
    struct text text = text_over(buffer, bytes);
    if (wait->holds_count > 0) {
        text_add(&text, "holds %u of %s and ", wait->holds_count, wait->holds);
    }
    add_need(&text, wait);
    text_add(&text, "%s%s", wait->pinned ? " (pinned)" : "", wait->timed ? " (timed)" : "");
    return text.length;
}

static void add_wait(struct text *text, const lg_wait_info *wait)
{
    char phrase[PHRASE_BYTES];
    lg_wait_format(wait, phrase, sizeof phrase);
    struct task_name name = name_in(wait, wait->task);
    if (wait->count > 1 && wait->thread != 0) {
        text_add_paragraph(text, 2, "%zu threads of %s: each %s %s", wait->count, wait->pool,
                           name.text, phrase);
    } else if (wait->count > 1) {
        text_add_paragraph(text, 2, "%zu x %s: each %s", wait->count, name.text, phrase);
    } else if (wait->thread != 0) {
        text_add_paragraph(text, 2, "thread %s-%u: %s %s", wait->pool, wait->thread, name.text,
                           phrase);
    } else {
        text_add_paragraph(text, 2, "%s %s", name.text, phrase);
    }
}

static void add_pool_summary(struct text *text, const lg_resource_info *pool)
{
    char phrase[PHRASE_BYTES];
    struct text sentence = text_over(phrase, sizeof phrase);
    if (pool->size == 1) {
        text_add(&sentence, "The only thread of pool %s is held by a task that waits", pool->name);
    } else {
        text_add(&sentence, "All %zu threads of pool %s are held by tasks that wait", pool->size,
                 pool->name);
    }
    if (pool->queued > 0) {
        text_add(&sentence, ", so nothing can run the %zu task%s in its queue", pool->queued,
                 plural(pool->queued));
    }
    text_add_paragraph(text, 0, "%s.", phrase);
}

static void add_permits_summary(struct text *text, const lg_resource_info *permits)
{
    char phrase[PHRASE_BYTES];
    struct text sentence = text_over(phrase, sizeof phrase);
    text_add(&sentence, "No permit of %s can come back:", permits->name);
    if (permits->lost > 0) {
        text_add(&sentence, " %zu %s lost%s", permits->lost, permits->lost == 1 ? "was" : "were",
                 permits->size > 0 ? " and" : "");
    }
    if (permits->size > 0) {
        text_add(&sentence, " %zu %s", permits->size,
                 permits->size == 1 ? "is held by a task that waits"
                                    : "are held by tasks that wait");
    }
    text_add_paragraph(text, 0, "%s. %zu task%s in line for one.", phrase, permits->queued,
                       permits->queued == 1 ? " is" : "s are");
}

static bool is_same_place(const lg_task_info *a, const lg_task_info *b)
{
    return a->line == b->line && strcmp(a->file, b->file) == 0;
}

static bool repeats_places(const lg_deadlock *report, size_t index)
{
    const lg_wait_info *wait = &report->waits[index];
    for (size_t i = 0; i < index; i++) {
        const lg_wait_info *other = &report->waits[i];
        if (is_same_place(&other->task, &wait->task) &&
            is_same_place(&other->place, &wait->place) &&
            is_same_place(&other->target, &wait->target)) {
            return true;
        }
    }
    return false;
}

static void add_places(struct text *text, const lg_wait_info *wait)
{
    char phrase[PHRASE_BYTES];
    struct text sentence = text_over(phrase, sizeof phrase);
    lg_task_info task = wait->task;
    task.number = 0;
    text_add(&sentence, "%s", task_name(&task).text);
    if (task.line > 0) {
        text_add(&sentence, " (%s:%d)", task.file, task.line);
    }
    text_add(&sentence, " waits at %s:%d", wait->place.file, wait->place.line);
    if (wait->target.line > 0) {
        text_add(&sentence, " for %s (%s:%d)", wait->target.label, wait->target.file,
                 wait->target.line);
    }
    text_add_paragraph(text, 2, "%s", phrase);
}

static void add_all_places(struct text *text, const lg_deadlock *report)
{
    bool has_heading = false;
    for (size_t i = 0; i < report->wait_count; i++) {
        if (report->waits[i].place.line <= 0 || repeats_places(report, i)) {
            continue;
        }
        if (!has_heading) {
            text_add_paragraph(text, 0, "In the source:");
            has_heading = true;
        }
        add_places(text, &report->waits[i]);
    }
}

static void add_remedy(struct text *text, const lg_deadlock *report)
{
    struct task_name name = task_name(&report->remedied);
    switch (report->remedy) {
    case LG_REMEDY_NONE:
        text_add_paragraph(text, 0, "None of them can go on without help from outside.");
        break;
    case LG_REMEDY_FAILED_WAIT:
        text_add_paragraph(text, 0, "To break it, the wait of %s ends with LG_DEADLOCK.",
                           name.text);
        break;
    case LG_REMEDY_LENT_THREAD:
        text_add_paragraph(text, 0, "To break it, a lent thread runs %s.", name.text);
        break;
    case LG_REMEDY_TIMEOUT:
        text_add_paragraph(text, 0, "Only a time limit can end this, and that of %s passes.",
                           name.text);
        break;
    }
}

size_t lg_deadlock_format(const lg_deadlock *report, char *buffer, size_t bytes)
{
    struct text text = text_over(buffer, bytes);
    text_add_paragraph(&text, 0, "%s: %s",
                       report->remedy == LG_REMEDY_TIMEOUT ? "STALL" : "DEADLOCK",
                       lg_cause_text(lg_deadlock_cause(report)));
    for (size_t i = 0; i < report->resource_count; i++) {
        const lg_resource_info *resource = &report->resources[i];
        if (resource->is_permits) {
            add_permits_summary(&text, resource);
        } else {
            add_pool_summary(&text, resource);
        }
    }
    for (size_t i = 0; i < report->wait_count; i++) {
        add_wait(&text, &report->waits[i]);
    }
    if (report->omitted_waits > 0) {
        text_add_paragraph(&text, 2, "and %zu more", report->omitted_waits);
    }
    add_all_places(&text, report);
    add_remedy(&text, report);
    return text.length;
}
