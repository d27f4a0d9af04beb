/* Locks that the application builds from an atomic. One is held from the end of the loop that swaps
 * the atomic, until the same task puts back the value that the loop expected.
 *
 * A loop of that shape may also take a token that nobody gives back. So the lock is unproved, and
 * stays out of the scenario, until it has been freed once. */
#include "jvm/jvm.h"

#include <string.h>

static int32_t value_of(jobject reference, int64_t number)
{
    return reference != NULL ? (int32_t)object_key(reference) : (int32_t)number;
}

void spin_attempt(const struct event *event, uint64_t flag)
{
    struct thread *thread = event->thread;
    struct spin_lock *attempt = &thread->loop.attempt;
    if (attempt->flag != flag) {
        *attempt = (struct spin_lock){.flag = flag,
                                      .object = object_key(event->self),
                                      .free_value = value_of(event->second, event->amount),
                                      .taken_value = value_of(event->first, event->number),
                                      .task = thread->task->ticket.serial};
        attempt->taken = lock_find(event, event->self, RESOURCE_UNPROVED, &attempt->place);
        facts_lock();
        task_resume(thread->task);
        task_block(thread->task, attempt->taken.lock.resource, NULL,
                   &(struct wait){attempt->place, .timeout_ns = LOG_NO_TIMEOUT});
        facts_unlock();
    }
    /* getAndSet expects nothing, and takes whatever it does not write. */
    thread->loop.looks[0] =
        (struct look){flag, attempt->free_value != 0 || attempt->taken_value == 0};
    thread->loop.look_count = 1;
}

static void let_go(struct thread *thread, int index)
{
    struct spin_lock *lock = &thread->spin_locks[index];
    lock_give_up(thread, lock->taken.lock.serial);
    memmove(lock, lock + 1, (size_t)(--thread->spin_lock_count - index) * sizeof *lock);
}

void spin_succeeded(struct thread *thread)
{
    const struct spin_lock *attempt = &thread->loop.attempt;
    if (attempt->taken.lock.resource == 0) {
        return;
    }
    /* If it is held already, someone else has freed it. Nor is the oldest of many a lock. */
    for (int i = thread->spin_lock_count - 1; i >= 0; i--) {
        if (thread->spin_locks[i].flag == attempt->flag ||
            (i == 0 && thread->spin_lock_count == MAX_SPIN_LOCKS)) {
            let_go(thread, i);
        }
    }
    thread->spin_locks[thread->spin_lock_count++] = *attempt;
    lock_take(thread, attempt->taken, &attempt->place, 0);
}

static bool frees(const struct spin_lock *lock, const struct event *event, bool is_arithmetic)
{
    int32_t value = value_of(event->first, event->number);
    return is_arithmetic || (lock->free_value == lock->taken_value ? value != lock->taken_value
                                                                   : value == lock->free_value);
}

bool spin_lock_set(const struct event *event, uint64_t flag, bool is_arithmetic)
{
    struct thread *thread = event->thread;
    uint64_t object = event->self != NULL ? object_key(event->self) : 0;
    for (int i = thread->spin_lock_count - 1; i >= 0; i--) {
        const struct spin_lock *lock = &thread->spin_locks[i];
        /* A plain write to a field is another flag, but may free what an updater took. */
        if (lock->object == object && frees(lock, event, is_arithmetic)) {
            facts_lock();
            resource_prove(lock->taken.lock.resource);
            facts_unlock();
            let_go(thread, i);
            return true;
        }
        if (lock->flag == flag) {
            return true;
        }
    }
    return false;
}

void spin_locks_forget(struct thread *thread)
{
    for (int i = thread->spin_lock_count - 1; i >= 0 && !thread->task->ticket.is_fork; i--) {
        if (thread->spin_locks[i].task == thread->task->ticket.serial) {
            let_go(thread, i);
        }
    }
}
