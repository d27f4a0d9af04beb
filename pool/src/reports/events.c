/* Calls to the event handler, and the first handler. */
#include "events.h"

#include "describe.h"
#include "text.h"
#include "waiting/order.h"

#include <stdio.h>

#define REPORT_BYTES 8192
#define MESSAGE_BYTES 1024
#define EVENT_KINDS (LG_EVENT_NO_PROGRESS + 1)
#define PRINTS_PER_SECOND 10

static struct lock handler_lock;

struct lock *events_lock(void)
{
    return &handler_lock;
}

/* One fault can recur with every request, and must not flood the log. */
static bool is_within_print_budget(lg_event_kind kind, uint64_t *unprinted)
{
    static struct budget {
        int64_t second;
        unsigned printed;
        uint64_t unprinted;
    } budgets[EVENT_KINDS];

    int64_t second = platform_now_ns() / LG_SECONDS(1);
    struct budget *budget = &budgets[kind];
    lock_acquire(&handler_lock);
    budget->printed = budget->second == second ? budget->printed : 0;
    budget->second = second;
    bool is_within = kind == LG_EVENT_HAZARD || budget->printed < PRINTS_PER_SECOND;
    budget->printed += is_within ? 1 : 0;
    *unprinted = budget->unprinted;
    budget->unprinted = is_within ? 0 : budget->unprinted + 1;
    lock_release(&handler_lock);
    return is_within;
}

static void print_event(const lg_event *event, void *context)
{
    (void)context;
    uint64_t unprinted = 0;
    if (!is_within_print_budget(event->kind, &unprinted)) {
        return;
    }
    if (unprinted > 0) {
        fprintf(stderr, "lifeguard: %llu more events of the next kind were not printed\n",
                (unsigned long long)unprinted);
    }
    fprintf(stderr, "lifeguard: %s", event->text);
}

static lg_event_handler event_handler = {print_event, NULL}; /* handler_lock */
static _Atomic uint64_t event_counts[EVENT_KINDS];

lg_event_handler lg_events_set_handler(lg_event_handler handler)
{
    lock_acquire(&handler_lock);
    lg_event_handler previous = event_handler;
    event_handler = handler;
    lock_release(&handler_lock);
    order_forget_warnings();
    return previous;
}

uint64_t lg_events_count(lg_event_kind kind)
{
    return kind < EVENT_KINDS ? atomic_load(&event_counts[kind]) : 0;
}

static void emit(const lg_event *event)
{
    atomic_fetch_add(&event_counts[event->kind], 1);
    lock_acquire(&handler_lock);
    lg_event_handler handler = event_handler;
    lock_release(&handler_lock);
    if (handler.handle == NULL) {
        return;
    }
    struct actor *actor = actor_current();
    bool was_in_callback = actor->in_callback;
    actor->in_callback = true;
    handler.handle(event, handler.context);
    actor->in_callback = was_in_callback;
}

COLD void events_report_deadlock(lg_event_kind kind, const lg_deadlock *report)
{
    char message[REPORT_BYTES];
    if (lg_deadlock_format(report, message, sizeof message) >= sizeof message) {
        message[sizeof message - 2] = '\n';
    }
    emit(&(lg_event){kind, message, report->remedied, report});
}

static void emit_line(lg_event_kind kind, const lg_task_info *task, struct text *text)
{
    /* A message is a few names and numbers, so it cannot fill its buffer. */
    text->buffer[text->length] = '\n';
    text->buffer[text->length + 1] = '\0';
    emit(&(lg_event){kind, text->buffer, *task, NULL});
}

static void add_task_at(struct text *text, const lg_task_info *task, const lg_task_info *place)
{
    text_add(text, "%s", task_name(task).text);
    if (place->line > 0) {
        text_add(text, " (%s:%d)", place->file, place->line);
    }
}

static void add_hazard_deed(struct text *text, const struct hazard *hazard)
{
    const char *target = hazard->target.label;
    const char *own = hazard->at_once > 0 ? "its own pool" : "pool";
    if (hazard->need == LG_NEED_PERMIT) {
        text_add(text, " waits for a permit of %s%s", hazard->resource,
                 hazard->at_once > 0 ? " while it holds one" : "");
    } else if (hazard->need == LG_NEED_ROOM) {
        text_add(text, " may block to submit %s to %s %s", target, own, hazard->resource);
    } else if (hazard->need == LG_NEED_THREAD) {
        text_add(text, " hands a permit to %s in pool %s", target, hazard->resource);
    } else if (hazard->resource[0] == '\0') {
        text_add(text, " waits for %s", target);
    } else {
        text_add(text, " waits for %s in %s %s", target, own, hazard->resource);
    }
}

COLD void events_report_hazard(const struct hazard *hazard)
{
    char message[MESSAGE_BYTES];
    struct text text = text_over(message, sizeof message);
    text_add(&text, "hazard: ");
    add_task_at(&text, &hazard->task, &hazard->place);
    add_hazard_deed(&text, hazard);
    if (hazard->at_once > 0) {
        text_add(&text, "; %zu at once can freeze it", hazard->at_once);
    } else {
        text_add(&text, ", and earlier waits lead from there back to what it holds; "
                        "enough at once can freeze them all");
    }
    emit_line(LG_EVENT_HAZARD, &hazard->task, &text);
}

COLD void events_report_permit_left(const struct frame *frame, const struct hold *hold)
{
    lg_task_info task;
    lg_task_info place;
    describe_frame(frame, &task);
    describe_site(hold->site, 0, &place);
    char message[MESSAGE_BYTES];
    struct text text = text_over(message, sizeof message);
    add_task_at(&text, &task, &task);
    text_add(&text, " ended while it held a permit of %s, taken at %s:%d; the permit goes back",
             hold->permits->name, place.file, place.line);
    emit_line(LG_EVENT_PERMIT_LEFT, &task, &text);
}

COLD void events_report_abandoned(const lg_future *future)
{
    lg_task_info task;
    describe_site(future->site, future->number, &task);
    char message[MESSAGE_BYTES];
    struct text text = text_over(message, sizeof message);
    add_task_at(&text, &task, &task);
    text_add(&text, " was released before it had ended; what follows it goes on without it");
    emit_line(LG_EVENT_ABANDONED, &task, &text);
}

COLD void events_report_standstill(const struct standstill *standstill)
{
    char message[MESSAGE_BYTES];
    struct text text = text_over(message, sizeof message);
    text_add(&text,
             "no progress: for %u s pool %s has only waited on things such as a lock, a "
             "socket or a promise, ",
             standstill->seconds, standstill->pool);
    if (standstill->queued > 0) {
        text_add(&text, "with %zu in its queue", standstill->queued);
    } else {
        text_add(&text, "and cannot finish shutting down");
    }
    if (standstill->task.label[0] != '\0') {
        text_add(&text, "; one thread is in ");
        add_task_at(&text, &standstill->task, &standstill->task);
    }
    emit_line(LG_EVENT_NO_PROGRESS, &standstill->task, &text);
}

COLD void events_report_failure(const struct frame *frame, int error)
{
    lg_task_info task;
    describe_frame(frame, &task);
    char message[MESSAGE_BYTES];
    struct text text = text_over(message, sizeof message);
    add_task_at(&text, &task, &task);
    text_add(&text, " failed with error %d", error);
    emit_line(LG_EVENT_TASK_FAILED, &task, &text);
}
