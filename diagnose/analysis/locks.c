/* Who waits for whose lock. Every doubt removes a link, so that a cycle of links is a proof if the
 * dump is of one instant. */
#include "analysis.h"

/* Object.wait gives up one monitor, which the dump still lists as locked. */
static bool may_be_given_up(const struct dump *dump, const struct hold *hold)
{
    const struct thread *thread = hold->thread;
    if (!hold->is_monitor) {
        return false;
    }
    if (thread->awaited != NULL && thread->await_kind != AWAIT_PARKED) {
        return thread->awaited == hold->object;
    }
    return thread->frame_count > 0 &&
           g_str_has_prefix(thread_frame(dump, thread, 0)->text, "java.lang.Object.wait");
}

/* An object is a monitor and an ownable lock at once, and the two are independent. */
struct holders {
    GHashTable *monitors;
    GHashTable *others;
    GHashTable *by_number; /* every thread */
};

/* An object that two threads claim maps to NULL. */
static void add_holder(GHashTable *holders, const struct hold *hold)
{
    void *other = NULL;
    bool is_disputed =
        g_hash_table_lookup_extended(holders, hold->object, NULL, &other) && other != hold->thread;
    g_hash_table_insert(holders, (void *)hold->object, is_disputed ? NULL : hold->thread);
}

static struct thread *find_holder(const struct holders *holders, const struct thread *thread)
{
    if (thread->activity != JVM_ON_LOCK || thread->awaited == NULL) {
        return NULL;
    }
    if (thread->owner != 0) {
        struct thread *owner = g_hash_table_lookup(holders->by_number, &thread->owner);
        return owner != thread ? owner : NULL;
    }
    bool wants_monitor = thread->await_kind == AWAIT_MONITOR || thread->await_kind == AWAIT_NOTIFY;
    if (wants_monitor && thread->state != THREAD_BLOCKED) {
        return NULL;
    }
    GHashTable *table = wants_monitor ? holders->monitors : holders->others;
    struct thread *holder = g_hash_table_lookup(table, thread->awaited);
    return holder != thread ? holder : NULL;
}

/* Marks the cycle that the path ends in, unless a timeout will break it. */
static bool mark_cycle(GPtrArray *path, const struct thread *entry)
{
    unsigned first = 0;
    g_ptr_array_find(path, entry, &first);
    for (unsigned i = first; i < path->len; i++) {
        if (((struct thread *)path->pdata[i])->is_timed) {
            return false;
        }
    }
    for (unsigned i = first; i < path->len; i++) {
        ((struct thread *)path->pdata[i])->is_in_cycle = true;
    }
    return true;
}

/* A thread waits for one holder at most, so one walk finds where its chain ends. Threads on the
 * walk point to its start until then, which is how the walk knows that it has met itself. */
static void follow_chain(struct thread *start, GPtrArray *path, GPtrArray *cycles)
{
    g_ptr_array_set_size(path, 0);
    struct thread *end = start;
    for (; end->holder != NULL && end->last_holder == NULL; end = end->holder) {
        end->last_holder = start;
        g_ptr_array_add(path, end);
    }
    if (end->last_holder == start) {
        if (mark_cycle(path, end)) {
            g_ptr_array_add(cycles, end);
        }
    } else if (end->last_holder != NULL) {
        end = end->last_holder;
    }
    for (unsigned i = 0; i < path->len; i++) {
        ((struct thread *)path->pdata[i])->last_holder = end;
    }
}

void locks_link(struct dump *dump)
{
    g_autoptr(GHashTable) monitors = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) others = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) by_number = g_hash_table_new(g_int64_hash, g_int64_equal);
    const struct holders holders = {monitors, others, by_number};
    for (unsigned i = 0; dump->format == FORMAT_MXBEAN && i < dump->threads->len; i++) {
        struct thread *thread = dump->threads->pdata[i];
        g_hash_table_insert(by_number, &thread->number, thread);
    }
    for (unsigned i = 0; i < dump->holds->len; i++) {
        const struct hold *hold = &g_array_index(dump->holds, struct hold, i);
        if (!may_be_given_up(dump, hold)) {
            add_holder(hold->is_monitor ? monitors : others, hold);
        }
    }
    for (unsigned i = 0; i < dump->threads->len; i++) {
        struct thread *thread = dump->threads->pdata[i];
        thread->holder = find_holder(&holders, thread);
    }

    dump->cycles = g_ptr_array_new();
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    for (unsigned i = 0; i < dump->threads->len; i++) {
        struct thread *thread = dump->threads->pdata[i];
        if (thread->holder != NULL && thread->last_holder == NULL) {
            follow_chain(thread, path, dump->cycles);
        }
    }
}

static const struct thread *end_of_chain(const struct thread *thread)
{
    return thread->last_holder != NULL ? thread->last_holder : thread;
}

bool thread_is_stuck(const struct thread *thread)
{
    const struct thread *last = end_of_chain(thread);
    if (last->outlook != OUTLOOK_UNSEEN) {
        return last->outlook != OUTLOOK_MOVES;
    }
    return last->is_in_cycle || activity_awaits_work(last->activity);
}

bool thread_is_on_unseen_lock(const struct thread *thread)
{
    const struct thread *last = end_of_chain(thread);
    return last->activity == JVM_ON_LOCK && last->holder == NULL && last->outlook <= OUTLOOK_MOVES;
}
