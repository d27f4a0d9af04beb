/* Finds who ends a loop that polls a flag: the tasks that give the flag the value which the loop
 * saw last. Of a value, only whether it is "raised" is kept: other than false, 0 or null.
 *
 * Flags have a table of their own, so that a flood of them cannot push a future out of the table of
 * objects. It is under the facts' lock. */
#include "jvm/jvm.h"

#include "bytecode/loops.h"

#define SETS 1024
#define WAYS 4
#define MAX_SETTERS 6

/* A task that changes a flag and then changes it back is running for as long as it holds anyone up.
 * What matters then is what it does in between. */
enum setter_kind {
    SETTER_PLAIN,
    SETTER_BRIEF,   /* no step; also the kind of the first of the two changes */
    SETTER_STEPS,   /* some step, which may block */
    SETTER_WAITS,   /* a wait for another task */
    SETTER_UNLOCKS, /* as the last, with a spin lock, which other spinners wait for as a lock */
};

struct setter {
    struct cause cause;
    enum setter_kind kind;
    bool raises;
    int poll_site; /* where it had itself polled for the flag, or 0 */
    uint64_t parent;
    uint64_t when; /* a serial */
};

struct flag {
    struct setter setters[MAX_SETTERS];
    bool is_raised;
    bool is_vague;    /* it has several raised values, and the loop may want only one */
    bool is_awaited;  /* a loop is going round on it */
    int poll;         /* the step of the last loop that it ended, */
    int poll_marks;   /* that loop's marks, */
    bool poll_raised; /* and what it saw */
};

static uint64_t keys[SETS * WAYS];
static uint64_t worths[SETS * WAYS];
static struct flag flags[SETS * WAYS];

/* One that a loop has read outlasts a flood of those that are only written. */
static struct flag *flag_at(uint64_t key, bool is_polled)
{
    static uint64_t uses;
    size_t first = (key >> 32) % SETS * WAYS;
    size_t at = first;
    for (size_t i = first + 1; i < first + WAYS && keys[at] != key; i++) {
        at = keys[i] == key || worths[i] < worths[at] ? i : at;
    }
    if (keys[at] != key) {
        keys[at] = key;
        flags[at] = (struct flag){0};
    }
    is_polled |= flags[at].poll != 0 || flags[at].is_awaited;
    worths[at] = ++uses + (is_polled ? UINT64_C(256) * SETS * WAYS : 0);
    return &flags[at];
}

static uint64_t flag_key(const struct event *event, int64_t field)
{
    return HASH_OF(event->self != NULL ? (int64_t)object_key(event->self) : 0, field) | 1;
}

static struct touch *touch_of(struct thread *thread, uint64_t key)
{
    struct touch *touch = &thread->touches[(key >> 32) % TOUCHES];
    if (touch->flag != key || touch->task != thread->task->ticket.serial) {
        *touch = (struct touch){key, .task = thread->task->ticket.serial};
    }
    return touch;
}

static bool has_raised_value(const struct event *event)
{
    return event->first != NULL || event->number != 0;
}

static void look(const struct event *event)
{
    struct poll_loop *loop = &event->thread->loop;
    if (!thread_is_in_loop(event->thread, LOOP_HEAD) || loop->is_explained ||
        loop->attempt.flag != 0) {
        return;
    }
    struct look seen = {flag_key(event, event->amount), has_raised_value(event)};
    /* A loop that also works makes its test last. */
    loop->look_count -= loop->look_count == MAX_LOOKS;
    loop->looks[loop->look_count++] = seen;
}

static bool only_waits(int marks)
{
    return (marks & (LOOP_READS | LOOP_ASKS)) != 0;
}

/* Whether a loop with those marks, at that site, can be held up for want of this setter. Tasks that
 * pass one loop and then set its flag are taking turns, which ACTION_FREES stands for. */
static bool can_hold_up(const struct setter *setter, int marks, int64_t site)
{
    return setter->kind != SETTER_BRIEF && setter->poll_site != site &&
           (setter->kind != SETTER_UNLOCKS || (marks & LOOP_SPINS) == 0) &&
           ((marks & LOOP_SERVES) == 0 || only_waits(marks));
}

