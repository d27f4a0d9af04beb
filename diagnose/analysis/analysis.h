/* The steps from a dump to its diagnosis, in the order in which they run. */
#pragma once

#include "dump.h"

/* activity.c: works out what each thread does, and in what kind of pool. */
void activity_classify(struct dump *dump);

/* How many frames lie above the thread's `site`: all of them if it has none. */
unsigned thread_site_depth(const struct dump *dump, const struct thread *thread);

/* Whether only some other task can end the wait. */
bool activity_awaits_work(enum jvm_activity activity);

/* locks.c: finds who holds each awaited lock, and the dump's cycles. */
void locks_link(struct dump *dump);

/* Whether the thread waits for other work, or for a lock whose holder does or is deadlocked. */
bool thread_is_stuck(const struct thread *thread);

/* Whether it waits for a lock whose holder the dump does not name. */
bool thread_is_on_unseen_lock(const struct thread *thread);

/* initializers.c: whether the thread waits for a class, in a JVM that does not say which. */
bool thread_awaits_unnamed_class(const struct dump *dump, const struct thread *thread);

/* Sets the outlook of such threads, from what the others are known to wait for. */
void initializers_judge(struct dump *dump);

struct group {
    char *name;
    enum jvm_pool_kind kind;
    bool is_guessed;
    GPtrArray *workers; /* never empty */
};

/* pools.c: sorts the workers into pools. Returns struct group. Where every carrier is pinned,
 * the carriers' group holds the pinned virtual threads, since their stacks tell the story.
 * Threads in no pool form one group of the kind JVM_NO_POOL. */
GPtrArray *dump_pools_group(const struct dump *dump);

enum awaited_by_name {
    AWAITS_ANYTHING,
    AWAITS_INPUT,
    AWAITS_RESULT
};

/* bare_waits.c: for a thread that is JVM_ON_CONDITION. */
enum awaited_by_name bare_wait_read(const struct dump *dump, const struct thread *thread);

/* Whether it is an executor whose queue we cannot see. One with a single thread is left out, since
 * it so often runs one task for ever. */
bool group_may_hide_starvation(const struct dump *dump, const struct group *group);

/* Whether the pool is starved if its bare waits are for other work, and nothing says if they are.
 */
bool bare_waits_may_starve(const struct dump *dump, const struct group *group);

/* trends.c: what became of each pool since the earlier dump. */
struct trends *trends_create(const struct dump *earlier, const struct dump *latest);
void trends_destroy(struct trends *trends);

/* `trends` is NULL where there is no earlier dump. */
enum jvm_trend trends_of(const struct trends *trends, const struct group *group);

enum jvm_trend trends_of_thread(const struct trends *trends, const struct thread *thread);

/* Whether the application's part of the thread's stack is the same in both dumps. */
bool trends_stayed_in_place(const struct trends *trends, const struct thread *thread);

/* Whether it also used CPU time in between, or may have. One long sleep uses none. */
bool trends_ran_in_place(const struct trends *trends, const struct thread *thread);

/* For a pool of a Thread.dump_to_file, and the trends of jstack's dumps of the same process:
 * whether those show that these very workers all waited and yet moved. */
bool trends_vouch_for(const struct trends *trends, const struct group *group);

/* loops.c: whether the pool is starved if the workers that run in place are polling. */
bool loops_may_starve(const struct dump *dump, const struct group *group,
                      const struct trends *trends);

/* suspects.c: looks again at a pool that is not starved as a whole, and may raise its state. */
void suspects_judge(struct jvm_pool *pool, const struct dump *dump, const struct group *group,
                    const struct trends *trends);

/* looked.c: for a dump of FORMAT_LIVE. */
void looked_judge(struct jvm_pool *pool, const struct group *group);

/* doubts.c: notes what the dump cannot show. */
void doubts_note(struct jvm_diagnosis *diagnosis, const struct dump *dump);

/* Turns DUMP_CLEAR into DUMP_UNKNOWN if any such doubt remains. */
void doubts_settle(struct jvm_diagnosis *diagnosis);

/* The last two dumps of a JVM. `earlier` may be NULL. */
struct dump_pair {
    struct dump *latest;
    struct dump *earlier;
};

/* diagnosis.c: runs the steps that need only this dump, unless they have been run. */
void dump_analyse(struct dump *dump);

/* Runs all the steps above. `witness` is NULL, or two dumps that jstack took of the same
 * process at about the same time. */
struct jvm_diagnosis *dump_diagnosis_create(const struct dump_pair *dumps,
                                            const struct dump_pair *witness);
void dump_diagnosis_free(void *data);
