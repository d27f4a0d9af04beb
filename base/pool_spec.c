/* The keys that describe a pool. */
#include "base/pool_spec.h"

#include "base/duration.h"

static const char *const keys[] = {"threads", "max_threads", "queue", "when_full",
                                   "on_wait", "keep_alive",  NULL};

const char *const named_sections[] = {"pools", "permits", "stages", NULL};

/* In the order of their enums. `help-own` is LG_ON_WAIT_HELP too. */
static const char *const when_full_names[] = {"abort",   "caller-runs",    "block",
                                              "discard", "discard-oldest", NULL};
static const char *const on_wait_names[] = {"block", "help", "suspend", "help-own", NULL};
#define HELP_OWN 3

const char *when_full_name(lg_when_full when_full)
{
    return when_full_names[when_full];
}

const char *on_wait_name(lg_on_wait on_wait)
{
    return on_wait_names[on_wait];
}

const char *pool_spec_on_wait(const struct pool_spec *spec)
{
    bool helps_own = spec->on_wait == LG_ON_WAIT_HELP && !spec->steals;
    return on_wait_names[helps_own ? HELP_OWN : spec->on_wait];
}

lg_pool_sizes pool_spec_sizes(const struct pool_spec *spec)
{
    return (lg_pool_sizes){
        .threads = spec->threads,
        .max_threads = spec->max_threads,
        .queue = spec->queue == 0 ? LG_HAND_OFF : spec->queue,
        .keep_alive_ns = MAX(spec->keep_alive_ns, 1), /* zero would mean the default */
    };
}

static bool read_limit(const YamlNode *node, int32_t min, int32_t *limit, GError **error)
{
    static const char *const words[] = {"unlimited", NULL};
    /* Integer.MAX_VALUE is how Java says it. */
    if (node != NULL && g_str_equal(node->text, "2147483647")) {
        *limit = LG_UNLIMITED;
        return true;
    }
    if (node == NULL || !g_ascii_isalpha(node->text[0])) {
        return yaml_read_number(node, min, POOL_SPEC_MAX_SIZE, limit, error);
    }
    int index = 0;
    *limit = LG_UNLIMITED;
    return yaml_read_choice(node, words, &index, NULL) ||
           yaml_fail(node, error, "'%s' must be a number or 'unlimited', not '%s'", node->key->text,
                     node->text);
}

static bool check_agreement(const YamlNode *mapping, const struct pool_spec *spec, GError **error)
{
    if (spec->max_threads < spec->threads) {
        return yaml_fail(yaml_get(mapping, "max_threads"), error,
                         "'max_threads' is %d, under the %d of 'threads'; raise it or leave it out",
                         spec->max_threads, spec->threads);
    }
    if (spec->when_full == LG_WHEN_FULL_DISCARD_OLDEST && spec->queue == 0) {
        return yaml_fail(yaml_get(mapping, "when_full"), error,
                         "'discard-oldest' has nothing to drop with 'queue: 0'; use 'discard'");
    }
    if (spec->on_wait == LG_ON_WAIT_SUSPEND && spec->queue != LG_UNLIMITED) {
        return yaml_fail(yaml_get(mapping, "queue"), error,
                         "a 'suspend' pool cannot bound its 'queue'; limit the work with permits");
    }
    if (spec->on_wait == LG_ON_WAIT_SUSPEND && spec->max_threads != spec->threads) {
        return yaml_fail(
            yaml_get(mapping, "max_threads"), error,
            "a 'suspend' pool has a fixed number of carriers; leave out 'max_threads'");
    }
    return true;
}

static bool expect_keys(const YamlNode *mapping, const char *const *other_keys, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)keys);
    if (other_keys != NULL) {
        g_strv_builder_addv(builder, (const char **)other_keys);
    }
    g_auto(GStrv) known = g_strv_builder_end(builder);
    return yaml_expect_keys(mapping, (const char *const *)known, error);
}

/* A JDK pool with no core threads starts one whenever a task would otherwise have none, so it does
 * all that a pool with one core thread does. */
static bool read_threads(const YamlNode *mapping, int32_t *threads, GError **error)
{
    const YamlNode *node = yaml_require(mapping, "threads", error);
    int32_t least = yaml_get(mapping, "max_threads") != NULL ? 0 : 1;
    if (node == NULL || !yaml_read_number(node, least, POOL_SPEC_MAX_SIZE, threads, error)) {
        return false;
    }
    *threads = MAX(*threads, 1);
    return true;
}

bool pool_spec_read(const YamlNode *mapping, const char *const *other_keys, struct pool_spec *spec,
                    GError **error)
{
    *spec = (struct pool_spec){.queue = LG_UNLIMITED, .keep_alive_ns = 60 * NS_PER_S};
    if (!expect_keys(mapping, other_keys, error) || !read_threads(mapping, &spec->threads, error)) {
        return false;
    }
    spec->max_threads = spec->threads;
    int when_full = LG_WHEN_FULL_ABORT;
    int on_wait = LG_ON_WAIT_BLOCK;
    if (!read_limit(yaml_get(mapping, "max_threads"), 1, &spec->max_threads, error) ||
        !read_limit(yaml_get(mapping, "queue"), 0, &spec->queue, error) ||
        !yaml_read_choice(yaml_get(mapping, "when_full"), when_full_names, &when_full, error) ||
        !yaml_read_choice(yaml_get(mapping, "on_wait"), on_wait_names, &on_wait, error) ||
        !yaml_read_duration(yaml_get(mapping, "keep_alive"), &spec->keep_alive_ns, error)) {
        return false;
    }
    spec->when_full = (lg_when_full)when_full;
    spec->on_wait = on_wait == HELP_OWN ? LG_ON_WAIT_HELP : (lg_on_wait)on_wait;
    spec->steals = on_wait == LG_ON_WAIT_HELP;
    return check_agreement(mapping, spec, error);
}
