/* Sorts workers into pools: by executor where the dump names it, and otherwise by thread name. */
#include "analysis.h"

/* How many pools with the same thread names are looked at for each worker. */
#define MAX_NAMESAKES 16

static struct group *group_create(const char *name, enum jvm_pool_kind kind)
{
    struct group *group = g_new0(struct group, 1);
    *group = (struct group){g_strdup(name), kind, false, g_ptr_array_new()};
    return group;
}

static void group_free(void *data)
{
    struct group *group = data;
    g_free(group->name);
    g_ptr_array_unref(group->workers);
    g_free(group);
}

/* The last number in a name, which is empty if there is none. */
static struct span worker_number(struct span name)
{
    const char *end = span_end(name);
    while (end > name.text && !g_ascii_isdigit(end[-1])) {
        end--;
    }
    const char *start = end;
    while (start > name.text && g_ascii_isdigit(start[-1])) {
        start--;
    }
    return span_between(start, end);
}

/* "pool-1-thread-*" for "pool-1-thread-7". */
static void name_pattern(const struct thread *thread, GString *out)
{
    struct span name = span_of(thread->name);
    struct span number = worker_number(name);
    g_string_assign(out, thread->name);
    if (number.length > 0) {
        g_string_truncate(out, (size_t)(number.text - name.text));
        g_string_append(g_string_append_c(out, '*'), span_end(number));
    } else if (name.length == 0) {
        g_string_assign(out, "(unnamed)");
    }
}

/* One pool's workers need not all show the same kind: an idle carrier is a ForkJoin worker. */
static enum jvm_pool_kind family(enum jvm_pool_kind kind)
{
    if (kind == JVM_SCHEDULED) {
        return JVM_EXECUTOR;
    }
    return kind == JVM_CARRIERS ? JVM_FORK_JOIN : kind;
}

struct sorter {
    GPtrArray *groups;
    GHashTable *by_key;
    GString *pattern;
    GString *key;
};

/* The sorter's pattern must be that of the thread's name. */
static struct group *find_group(struct sorter *sorter, const struct thread *thread,
                                enum jvm_pool_kind kind)
{
    g_string_assign(sorter->key,
                    thread->container != NULL ? thread->container : sorter->pattern->str);
    g_string_append_c(sorter->key, (char)('A' + family(kind)));
    return g_hash_table_lookup(sorter->by_key, sorter->key->str);
}

static struct group *add_group(struct sorter *sorter, enum jvm_pool_kind kind)
{
    struct group *group = group_create(sorter->pattern->str, kind);
    g_hash_table_insert(sorter->by_key, g_strdup(sorter->key->str), group);
    g_ptr_array_add(sorter->groups, group);
    return group;
}

static void add_worker(struct sorter *sorter, struct thread *thread)
{
    name_pattern(thread, sorter->pattern);
    struct group *group = find_group(sorter, thread, thread->pool_kind);
    group = group != NULL ? group : add_group(sorter, thread->pool_kind);
    group->kind = MAX(group->kind, thread->pool_kind);
    g_ptr_array_add(group->workers, thread);
}

/* The JVM cuts a deep stack short, and with it the pool's frames. To leave such a worker out
 * would make the others look like the whole pool. */
static bool add_by_name(struct sorter *sorter, const struct dump *dump, struct thread *thread)
{
    const unsigned count = thread->frame_count;
    if (thread->container == NULL && count > 0 &&
        g_str_has_prefix(thread_frame(dump, thread, count - 1)->text, "java.lang.Thread.run(")) {
        return false;
    }
    name_pattern(thread, sorter->pattern);
    for (enum jvm_pool_kind kind = JVM_EXECUTOR; kind <= JVM_VIRTUAL; kind++) {
        struct group *group = find_group(sorter, thread, kind);
        if (group != NULL && strcmp(group->name, sorter->pattern->str) == 0) {
            g_ptr_array_add(group->workers, thread);
            return true;
        }
    }
    return false;
}

/* The method that the thread was started to run. */
static struct span first_method(const struct dump *dump, const struct thread *thread)
{
    for (unsigned depth = thread->frame_count; depth > 0 && !thread->has_cut_stack; depth--) {
        const char *text = thread_frame(dump, thread, depth - 1)->text;
        if (!g_str_has_prefix(text, "java.lang.Thread.run")) {
            return span_until(span_of(text), '(');
        }
    }
    return span_of("");
}

static void add_to_family(struct sorter *sorter, const struct dump *dump, struct thread *thread)
{
    if (thread->frame_count == 0) {
        return;
    }
    struct span method = first_method(dump, thread);
    name_pattern(thread, sorter->pattern);
    g_string_printf(sorter->key, "%s\n%.*s\n", sorter->pattern->str, (int)method.length,
                    method.text);
    struct group *group = g_hash_table_lookup(sorter->by_key, sorter->key->str);
    g_ptr_array_add((group != NULL ? group : add_group(sorter, JVM_FAMILY))->workers, thread);
}

