/* The conditions on a verdict, in words: what a `safe` leans on, and which freedoms of other
 * runtimes a freeze needs. */
#include "check/render.h"

#include "base/words.h"

#include <inttypes.h>

static char *reliance_text(enum reliance_kind kind, const struct reliance *reliance)
{
    const char *claim = reliance->at_stated_load ? "It is safe" : "Past the stated load it is safe";
    const char *pool = reliance->pool[0] != '\0' ? reliance->pool : "each pool";
    switch (kind) {
    case RELIES_ON_TURNING_AWAY:
        return g_strdup_printf("%s only because %s turns tasks away when it is full, so requests "
                               "fail. If every task were accepted, %" PRId64
                               " request%s could freeze it.",
                               claim, pool, reliance->requests, plural(reliance->requests));
    case RELIES_ON_CORE_SIZE:
        break;
    }
    return g_strdup_printf("%s only while %s stays at its core size behind an unlimited queue. If "
                           "it grew first, as Tomcat's and Jetty's pools do, %" PRId64
                           " request%s could freeze it. For such a pool, set 'threads' to the "
                           "maximum.",
                           claim, pool, reliance->requests, plural(reliance->requests));
}

GStrv reliance_texts(const struct reliance reliances[RELIANCE_KINDS])
{
    g_autoptr(GStrvBuilder) texts = g_strv_builder_new();
    for (enum reliance_kind kind = 0; kind < RELIANCE_KINDS; kind++) {
        if (reliances[kind].holds) {
            g_autofree char *text = reliance_text(kind, &reliances[kind]);
            g_strv_builder_add(texts, text);
        }
    }
    return g_strv_builder_end(texts);
}

json_t *reliances_json(const struct reliance reliances[RELIANCE_KINDS])
{
    static const char *const kinds[] = {
        [RELIES_ON_TURNING_AWAY] = "turning-away", [RELIES_ON_CORE_SIZE] = "core-size"};
    json_t *array = json_array();
    for (enum reliance_kind kind = 0; kind < RELIANCE_KINDS; kind++) {
        const struct reliance *reliance = &reliances[kind];
        if (reliance->holds) {
            g_autofree char *text = reliance_text(kind, reliance);
            json_array_append_new(array,
                                  json_pack("{ss ss? sb sI ss}", "kind", kinds[kind], "pool",
                                            reliance->pool[0] != '\0' ? reliance->pool : NULL,
                                            "at_stated_load", reliance->at_stated_load, "requests",
                                            (json_int_t)reliance->requests, "text", text));
        }
    }
    return array;
}

const char *freedom_name(enum freedom freedom)
{
    switch (freedom) {
    case FREEDOM_LATE_WAKE:
        return "late-wake";
    case FREEDOM_ANY_ORDER:
        return "any-order";
    case FREEDOM_STEALING:
        return "stealing";
    case FREEDOM_YIELDING:
        return "yielding";
    case FREEDOM_EARLY_FAILURE:
        return "early-failure";
    case FREEDOM_OVERLOOKING:
        return "overlooking";
    case FREEDOM_SPARE_THREAD:
        return "spare-thread";
    case FREEDOM_FEWER:
        break;
    }
    return "fewer";
}

char *freedom_text(const Scenario *scenario, const struct freedom_use *use)
{
    const char *pool = use->pool != SCENARIO_NONE ? scenario->pools[use->pool].lineage.key : "";
    switch (use->freedom) {
    case FREEDOM_LATE_WAKE:
        return g_strdup_printf(
            "Late wake: a task may stay in the queue of %s%s while a thread is idle, as in the "
            "JDK. If an idle thread takes a task at once, as in lifeguard's pool, say "
            "'instant_wake: true'.",
            pool,
            scenario->pools[use->pool].spec.queue != LG_UNLIMITED ? ", or find it full," : "");
    case FREEDOM_ANY_ORDER:
        return g_strdup_printf("Any order: %s may start its queued tasks in any order, as "
                               "work-stealing pools and virtual threads do. No key rules that out.",
                               pool);
    case FREEDOM_STEALING:
        return g_strdup_printf(
            "Stealing: a thread of %s that waits in 'join' may run another task, as in "
            "ForkJoinPool, Rayon and oneTBB. If it runs only the tasks that it waits for, as in "
            "lifeguard's pool, say 'on_wait: help-own'.",
            pool);
    case FREEDOM_YIELDING:
        return g_strdup_printf(
            "Yielding: %s may give up its carrier between any two steps, at I/O or a lock that the "
            "scenario leaves out. A stage with a 'pinned' step yields only where it says, and in a "
            "submit that is not pinned.",
            use->stage->lineage.key);
    case FREEDOM_EARLY_FAILURE:
        return g_strdup_printf(
            "Early failure: %s may stop waiting at the first %s that fails, and leave the others "
            "running, as a loop of 'get' calls does. If it waits for them all, as 'invokeAll' "
            "does, say 'all: true'.",
            use->stage->lineage.key, scenario->stages[use->step->stage].lineage.key);
    case FREEDOM_OVERLOOKING:
        return g_strdup_printf(
            "Overlooking: a thread of %s that waits in 'join' may sleep beside a task that it did "
            "not fork itself. ForkJoinPool adds no thread for that task while another of its "
            "threads is blocked on something else. If a waiter always runs it, as in lifeguard's "
            "pool, say 'on_wait: help-own'.",
            pool);
    case FREEDOM_SPARE_THREAD:
        return g_strdup_printf(
            "Spare thread: when every thread of %s waits in 'join', ForkJoinPool adds one, and "
            "then runs more tasks at once than its size. If the pool never adds one, as in "
            "lifeguard's, say 'on_wait: help-own'.",
            pool);
    case FREEDOM_FEWER:
        break;
    }
    return g_strdup_printf("Fewer repetitions: %s may submit %s fewer than %d times, as a loop "
                           "over a shorter list does. If the number is fixed, write each submit "
                           "as a step of its own.",
                           use->stage->lineage.key, scenario->stages[use->step->stage].lineage.key,
                           use->step->count);
}

char *freedom_setting(const Scenario *scenario, const struct freedom_use *use)
{
    switch (use->freedom) {
    case FREEDOM_LATE_WAKE:
        return g_strdup_printf("pools.%s.instant_wake=true",
                               scenario->pools[use->pool].lineage.key);
    case FREEDOM_STEALING:
    case FREEDOM_OVERLOOKING:
    case FREEDOM_SPARE_THREAD:
        return g_strdup_printf("pools.%s.on_wait=help-own", scenario->pools[use->pool].lineage.key);
    case FREEDOM_EARLY_FAILURE:
        return g_strdup_printf("stages.%s.steps.%td.all=true", use->stage->lineage.key,
                               use->step - use->stage->steps);
    case FREEDOM_ANY_ORDER:
    case FREEDOM_YIELDING:
    case FREEDOM_FEWER:
        break;
    }
    return NULL;
}