static void note_wait(struct task *task, const struct setter *setter, int marks, int site,
                      bool is_sure)
{
    bool is_running = setter->kind != SETTER_PLAIN;
    is_sure = only_waits(marks) &&
              (is_running ? setter->kind >= SETTER_WAITS : is_sure && (marks & LOOP_SPINS) == 0);
    int step_flags = STEP_FLAG | (is_running ? STEP_RUNNING : 0) |
                     ((marks & LOOP_SERVES) != 0 ? STEP_SERVES : 0);
    task_waited_for(
        task, &(struct causes){{setter->cause}, 1},
        &(struct wait){{.site = site}, LOG_NO_TIMEOUT, step_flags, .is_guess = !is_sure});
}

/* A loop that has ended would have waited for this setter, had it come a little later. */
static void note_late_wait(const struct flag *flag, const struct setter *setter)
{
    const struct log_step *poll = &facts.steps[flag->poll];
    if (poll->stage != setter->cause.stage && can_hold_up(setter, flag->poll_marks, poll->site)) {
        struct task poller = {.ticket = {.is_fork = true},
                              .stage = (int)poll->stage,
                              .last_step = flag->poll,
                              .held = (int)poll->held};
        note_wait(&poller, setter, flag->poll_marks, (int)poll->site, false);
    }
}

static struct setter *setter_of(struct flag *flag, int stage, bool raises)
{
    struct setter *oldest = flag->setters;
    for (struct setter *setter = oldest; setter < flag->setters + MAX_SETTERS; setter++) {
        if (setter->cause.stage == stage && setter->raises == raises) {
            return setter;
        }
        oldest = setter->when < oldest->when ? setter : oldest;
    }
    *oldest = (struct setter){.cause.stage = stage, .raises = raises, .when = next_serial()};
    return oldest;
}

static enum setter_kind kind_of_set(const struct task *task, const struct touch *touch, bool raises)
{
    /* If a loop was already held up, the first change did not cause that. */
    if (!touch->has_set || touch->is_raised == raises || touch->found_awaited) {
        return SETTER_PLAIN;
    }
    return task->waits != touch->waits      ? SETTER_WAITS
           : task->last_step != touch->step ? SETTER_STEPS
                                            : SETTER_BRIEF;
}

static void note_setter(struct task *task, const struct touch *touch, struct flag *flag,
                        bool raises, enum setter_kind kind)
{
    if (kind != SETTER_PLAIN && setter_of(flag, task->stage, !raises)->kind == SETTER_PLAIN) {
        setter_of(flag, task->stage, !raises)->kind = SETTER_BRIEF;
    }
    struct setter *setter = setter_of(flag, task->stage, raises);
    *setter = (struct setter){{task->stage, task->last_step, true, .serial = task->ticket.serial},
                              kind > setter->kind ? kind : setter->kind,
                              raises,
                              (int)facts.steps[touch->poll].site,
                              task->ticket.parent,
                              next_serial()};
    if (flag->poll != 0 && raises == flag->poll_raised &&
        (raises != flag->is_raised || kind != SETTER_PLAIN)) {
        note_late_wait(flag, setter);
    }
    flag->is_raised = raises;
}

static void note_set(const struct event *event, int64_t field, bool raises, bool is_arithmetic)
{
    struct thread *thread = event->thread;
    bool unlocks =
        thread->spin_lock_count > 0 && spin_lock_set(event, flag_key(event, field), is_arithmetic);
    struct task *task = is_repeated(&thread->flag_sets[event->place]) ? NULL : thread_task(thread);
    if (task == NULL) {
        return;
    }
    uint64_t key = flag_key(event, field);
    struct touch *touch = touch_of(thread, key);
    facts_lock();
    struct flag *flag = flag_at(key, false);
    bool was_closed = flag->is_awaited && flag->is_raised == raises;
    flag->is_vague |= is_arithmetic || (raises && flag->is_raised && event->number != 1);
    note_setter(task, touch, flag, raises,
                unlocks ? SETTER_UNLOCKS : kind_of_set(task, touch, raises));
    if (touch->poll != 0 && !unlocks && task->last_step != touch->step) {
        task_step(task, (struct log_step){.action = ACTION_FREES,
                                          .site = facts.steps[touch->poll].site,
                                          .upto = touch->poll,
                                          .timeout_ns = LOG_NO_TIMEOUT});
    }
    *touch = (struct touch){key,    touch->task, touch->poll,     true,
                            raises, was_closed,  task->last_step, task->waits};
    facts_unlock();
}

static void set(const struct event *event)
{
    note_set(event, event->amount, has_raised_value(event), false);
}

static void add(const struct event *event)
{
    note_set(event, 0, event->number > 0, true);
}

