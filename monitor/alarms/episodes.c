/* Turns symptoms into alarms. */
#include "episodes.h"

#include "base/duration.h"
#include "base/terminal.h"
#include "sampling/pool_states.h"
#include "symptoms.h"

#include <pthread.h>

struct episode {
    char *symptom; /* the latest; NULL between episodes */
    int64_t began_ns;
    int64_t seen_ns;
};

struct pool_record {
    char *name;
    uint64_t deadlocks;
    uint64_t rejected;
    uint64_t completed;
    int64_t progress_ns; /* when `completed` last changed */
    int64_t progress_cpu_ns;
    struct episode episodes[ALARM_KINDS];
};

struct episodes {
    lg_alarm_limits limits;
    pthread_mutex_t lock;
    GHashTable *pools; /* lock */
};

const char *lg_alarm_name(lg_alarm_kind kind)
{
    static const char *const names[ALARM_KINDS] = {
        [LG_ALARM_DEADLOCK] = "deadlock",       [LG_ALARM_QUEUE_FULL] = "queue_full",
        [LG_ALARM_REJECTIONS] = "rejections",   [LG_ALARM_LONG_QUEUE] = "long_queue",
        [LG_ALARM_LONG_TASK] = "long_task",     [LG_ALARM_LONG_WAIT] = "long_wait",
        [LG_ALARM_NO_PROGRESS] = "no_progress",
    };
    return (size_t)kind < ALARM_KINDS ? names[kind] : "unknown";
}

static void pool_record_free(void *pointer)
{
    struct pool_record *record = pointer;
    for (size_t kind = 0; kind < ALARM_KINDS; kind++) {
        g_free(record->episodes[kind].symptom);
    }
    g_free(record->name);
    g_free(record);
}

Episodes *episodes_create(const lg_alarm_limits *limits)
{
    Episodes *episodes = g_new(Episodes, 1);
    *episodes =
        (Episodes){*limits, PTHREAD_MUTEX_INITIALIZER, pool_states_create(pool_record_free)};
    return episodes;
}

void episodes_destroy(Episodes *episodes)
{
    g_hash_table_unref(episodes->pools);
    pthread_mutex_destroy(&episodes->lock);
    g_free(episodes);
}

static void alarm_clear(void *pointer)
{
    lg_alarm *alarm = pointer;
    g_free((char *)alarm->pool);
    g_free((char *)alarm->text);
}

static GArray *alarms_create(void)
{
    GArray *alarms = g_array_new(FALSE, FALSE, sizeof(lg_alarm));
    g_array_set_clear_func(alarms, alarm_clear);
    return alarms;
}

static void add_alarm(GArray *alarms, lg_alarm_kind kind, bool raised, const char *pool,
                      const char *predicate)
{
    g_autofree char *text = g_strdup_printf("pool '%s' %s", pool, predicate);
    lg_alarm alarm = {kind, raised, g_strdup(pool), terminal_line(text)};
    g_array_append_val(alarms, alarm);
}

static void end_episodes_of_lost_pool(void *pointer, void *changes)
{
    const struct pool_record *record = pointer;
    for (lg_alarm_kind kind = 0; kind < ALARM_KINDS; kind++) {
        if (record->episodes[kind].symptom != NULL) {
            add_alarm(changes, kind, false, record->name, "is gone");
        }
    }
}

/* Brings the record up to date, and returns what it knew. */
static struct pool_past remember(struct pool_record *record, const struct pool_sample *pool,
                                 int64_t now_ns)
{
    if (record->name == NULL || record->completed != pool->stats->completed) {
        record->completed = pool->stats->completed;
        record->progress_ns = now_ns;
        record->progress_cpu_ns = pool->times.cpu_ns;
    }
    struct pool_past past = {
        .deadlocks = record->deadlocks,
        .rejected = record->rejected,
        .quiet_ns = now_ns - record->progress_ns,
        .quiet_cpu_ns = pool->times.cpu_ns - record->progress_cpu_ns,
    };
    record->deadlocks = pool->stats->deadlocks;
    record->rejected = pool->stats->rejected;
    if (record->name == NULL) {
        record->name = g_strdup(pool->name);
    }
    return past;
}

static void update_pool_locked(Episodes *episodes, const struct pool_sample *pool, int64_t now_ns,
                               GArray *changes)
{
    struct pool_record *record = pool_states_get(episodes->pools, pool, sizeof *record, NULL);
    struct pool_past past = remember(record, pool, now_ns);
    for (lg_alarm_kind kind = 0; kind < ALARM_KINDS; kind++) {
        struct episode *episode = &record->episodes[kind];
        char *symptom = symptom_text(kind, pool, &past, &episodes->limits);
        if (symptom != NULL) {
            if (episode->symptom == NULL) {
                episode->began_ns = now_ns;
                add_alarm(changes, kind, true, record->name, symptom);
            }
            g_free(episode->symptom);
            episode->symptom = symptom;
            episode->seen_ns = now_ns;
        } else if (episode->symptom != NULL &&
                   now_ns - episode->seen_ns >= episodes->limits.calm_ns) {
            g_autofree char *text =
                g_strdup_printf("has recovered, %s after the alarm",
                                duration_format(now_ns - episode->began_ns).text);
            add_alarm(changes, kind, false, record->name, text);
            g_clear_pointer(&episode->symptom, g_free);
        }
    }
}

GArray *episodes_update(Episodes *episodes, const Sample *sample)
{
    GArray *changes = alarms_create();
    pthread_mutex_lock(&episodes->lock);
    pool_states_prune(episodes->pools, sample, end_episodes_of_lost_pool, changes);
    for (size_t i = 0; i < sample->pool_count; i++) {
        update_pool_locked(episodes, &sample->pools[i], sample->time_ns, changes);
    }
    pthread_mutex_unlock(&episodes->lock);
    return changes;
}

GArray *episodes_raised(Episodes *episodes, const Sample *sample)
{
    GArray *raised = alarms_create();
    pthread_mutex_lock(&episodes->lock);
    for (size_t i = 0; i < sample->pool_count; i++) {
        const struct pool_sample *pool = &sample->pools[i];
        const struct pool_record *record =
            pool_states_get(episodes->pools, pool, sizeof *record, NULL);
        for (lg_alarm_kind kind = 0; kind < ALARM_KINDS; kind++) {
            if (record->episodes[kind].symptom != NULL) {
                add_alarm(raised, kind, true, pool->name, record->episodes[kind].symptom);
            }
        }
    }
    pthread_mutex_unlock(&episodes->lock);
    return raised;
}