/* Whether names repeat as they do when two pools each count their workers from 1. */
static bool has_namesakes(const struct group *group)
{
    const struct thread *first = group->workers->pdata[0];
    if (first->container != NULL || group->kind == JVM_VIRTUAL) {
        return false;
    }
    g_autoptr(GHashTable) names = g_hash_table_new(dump_hash_text, g_str_equal);
    for (unsigned i = 0; i < group->workers->len; i++) {
        g_hash_table_add(names, (void *)((struct thread *)group->workers->pdata[i])->name);
    }
    return g_hash_table_size(names) > 1 && g_hash_table_size(names) < group->workers->len;
}

static int by_creation(const void *a, const void *b)
{
    uint64_t first = (*(struct thread *const *)a)->number;
    uint64_t second = (*(struct thread *const *)b)->number;
    return (first > second) - (first < second);
}

static uint64_t name_number(const struct thread *thread)
{
    return g_ascii_strtoull(worker_number(span_of(thread->name)).text, NULL, 10);
}

/* The newest pool that has not yet counted this far; of several, one that does the same. */
static struct group *likeliest_pool(const GPtrArray *groups, unsigned first,
                                    const struct thread *thread)
{
    struct group *likeliest = NULL;
    for (unsigned i = groups->len; i > first && groups->len - i < MAX_NAMESAKES; i--) {
        struct group *group = groups->pdata[i - 1];
        const struct thread *newest = group->workers->pdata[group->workers->len - 1];
        if (name_number(newest) >= name_number(thread)) {
            continue;
        }
        if (newest->activity == thread->activity) {
            return group;
        }
        likeliest = likeliest != NULL ? likeliest : group;
    }
    return likeliest;
}

static void split_namesakes(struct group *mixed, GPtrArray *groups)
{
    const unsigned first = groups->len;
    g_ptr_array_sort(mixed->workers, by_creation);
    for (unsigned i = 0; i < mixed->workers->len; i++) {
        struct thread *thread = mixed->workers->pdata[i];
        struct group *group = likeliest_pool(groups, first, thread);
        if (group == NULL) {
            group = group_create(mixed->name, mixed->kind);
            group->is_guessed = true;
            g_ptr_array_add(groups, group);
        }
        g_ptr_array_add(group->workers, thread);
    }
}

static void show_pinned_threads(const struct dump *dump, struct group *carriers)
{
    g_autoptr(GPtrArray) pinned = g_ptr_array_new();
    for (unsigned i = 0; i < dump->threads->len; i++) {
        struct thread *thread = dump->threads->pdata[i];
        if (thread->is_pinned && thread->is_virtual) {
            g_ptr_array_add(pinned, thread);
        }
    }
    if (pinned->len >= carriers->workers->len) {
        g_ptr_array_unref(carriers->workers);
        carriers->workers = g_steal_pointer(&pinned);
    }
}

GPtrArray *dump_pools_group(const struct dump *dump)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(dump_hash_text, g_str_equal, g_free, NULL);
    g_autoptr(GString) pattern = g_string_new(NULL);
    g_autoptr(GString) key = g_string_new(NULL);
    struct sorter sorter = {found, by_key, pattern, key};
    for (unsigned i = 0; i < dump->threads->len; i++) {
        struct thread *thread = dump->threads->pdata[i];
        if (thread->pool_kind != JVM_NO_POOL && !thread->is_leased) {
            add_worker(&sorter, thread);
        }
    }
    for (unsigned i = 0; i < dump->threads->len; i++) {
        struct thread *thread = dump->threads->pdata[i];
        if (thread->pool_kind == JVM_NO_POOL && !add_by_name(&sorter, dump, thread)) {
            add_to_family(&sorter, dump, thread);
        }
    }

    GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);
    struct group *loners = group_create("(threads in no pool)", JVM_NO_POOL);
    for (unsigned i = 0; i < found->len; i++) {
        struct group *group = found->pdata[i];
        if (group->kind == JVM_FAMILY && group->workers->len == 1) {
            g_ptr_array_add(loners->workers, group->workers->pdata[0]);
            group_free(group);
            continue;
        }
        if (has_namesakes(group)) {
            split_namesakes(group, groups);
            group_free(group);
            continue;
        }
        if (group->kind == JVM_CARRIERS) {
            show_pinned_threads(dump, group);
        }
        g_ptr_array_add(groups, group);
    }
    if (loners->workers->len > 0) {
        g_ptr_array_add(groups, loners);
    } else {
        group_free(loners);
    }
    return groups;
}