static void subtract(const struct event *event)
{
    note_set(event, 0, false, true);
}

static void swap(const struct event *event)
{
    struct poll_loop *loop = &event->thread->loop;
    if (event->self != NULL && thread_is_in_loop(event->thread, LOOP_SPINS)) {
        spin_attempt(event, flag_key(event, 0));
        return;
    }
    /* The loop is in a caller, under a name that does not say that it takes a lock. */
    if (thread_is_in_loop(event->thread, LOOP_ASKS) && loop->look_count < MAX_LOOKS) {
        loop->looks[loop->look_count++] =
            (struct look){flag_key(event, 0), !has_raised_value(event)};
    }
    note_set(event, 0, has_raised_value(event), false);
}

void flags_hold_up(const struct poll_loop *loop)
{
    for (int i = 0; i < loop->look_count; i++) {
        struct flag *flag = flag_at(loop->looks[i].flag, true);
        flag->is_awaited = true;
        flag->is_raised = loop->looks[i].is_raised;
    }
}

static bool was_set_since(struct look seen, uint64_t when)
{
    const struct flag *flag = flag_at(seen.flag, true);
    for (int i = 0; i < MAX_SETTERS; i++) {
        if (flag->setters[i].when > when) {
            return true;
        }
    }
    return false;
}

/* Returns whether another task was seen to give the flag that value. */
static bool note_waits(struct thread *thread, struct look seen)
{
    const struct poll_loop *loop = &thread->loop;
    const struct flag *flag = flag_at(seen.flag, true);
    uint64_t serial = thread->task->ticket.serial;
    bool is_found = false;
    for (const struct setter *setter = flag->setters; setter < flag->setters + MAX_SETTERS;
         setter++) {
        /* A count that is not 0 may have come down to what the loop wants. */
        bool may_count_down = seen.is_raised && flag->is_vague && setter->when > loop->began;
        if (setter->cause.stage == 0 || setter->cause.serial == serial ||
            (setter->raises != seen.is_raised && !may_count_down)) {
            continue;
        }
        is_found |= setter->raises || setter->cause.serial > serial || setter->when > loop->began;
        if (can_hold_up(setter, loop->marks, loop->site) &&
            (setter->cause.stage != thread->task->stage || setter->kind == SETTER_PLAIN)) {
            note_wait(thread->task, setter, loop->marks, loop->site,
                      !seen.is_raised || !flag->is_vague || setter->parent == serial);
        }
    }
    return is_found;
}

int flags_explain(struct thread *thread)
{
    const struct poll_loop *loop = &thread->loop;
    bool has_changed = false;
    for (int i = 0; i < loop->look_count; i++) {
        has_changed |= loop->has_gone_round && was_set_since(loop->looks[i], loop->began);
    }
    bool is_found = loop->attempt.flag != 0;
    for (int i = 0; i < loop->look_count; i++) {
        if (!has_changed || was_set_since(loop->looks[i], loop->began)) {
            is_found |= note_waits(thread, loop->looks[i]);
        }
    }
    bool reads_unseen = loop->look_count == 0 && (loop->marks & LOOP_READS) != 0;
    bool is_unseen =
        reads_unseen || (loop->has_gone_round && !has_changed && only_waits(loop->marks) &&
                         (loop->marks & (LOOP_SERVES | LOOP_SPINS)) == 0);
    return is_found ? STEP_EXPLAINED : is_unseen ? STEP_UNSEEN : 0;
}

void flags_remember_poll(struct thread *thread)
{
    const struct poll_loop *loop = &thread->loop;
    for (int i = 0; i < loop->look_count; i++) {
        struct flag *flag = flag_at(loop->looks[i].flag, true);
        struct touch *touch = touch_of(thread, loop->looks[i].flag);
        flag->is_awaited = false;
        flag->poll = touch->step = thread->task->last_step;
        flag->poll_marks = loop->marks;
        flag->poll_raised = loop->looks[i].is_raised;
        flag->is_raised = flag->poll_raised != (loop->attempt.flag != 0);
        touch->poll = only_waits(loop->marks) && loop->attempt.flag == 0 ? flag->poll : 0;
    }
}

const struct handler flag_handlers[HOOK_COUNT] = {
    [HOOK_LOOK] = {look, NULL},         [HOOK_SET] = {set, NULL},   [HOOK_ADD] = {add, NULL},
    [HOOK_SUBTRACT] = {subtract, NULL}, [HOOK_SWAP] = {swap, NULL},
};
