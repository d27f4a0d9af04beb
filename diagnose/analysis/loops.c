/* A task that polls, as in `while (!future.isDone()) Thread.sleep(10)`, holds its thread as a wait
 * does. To a dump it looks like work, so a pool full of such tasks is not clear. */
#include "analysis.h"

/* What a spin may call. Any other library frame above the application's is work. */
static bool is_part_of_spin(const char *frame)
{
    return g_str_has_prefix(frame, "java.util.concurrent.") ||
           g_str_has_prefix(frame, "java.lang.Thread.") ||
           g_str_has_prefix(frame, "java.lang.System.nanoTime(");
}

static bool pauses_or_spins(const struct dump *dump, const struct thread *thread)
{
    if (thread->site == NULL) {
        return false;
    }
    if (thread->activity == JVM_RUNNING) {
        unsigned depth = thread_site_depth(dump, thread);
        return depth == 0 || is_part_of_spin(thread_frame(dump, thread, depth - 1)->text);
    }
    return thread->activity == JVM_SLEEPING ||
           (thread->activity == JVM_ON_CONDITION && thread->is_timed &&
            bare_wait_read(dump, thread) != AWAITS_INPUT);
}

static bool may_poll(const struct dump *dump, const struct thread *thread,
                     const struct trends *trends)
{
    return pauses_or_spins(dump, thread) && trends_ran_in_place(trends, thread);
}

/* "app.Feed.lambda$handle$" for the frame "app.Feed.handle(Feed.java:17)", or NULL. */
static char *lambda_prefix(const char *frame)
{
    const char *end = strchrnul(frame, '(');
    const char *dot = g_strrstr_len(frame, end - frame, ".");
    return dot != NULL ? g_strdup_printf("%.*s.lambda$%.*s$", (int)(dot - frame), frame,
                                         (int)(end - dot - 1), dot + 1)
                       : NULL;
}

/* The methods that have been getting their results, as the prefixes of their lambdas. A wait with
 * a time limit may only have given up. */
static GHashTable *find_served_methods(const struct dump *dump, const struct trends *trends)
{
    GHashTable *prefixes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < dump->threads->len; i++) {
        const struct thread *thread = dump->threads->pdata[i];
        bool is_served = thread->activity == JVM_ON_FUTURE && !thread->is_timed &&
                         thread->site != NULL &&
                         trends_of_thread(trends, thread) == JVM_TREND_MOVED;
        char *prefix = is_served ? lambda_prefix(thread->site) : NULL;
        if (prefix != NULL) {
            g_hash_table_add(prefixes, prefix);
        }
    }
    return prefixes;
}

static bool runs_lambda_of(const struct dump *dump, const struct thread *thread,
                           GHashTable *prefixes)
{
    for (unsigned depth = 0; depth < thread->frame_count; depth++) {
        const char *frame = thread_frame(dump, thread, depth)->text;
        const char *mark = g_strrstr_len(frame, (gssize)strcspn(frame, "("), "$");
        g_autofree char *prefix =
            mark != NULL ? g_strndup(frame, (size_t)(mark + 1 - frame)) : NULL;
        if (prefix != NULL && g_hash_table_contains(prefixes, prefix)) {
            return true;
        }
    }
    return false;
}

/* Tasks do end if the method that made them has been getting their results. */
static bool delivers_results(const struct dump *dump, const struct group *group,
                             const struct trends *trends)
{
    g_autoptr(GHashTable) served = find_served_methods(dump, trends);
    for (unsigned i = 0; i < group->workers->len; i++) {
        const struct thread *worker = group->workers->pdata[i];
        if (pauses_or_spins(dump, worker) && runs_lambda_of(dump, worker, served)) {
            return true;
        }
    }
    return false;
}

bool loops_may_starve(const struct dump *dump, const struct group *group,
                      const struct trends *trends)
{
    if (trends == NULL || !group_may_hide_starvation(dump, group)) {
        return false;
    }
    bool has_poll = false;
    for (unsigned i = 0; i < group->workers->len; i++) {
        const struct thread *worker = group->workers->pdata[i];
        const struct thread *holder = worker->last_holder;
        bool is_behind_poll = holder != NULL && may_poll(dump, holder, trends) &&
                              trends_stayed_in_place(trends, worker);
        if (is_behind_poll || may_poll(dump, worker, trends)) {
            has_poll = true;
        } else if (!thread_is_stuck(worker) ||
                   trends_of_thread(trends, worker) == JVM_TREND_MOVED) {
            return false;
        }
    }
    return has_poll && !delivers_results(dump, group, trends);
}
