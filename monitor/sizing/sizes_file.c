/* Follows a YAML file of pool sizes. It reads the path afresh at each poll. Unlike a watch on an
 * inode, that sees an editor's rename and a ConfigMap's swap of links, on any file system. */
#include "sizes_file.h"

#include "base/duration.h"
#include "base/error.h"
#include "base/pool_spec.h"
#include "sampling/pool_states.h"
#include "sizes.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>

/* A change must stand for this long, so that a file is not applied while it is half written. */
#define SETTLE_NS LG_MS(200)

struct pool_record {
    lg_pool_sizes own;     /* as the program made it */
    lg_pool_sizes applied; /* as the file last asked; zero before then */
};

struct sizes_file {
    char *path;
    GString *content; /* the latest reading: the file's bytes, or why there are none */
    bool is_readable;
    int64_t changed_ns;
    bool is_judged;
    atomic_bool is_refused;
    YamlNode *accepted;
    bool is_new; /* no poll has applied it yet */
    int64_t opened_ns;
    bool names_checked;
    GHashTable *pools;
};

static GString *read_content(const char *path, GError **error)
{
    struct stat status;
    if (strcmp(path, "-") == 0 || (stat(path, &status) == 0 && !S_ISREG(status.st_mode))) {
        error_set(error, "%s cannot be watched; give a regular file", path);
        return NULL;
    }
    return yaml_read_file(path, error);
}

/* Keys that the entry leaves out keep the values that the program gave the pool. */
static lg_pool_sizes wanted_sizes(const YamlNode *entry, const struct pool_spec *spec,
                                  lg_pool_sizes own)
{
    lg_pool_sizes written = pool_spec_sizes(spec);
    lg_pool_sizes sizes = sizes_with_threads(own, written.threads);
    if (yaml_get(entry, "max_threads") != NULL) {
        sizes.max_threads = written.max_threads;
    }
    if (yaml_get(entry, "queue") != NULL) {
        sizes.queue = written.queue;
    }
    if (yaml_get(entry, "keep_alive") != NULL) {
        sizes.keep_alive_ns = written.keep_alive_ns;
    }
    return sizes;
}

static struct pool_record *record_of(SizesFile *file, const struct pool_sample *pool)
{
    bool is_new = false;
    struct pool_record *record = pool_states_get(file->pools, pool, sizeof *record, &is_new);
    if (is_new) {
        record->own = pool->stats->sizes;
    }
    return record;
}

/* Works out the pool's sizes from its entry, or says why the entry does not suit it. */
static bool plan(SizesFile *file, const YamlNode *entry, const struct pool_sample *pool,
                 lg_pool_sizes *sizes, GError **error)
{
    const lg_pool_stats *stats = pool->stats;
    struct pool_spec spec;
    if (!pool_spec_read(entry, NULL, &spec, error)) {
        return false;
    }
    const YamlNode *on_wait = yaml_get(entry, "on_wait");
    if (on_wait != NULL && spec.on_wait != stats->on_wait) {
        return yaml_fail(on_wait, error, "'on_wait' is '%s' and cannot change in a running pool",
                         on_wait_name(stats->on_wait));
    }
    const YamlNode *when_full = yaml_get(entry, "when_full");
    if (when_full != NULL && spec.when_full != stats->when_full) {
        return yaml_fail(when_full, error,
                         "'when_full' is '%s' and cannot change in a running pool",
                         when_full_name(stats->when_full));
    }
    *sizes = wanted_sizes(entry, &spec, record_of(file, pool)->own);
    const lg_pool_options options = {
        .sizes = *sizes, .on_wait = stats->on_wait, .when_full = stats->when_full};
    const char *fault = lg_pool_options_fault(&options);
    return fault == NULL ||
           yaml_fail(entry->key, error, "these sizes do not suit '%s': %s", pool->name, fault);
}

static bool has_pool(const Sample *sample, const char *name)
{
    for (size_t i = 0; i < sample->pool_count; i++) {
        if (strcmp(sample->pools[i].stats->name, name) == 0) {
            return true;
        }
    }
    return false;
}

/* A program may make a pool after the monitor, so the first file may name any. Later, a new name
 * that no pool has is far more likely a slip. */
static bool check_name(const SizesFile *file, const YamlNode *entry, const Sample *sample,
                       GError **error)
{
    const char *name = entry->key->text;
    if (file->accepted == NULL || has_pool(sample, name) ||
        yaml_get(yaml_get(file->accepted, "pools"), name) != NULL) {
        return true;
    }
    return yaml_fail(entry->key, error, "there is no pool called '%s'", name);
}

static bool check_entries(SizesFile *file, const YamlNode *entries, const Sample *sample,
                          GError **error)
{
    for (size_t i = 0; i < entries->items->len; i++) {
        struct pool_spec spec;
        if (!pool_spec_read(yaml_item(entries, i), NULL, &spec, error) ||
            !check_name(file, yaml_item(entries, i), sample, error)) {
            return false;
        }
    }
    for (size_t i = 0; i < sample->pool_count; i++) {
        const YamlNode *entry = yaml_get(entries, sample->pools[i].stats->name);
        lg_pool_sizes sizes;
        if (entry != NULL && !plan(file, entry, &sample->pools[i], &sizes, error)) {
            return false;
        }
    }
    return true;
}

