/* Writes a proved freeze as a scenario. Like threads become one stage, and threads that only wait
 * behind the freeze are left out. */
#include "plain_name.h"
#include "reading.h"

#include <string.h>

#define MAX_NAME_BYTES 40

struct stage {
    char *name;
    const struct seen_thread *example;
    const struct executor *pool;
    GPtrArray *locks; /* the names of those that it holds */
    unsigned threads;
    struct stage *child;                 /* that it waits for, on a thread */
    const struct seen_thread *for_queue; /* one of its threads that waits for a pool instead */
    bool is_awaited;
    bool is_once;
    const struct stage *reached_from;
};

struct writer {
    const Reading *reading;
    GHashTable *lock_names;
    GHashTable *names;    /* all that are taken */
    GHashTable *name_of;  /* pool or lock name -> its name in the file */
    GHashTable *stage_of; /* thread -> stage */
    GHashTable *held;     /* thread -> GPtrArray of lock names */
    GPtrArray *stages;
    GString *pools;
    GString *permits;
};

static char *new_name(struct writer *writer, const char *words)
{
    g_autofree char *plain = plain_name(words, MAX_NAME_BYTES);
    char *name = g_strdup(plain);
    for (unsigned copy = 2; g_hash_table_contains(writer->names, name); copy++) {
        g_free(name);
        name = g_strdup_printf("%s-%u", plain, copy);
    }
    g_hash_table_add(writer->names, name);
    return name;
}

static void write_size(GString *out, const char *key, int64_t size)
{
    if (size == LG_UNLIMITED) {
        g_string_append_printf(out, ", %s: unlimited", key);
    } else {
        g_string_append_printf(out, ", %s: %" G_GINT64_FORMAT, key, MIN(size, 1000000000));
    }
}

/* A pool that is frozen above its core size is written with the threads that it has. */
static const char *pool_name(struct writer *writer, const struct executor *pool, bool blocks)
{
    char *name = g_hash_table_lookup(writer->name_of, pool);
    if (name != NULL) {
        return name;
    }
    name = new_name(writer, pool->name);
    g_hash_table_insert(writer->name_of, (void *)pool, name);
    g_string_append_printf(writer->pools, "  '%s': {threads: %d", name, pool->threads);
    if (pool->could_grow) {
        write_size(writer->pools, "max_threads", pool->sizes.max_threads);
    }
    if (pool->sizes.queue >= 0 && pool->sizes.queue != LG_UNLIMITED) {
        write_size(writer->pools, "queue", pool->sizes.queue);
        const char *policy = blocks ? "block" : pool->sizes.when_full;
        g_string_append_printf(writer->pools, ", when_full: %s", policy != NULL ? policy : "abort");
    }
    g_string_append(writer->pools, "}\n");
    return name;
}

static const char *lock_name(struct writer *writer, const struct wait *wait)
{
    char *name = g_hash_table_lookup(writer->name_of, wait->lock_id);
    if (name == NULL) {
        name = new_name(writer, g_hash_table_lookup(writer->lock_names, wait->lock_id));
        g_hash_table_insert(writer->name_of, (void *)wait->lock_id, name);
        g_string_append_printf(writer->permits, "  '%s': lock\n", name);
    }
    return name;
}

static void note_holds(struct writer *writer, const GPtrArray *core)
{
    for (unsigned i = 0; i < core->len; i++) {
        const struct wait *wait = &((struct seen_thread *)core->pdata[i])->wait;
        if (wait->on_pool != NULL && wait->task == NULL) {
            pool_name(writer, wait->on_pool, true);
        }
        if (!wait->is_for_lock) {
            continue;
        }
        GPtrArray *locks = g_hash_table_lookup(writer->held, wait->on_thread);
        if (locks == NULL) {
            locks = g_ptr_array_new();
            g_hash_table_insert(writer->held, (void *)wait->on_thread, locks);
        }
        if (!g_ptr_array_find(locks, lock_name(writer, wait), NULL)) {
            g_ptr_array_add(locks, (void *)lock_name(writer, wait));
        }
    }
}

static bool is_like(const struct stage *stage, const struct seen_thread *seen,
                    const GPtrArray *locks)
{
    const struct seen_thread *example = stage->example;
    return stage->pool == seen->raw->executor && stage->locks == locks &&
           example->thread->site == seen->thread->site &&
           example->wait.lock_id == seen->wait.lock_id;
}

static void add_to_stage(struct writer *writer, const struct seen_thread *seen)
{
    GPtrArray *locks = g_hash_table_lookup(writer->held, seen->raw);
    struct stage *stage = NULL;
    for (unsigned i = 0; stage == NULL && i < writer->stages->len; i++) {
        stage = is_like(writer->stages->pdata[i], seen, locks) ? writer->stages->pdata[i] : NULL;
    }
    if (stage == NULL) {
        stage = g_new(struct stage, 1);
        const lg_task_info task = label_thread(writer->reading->dump, seen->thread);
        *stage = (struct stage){.name = new_name(writer, task.label),
                                .example = seen,
                                .pool = seen->raw->executor,
                                .locks = locks};
        g_ptr_array_add(writer->stages, stage);
    }
    stage->threads++;
    stage->for_queue = seen->wait.on_pool != NULL ? seen : stage->for_queue;
    g_hash_table_insert(writer->stage_of, (void *)seen->raw, stage);
}

