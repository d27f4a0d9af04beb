/* Saves reading the stack where a program has long done the same thing at the same point.
 *
 * Reading it is half of what a submit or a wait costs. The point is a stage, its last step and what
 * it holds. Only the place is ever assumed, so who waits for whom is recorded as always. */
#include "jvm/jvm.h"

#define HABITS 1024
/* After this many reads that agree, one time in CHECK_EVERY is read. */
#define READS_TO_TRUST 128
#define CHECK_EVERY 16

struct habit {
    uint64_t key;
    uint64_t uses;
    bool varies;
    struct place place;
};

static struct habit habits[HABITS]; /* under the facts' lock */

static bool is_same(const struct place *a, const struct place *b)
{
    return a->site == b->site && a->path == b->path && a->entry == b->entry;
}

struct place usual_place(JNIEnv *env, struct thread *thread, uint64_t act)
{
    const struct task *task = thread->task;
    /* Until its first step, a server's thread may be in any handler. */
    if (act == 0 || thread->may_be_initializing ||
        (task_has_entries(task) && task->last_step == 0)) {
        return thread_place(env, thread);
    }
    uint64_t key =
        HASH_OF(task->stage, task->last_step, task->held, task->ticket.is_fork, (int64_t)act);
    struct habit *habit = &habits[(key >> 32) % HABITS];
    facts_lock();
    bool is_trusted = habit->key == key && !habit->varies && ++habit->uses > READS_TO_TRUST &&
                      habit->uses % CHECK_EVERY != 0;
    struct place place = habit->place;
    facts_unlock();
    if (is_trusted) {
        thread_forget_repeats(thread);
        return place;
    }
    place = thread_place(env, thread);
    facts_lock();
    if (habit->key != key) {
        *habit = (struct habit){.key = key, .place = place};
    }
    habit->varies |= !is_same(&habit->place, &place);
    facts_unlock();
    return place;
}