/* Keys beside `pools` are left alone, so that a scenario can be its own sizes file. */
static bool accept_content(SizesFile *file, const Sample *sample, GError **error)
{
    if (!file->is_readable) {
        return error_set(error, "%s", file->content->str);
    }
    g_autoptr(YamlNode) root =
        yaml_parse(file->content->str, file->content->len, file->path, error);
    if (root == NULL || !yaml_lower_keywords(root, named_sections, error)) {
        return false;
    }
    const YamlNode *entries = yaml_require(root, "pools", error);
    if (entries == NULL || !yaml_expect(entries, YAML_MAPPING, error) ||
        !check_entries(file, entries, sample, error)) {
        return false;
    }
    g_clear_pointer(&file->accepted, yaml_node_destroy);
    file->accepted = g_steal_pointer(&root);
    file->is_new = true;
    return true;
}

static void read_again(SizesFile *file, int64_t now_ns)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) content = read_content(file->path, &error);
    file->is_readable = content != NULL;
    if (content == NULL) {
        content = g_string_new(error->message);
    }
    if (!g_string_equal(content, file->content)) {
        g_string_append_len(g_string_truncate(file->content, 0), content->str,
                            (gssize)content->len);
        file->changed_ns = now_ns;
        file->is_judged = false;
    }
}

SizesFile *sizes_file_open(const char *path, const Sample *sample, GError **error)
{
    SizesFile *file = g_new0(SizesFile, 1);
    file->path = g_strdup(path);
    file->content = g_string_new(NULL);
    file->pools = pool_states_create(g_free);
    file->opened_ns = sample->time_ns;
    read_again(file, sample->time_ns);
    file->is_judged = true;
    if (!accept_content(file, sample, error)) {
        sizes_file_close(file);
        return NULL;
    }
    return file;
}

void sizes_file_close(SizesFile *file)
{
    g_clear_pointer(&file->accepted, yaml_node_destroy);
    g_hash_table_unref(file->pools);
    g_string_free(file->content, TRUE);
    g_free(file->path);
    g_free(file);
}

static bool same_sizes(const lg_pool_sizes *a, const lg_pool_sizes *b)
{
    return a->threads == b->threads && a->max_threads == b->max_threads && a->queue == b->queue &&
           a->keep_alive_ns == b->keep_alive_ns;
}

static char *limit_text(int32_t limit)
{
    return limit == LG_UNLIMITED ? g_strdup("unlimited") : g_strdup_printf("%d", MAX(limit, 0));
}

static char *resize(const struct pool_sample *pool, const lg_pool_sizes *sizes)
{
    lg_status status = lg_pool_resize_by_id(pool->stats->id, sizes);
    if (status != LG_OK) {
        return g_strdup_printf("resizing pool '%s': %s", pool->name, lg_status_text(status));
    }
    g_autofree char *max_threads = limit_text(sizes->max_threads);
    g_autofree char *queue = limit_text(sizes->queue);
    return g_strdup_printf("resized pool '%s': threads %d, max_threads %s, queue %s, keep_alive %s",
                           pool->name, sizes->threads, max_threads, queue,
                           duration_format(sizes->keep_alive_ns).text);
}

static void apply(SizesFile *file, const YamlNode *entry, const struct pool_sample *pool,
                  GPtrArray *log)
{
    struct pool_record *record = record_of(file, pool);
    if (!file->is_new && record->applied.threads != 0) {
        return;
    }
    g_autoptr(GError) error = NULL;
    lg_pool_sizes sizes = record->own;
    if (!plan(file, entry, pool, &sizes, &error)) {
        /* The pool was made after the file was accepted. */
        g_ptr_array_add(log, g_strdup_printf("%s; the pool keeps its sizes", error->message));
        sizes = record->own;
    } else if (!same_sizes(&sizes, &record->applied) && !same_sizes(&sizes, &pool->stats->sizes)) {
        g_ptr_array_add(log, resize(pool, &sizes));
    }
    record->applied = sizes;
}

static void judge(SizesFile *file, const Sample *sample, GPtrArray *log)
{
    g_autoptr(GError) error = NULL;
    bool was_refused = file->is_refused;
    file->is_judged = true;
    file->is_refused = !accept_content(file, sample, &error);
    if (error != NULL) {
        g_ptr_array_add(log, g_strdup_printf("%s; the old sizes stay", error->message));
    } else if (was_refused) {
        g_ptr_array_add(log, g_strdup_printf("%s is valid again", file->path));
    }
}

static void mention_missing_pools(const YamlNode *entries, const Sample *sample, GPtrArray *log)
{
    for (size_t i = 0; i < entries->items->len; i++) {
        const YamlNode *name = yaml_item(entries, i)->key;
        if (!has_pool(sample, name->text)) {
            g_ptr_array_add(log, g_strdup_printf("%s:%d:%d: there is no pool called '%s' so far",
                                                 name->file, name->line, name->column, name->text));
        }
    }
}

void sizes_file_poll(SizesFile *file, const Sample *sample, GPtrArray *log)
{
    pool_states_prune(file->pools, sample, NULL, NULL);
    read_again(file, sample->time_ns);
    if (!file->is_judged && sample->time_ns - file->changed_ns >= SETTLE_NS) {
        judge(file, sample, log);
    }
    const YamlNode *entries = yaml_get(file->accepted, "pools");
    for (size_t i = 0; i < sample->pool_count; i++) {
        const YamlNode *entry = yaml_get(entries, sample->pools[i].stats->name);
        if (entry != NULL) {
            apply(file, entry, &sample->pools[i], log);
        }
    }
    file->is_new = false;
    if (!file->names_checked && sample->time_ns - file->opened_ns >= START_UP_NS) {
        file->names_checked = true;
        mention_missing_pools(entries, sample, log);
    }
}

bool sizes_file_is_refused(const SizesFile *file)
{
    return file->is_refused;
}