/* A scenario's stages may form a circle only if each runs once. Recursion ends in a queue instead.
 */
static void open_circle(struct stage *entry)
{
    g_autoptr(GPtrArray) circle = g_ptr_array_new();
    for (struct stage *stage = entry; stage != NULL && (stage != entry || circle->len == 0);
         stage = stage->child) {
        if (stage->for_queue != NULL) {
            stage->child = NULL;
            return;
        }
        g_ptr_array_add(circle, stage);
    }
    for (unsigned i = 0; i < circle->len; i++) {
        ((struct stage *)circle->pdata[i])->is_once = true;
    }
}

static void link_stages(struct writer *writer, const GPtrArray *core)
{
    for (unsigned i = 0; i < core->len; i++) {
        const struct seen_thread *seen = core->pdata[i];
        struct stage *stage = g_hash_table_lookup(writer->stage_of, seen->raw);
        if (seen->wait.on_thread != NULL && !seen->wait.is_for_lock) {
            stage->child = g_hash_table_lookup(writer->stage_of, seen->wait.on_thread);
        }
    }
    for (unsigned i = 0; i < writer->stages->len; i++) {
        const struct stage *start = writer->stages->pdata[i];
        struct stage *stage = writer->stages->pdata[i];
        for (; stage->child != NULL && stage->reached_from == NULL; stage = stage->child) {
            stage->reached_from = start;
        }
        if (stage->reached_from == start) {
            open_circle(stage);
        }
    }
    for (unsigned i = 0; i < writer->stages->len; i++) {
        const struct stage *stage = writer->stages->pdata[i];
        if (stage->child != NULL && !stage->child->is_once) {
            stage->child->is_awaited = true;
        }
    }
}

static void write_heading(struct writer *writer, const char *name, const struct executor *pool,
                          GString *out)
{
    g_string_append_printf(out, "  '%s':\n", name);
    if (pool != NULL) {
        g_string_append_printf(out, "    pool: '%s'\n", pool_name(writer, pool, false));
    }
}

static void write_place(const struct stage *stage, GString *out)
{
    lg_task_info place = label_place(stage->example->thread->site);
    if (place.line > 0) {
        g_strcanon(place.file, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.-$", '?');
        g_string_append_printf(out, "      # at %s:%d\n", place.file, place.line);
    }
}

static void write_stage(struct writer *writer, const struct stage *stage, GString *out)
{
    write_heading(writer, stage->name, stage->pool, out);
    g_string_append(out, stage->is_once ? "    once: true\n    steps:\n" : "    steps:\n");
    for (unsigned i = 0; stage->locks != NULL && i < stage->locks->len; i++) {
        g_string_append_printf(out, "      - acquire: '%s'\n", (char *)stage->locks->pdata[i]);
    }
    write_place(stage, out);
    if (stage->example->wait.is_for_lock) {
        g_string_append_printf(out, "      - acquire: '%s'\n",
                               lock_name(writer, &stage->example->wait));
    } else if (stage->child != NULL) {
        g_string_append_printf(out, "      - submit: '%s'\n      - wait: '%s'\n",
                               stage->child->name, stage->child->name);
    } else if (stage->for_queue != NULL) {
        const struct wait *wait = &stage->for_queue->wait;
        const char *leaf = new_name(writer, label_task(wait->task).label);
        if (wait->task != NULL) {
            g_string_append_printf(out, "      - submit: '%s'\n      - wait: '%s'\n", leaf, leaf);
        } else {
            g_string_append_printf(out, "      - {submit: '%s', count: %" G_GINT64_FORMAT "}\n",
                                   leaf, wait->on_pool->sizes.queue + 1);
        }
        write_heading(writer, leaf, wait->on_pool, out);
        g_string_append(out, "    steps: [compute: 1ms]\n");
    }
}

static char *write_file(struct writer *writer)
{
    g_autoptr(GString) stages = g_string_new("stages:\n");
    g_autoptr(GString) load = g_string_new("load:\n");
    for (unsigned i = 0; i < writer->stages->len; i++) {
        const struct stage *stage = writer->stages->pdata[i];
        write_stage(writer, stage, stages);
        if (!stage->is_awaited) {
            g_string_append_printf(load, "  - {stage: '%s', requests: %u}\n", stage->name,
                                   stage->threads);
        }
    }
    return g_strconcat("about: A freeze that was found in a running JVM.\n",
                       writer->pools->len > 0 ? "pools:\n" : "", writer->pools->str,
                       writer->permits->len > 0 ? "permits:\n" : "", writer->permits->str,
                       stages->str, load->str, NULL);
}

char *scenario_of_freeze(const Reading *reading)
{
    g_autoptr(GHashTable) lock_names = report_name_locks(reading);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) name_of = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) stage_of = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) held =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) stages = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) pools = g_string_new(NULL);
    g_autoptr(GString) permits = g_string_new(NULL);
    struct writer writer = {reading, lock_names, names, name_of, stage_of,
                            held,    stages,     pools, permits};
    g_autoptr(GPtrArray) core = report_find_core(reading);
    note_holds(&writer, core);
    for (unsigned i = 0; i < core->len; i++) {
        add_to_stage(&writer, core->pdata[i]);
    }
    link_stages(&writer, core);
    return write_file(&writer);
}
