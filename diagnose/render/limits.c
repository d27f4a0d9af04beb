/* The words for what limits a diagnosis, each with what to capture next. */
#include "explain.h"

struct limit {
    bool applies;
    const char *text;
};

static void add_those_that_apply(GPtrArray *texts, const struct limit *limits, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (limits[i].applies) {
            g_ptr_array_add(texts, (void *)limits[i].text);
        }
    }
}

/* What this dump or look missed. */
static void add_gaps(GPtrArray *texts, const struct jvm_diagnosis *diagnosis)
{
    const struct limit limits[] = {
        {diagnosis->has_unproved_cycles && !diagnosis->has_lasting_cycle,
         "Thread.dump_to_file reads threads one at a time, so these waits may never have held "
         "together. Take another dump. For platform threads, 'jcmd PID Thread.print -l' gives a "
         "proof."},
        {diagnosis->has_lasting_cycle,
         "The dump before has the same cycle, so treat it as a deadlock. It is short of a proof "
         "only because Thread.dump_to_file reads threads one at a time."},
        {diagnosis->is_cut_off,
         "The dump is cut off. Threads may be missing, and they could change the verdict. "
         "Give the whole dump, from its first line to its last."},
        {diagnosis->skipped_cut_off,
         "The last dump is cut off, so this is about the last whole one."},
        {diagnosis->skipped_unreadable,
         "A later dump is in a format that cannot be read, so this is about the one before it. "
         "Take a new one with 'jcmd PID Thread.print -l'."},
        {diagnosis->has_cut_stacks,
         "The tool cut the stacks short, which hides what some threads wait for and which pool "
         "they are in. 'jcmd PID Thread.print -l' gives whole stacks."},
        {diagnosis->omits_virtual_threads && !diagnosis->is_live,
         "This JVM uses virtual threads, and this format omits them. "
         "'jcmd PID Thread.dump_to_file -format=json FILE' shows them."},
        {diagnosis->omits_virtual_threads && diagnosis->is_live,
         "This JVM uses virtual threads, which an agent cannot list. Diagnose what "
         "'jcmd PID Thread.dump_to_file -format=json FILE' writes too."},
        {diagnosis->is_partial, "The queues hold more than the agent reads in one look, or it ran "
                                "out of memory, so some waits could not be followed."},
        {diagnosis->has_blind_polls && diagnosis->verdict == DUMP_UNKNOWN,
         "Threads have polled for a second, for something that could not be traced. It may be "
         "slow, or may never come. Look again later: if the same tasks still poll, see what should "
         "end their loops."},
        {diagnosis->is_at_standstill && diagnosis->verdict == DUMP_UNKNOWN,
         "Threads wait or poll, and no thread is at work, in I/O or on a timer. Unless this "
         "program is meant to rest until a signal comes, it has hung."},
        {diagnosis->has_unsearched_waits,
         "A pool's threads wait for a promise or a latch that no task or stack in sight refers to, "
         "and the heap is too large to search for who else could end the wait. Look again later: a "
         "slow reply will have come."},
        {diagnosis->lacks_monitors,
         "Threads stay blocked on monitors, whose holders only a thread dump names, and this JVM "
         "gives none on request. 'kill -3 PID' makes it print one."},
    };
    add_those_that_apply(texts, limits, G_N_ELEMENTS(limits));
}

/* What even a whole dump in this format leaves open. */
static void add_ambiguities(GPtrArray *texts, const struct jvm_diagnosis *diagnosis)
{
    const struct limit limits[] = {
        {diagnosis->verdict == DUMP_SUSPECTED && !diagnosis->is_live,
         "While the JVM still runs, 'lifeguard diagnose --pid PID' can follow these waits to their "
         "tasks."},
        {diagnosis->has_bare_waits && diagnosis->verdict == DUMP_UNKNOWN,
         "Every worker of a pool is in a bare Object.wait, Condition.await or park. They may be "
         "idle consumers, or wait for tasks in their own queue. 'lifeguard diagnose --pid PID' "
         "sees the queue."},
        {diagnosis->has_loops && diagnosis->verdict == DUMP_UNKNOWN,
         "No worker of a pool is free, and some sleep or spin at the same line in both dumps. They "
         "may be at work, or poll for tasks in their own queue. 'lifeguard diagnose --pid PID' "
         "sees what they poll."},
        {diagnosis->may_hide_blocked,
         "Several threads seem to run, as threads that are blocked on monitors would."},
        {diagnosis->lacks_locks,
         "This format shows no locks: a thread blocked on a monitor seems to be running, and a "
         "cycle would go unseen. 'jcmd PID Thread.print -l' shows them."},
        {diagnosis->lacks_holders,
         "Threads wait for locks whose holders this format omits, so a cycle could go unseen. "
         "'jcmd PID Thread.print -l' shows them."},
        {diagnosis->has_unproved_report,
         "The JVM reports a deadlock here that the stacks do not prove. It also counts a timed "
         "tryLock, which ends by itself. Read its report, and take another dump."},
    };
    add_those_that_apply(texts, limits, G_N_ELEMENTS(limits));
}

GPtrArray *explain_limits(const struct jvm_diagnosis *diagnosis)
{
    GPtrArray *texts = g_ptr_array_new();
    add_gaps(texts, diagnosis);
    add_ambiguities(texts, diagnosis);
    return texts;
}
