/* What a dump cannot show. "Clear" is a claim, and each of these withdraws it. */
#include "analysis.h"

/* Thread.dump_to_file names no ReentrantLock's holder, and has no deadlock report of its own. */
static bool may_hide_cycle(const struct dump *dump)
{
    unsigned waiters = 0;
    for (unsigned i = 0; i < dump->threads->len; i++) {
        waiters += thread_is_on_unseen_lock(dump->threads->pdata[i]);
    }
    return dump->format == FORMAT_TO_FILE && dump->has_states && waiters > 1;
}

/* Without states, threads that are blocked on monitors seem to run, and a cycle takes only two. */
static bool may_hide_blocked(const struct dump *dump)
{
    unsigned runners = 0;
    for (unsigned i = 0; i < dump->threads->len; i++) {
        const struct thread *thread = dump->threads->pdata[i];
        runners += thread->activity == JVM_RUNNING && thread->frame_count > 0 &&
                   thread_frame(dump, thread, 0)->text == thread->site;
    }
    return !dump->has_states && runners > 1;
}

/* The JDK starts these helpers with the first virtual thread. */
static bool shows_virtual_threads_in_use(const struct thread *thread)
{
    return thread->is_carrier || g_str_has_prefix(thread->name, "VirtualThread-un");
}

/* A tool that prints no banner still lists the JVM's first threads. */
static bool is_among_first(const struct thread *thread)
{
    struct span name = span_until(span_of(thread->name), '@');
    return span_is(name, "main") || span_is(name, "Reference Handler");
}

static bool is_cut_short_in_wait(const struct thread *thread)
{
    return thread->has_cut_stack &&
           (activity_awaits_work(thread->activity) ||
            (thread->activity == JVM_ON_CONDITION && thread->site == NULL));
}

static bool any_thread(const struct dump *dump, bool (*test)(const struct thread *))
{
    for (unsigned i = 0; i < dump->threads->len; i++) {
        if (test(dump->threads->pdata[i])) {
            return true;
        }
    }
    return false;
}

static bool has_start(const struct dump *dump)
{
    if (dump->has_banner || dump->process_id != NULL) {
        return true;
    }
    return (dump->format != FORMAT_JSTACK || dump->is_from_debugger) &&
           any_thread(dump, is_among_first);
}

void doubts_note(struct jvm_diagnosis *diagnosis, const struct dump *dump)
{
    diagnosis->is_cut_off = !dump->is_complete || !has_start(dump);
    diagnosis->has_cut_stacks = any_thread(dump, is_cut_short_in_wait);
    diagnosis->lists_owners = dump->lists_owners;
    diagnosis->lacks_locks = !dump->has_states;
    diagnosis->lacks_holders = may_hide_cycle(dump);
    diagnosis->may_hide_blocked = may_hide_blocked(dump);
    diagnosis->omits_virtual_threads =
        dump->format != FORMAT_TO_FILE && any_thread(dump, shows_virtual_threads_in_use);
}

void doubts_settle(struct jvm_diagnosis *diagnosis)
{
    bool is_in_doubt =
        diagnosis->is_cut_off || diagnosis->skipped_cut_off || diagnosis->skipped_unreadable ||
        diagnosis->has_cut_stacks || diagnosis->lacks_holders || diagnosis->may_hide_blocked ||
        diagnosis->omits_virtual_threads || diagnosis->has_bare_waits || diagnosis->has_loops ||
        diagnosis->is_partial || diagnosis->lacks_monitors || diagnosis->has_blind_polls ||
        diagnosis->has_unsearched_waits || diagnosis->is_at_standstill;
    if (is_in_doubt && diagnosis->verdict == DUMP_CLEAR) {
        diagnosis->verdict = DUMP_UNKNOWN;
    }
}
