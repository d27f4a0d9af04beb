/* From event logs and limits to a scenario: where requests enter, and what is left unsaid. */
#include "draft.h"

#include "base/yaml_tree.h"

#include <string.h>

#define LEAST_REQUESTS 1000
#define MOST_REQUESTS 100000
/* The search for a freeze slows down with many more than this. */
#define MOST_STAGES_IN_FULL 256

GHashTable *record_limits_read(const char *path, GError **error)
{
    g_autoptr(GString) text = yaml_read_file(path, error);
    g_autoptr(YamlNode) root = text != NULL ? yaml_parse(text->str, text->len, path, error) : NULL;
    if (root == NULL || !yaml_expect(root, YAML_MAPPING, error)) {
        return NULL;
    }
    g_autoptr(GHashTable) limits = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < root->items->len; i++) {
        const YamlNode *item = yaml_item(root, i);
        int32_t at_once = 0;
        bool is_shared = true;
        if (!yaml_expect_keys(item, (const char *const[]){"at_once", "shared", NULL}, error) ||
            !yaml_read_number(yaml_get(item, "at_once"), 1, SCENARIO_MAX_REQUESTS, &at_once,
                              error) ||
            !yaml_read_flag(yaml_get(item, "shared"), &is_shared, error)) {
            return NULL;
        }
        if (at_once > 0 || !is_shared) {
            g_hash_table_insert(limits, g_strdup(item->key->text), GINT_TO_POINTER(at_once));
        }
    }
    return g_steal_pointer(&limits);
}

static void mark_used(struct node *node)
{
    for (guint i = 0; !node->is_used && i < node->children->len; i++) {
        mark_used(node->children->pdata[i]);
    }
    node->is_used = true;
}

/* Enough to fill every pool and queue. */
static int count_requests(const Draft *draft)
{
    int64_t room = 0;
    for (guint id = 1; id < draft->rows[LOG_RESOURCE]->len; id++) {
        const struct log_resource *resource = &row_of(draft, LOG_RESOURCE, id)->resource;
        room = MAX(room, MAX(resource->size, resource->max_threads) + resource->queue);
    }
    return (int)CLAMP(2 * room, LEAST_REQUESTS, MOST_REQUESTS);
}

/* How many of the stage's tasks can be in progress, or 0 for any number. */
static int find_at_once(Draft *draft, const struct log_stage *stage, const struct node *node)
{
    if (node->limit > 0) {
        return node->limit;
    }
    if ((stage->flags & STAGE_PERIODIC) != 0) {
        return 1;
    }
    /* Workers in a loop are as many as were started, unless each request starts its own. */
    return stage_is_resident(draft, stage->id) ? (int)CLAMP(stage->started, 1, MOST_REQUESTS) : 0;
}

/* `bodies` holds the loads so far, so that equal ones are one. */
static void add_load(Draft *draft, int64_t id, struct node *node, GHashTable *bodies,
                     GPtrArray *loads)
{
    int at_once = find_at_once(draft, stage_of(draft, id), node);
    if (!g_hash_table_add(bodies, (char *)draft_text(draft, "%d %s", at_once,
                                                     at_once > 0 ? node->name : node->shape))) {
        return;
    }
    node->name = node->is_idle && !node->is_used ? unique_name(draft, node->title) : node->name;
    mark_used(node);
    add_sentence(loads, draft_text(draft, "  - {stage: %s, requests: %d%s}\n", node->name,
                                   count_requests(draft),
                                   at_once > 0 ? draft_text(draft, ", at_once: %d", at_once) : ""));
}

/* A program in which the application's code needs no pool or permit was still seen, if it ran that
 * code as a task, or if a server's pool answered a request. */
static bool is_plain_task(const Draft *draft, int64_t id)
{
    const struct log_stage *stage = stage_of(draft, id);
    return (stage->flags & STAGE_HARNESS) == 0 &&
           (site_is_ours(draft, stage->title) ||
            ((stage->flags & STAGE_ANSWERS) != 0 && pool_can_run_out(draft, stage->pool)));
}

static char *write_scenario(Draft *draft)
{
    g_autoptr(GPtrArray) loads = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) bodies = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint id = 1; id < draft->rows[LOG_STAGE]->len; id++) {
        struct node *node = stage_of(draft, id)->parent != 0 && stage_is_own_load(draft, id)
                                ? draft_build(draft, (struct part){id, .upto = LOG_WHOLE_TASK})
                                : NULL;
        if (node != NULL && !node->is_idle && node->is_ours) {
            add_load(draft, id, node, bodies, loads);
        }
    }
    bool has_no_load = loads->len == 0;
    for (guint id = 1; has_no_load && id < draft->rows[LOG_STAGE]->len; id++) {
        if (is_plain_task(draft, id)) {
            add_load(draft, id, draft_build(draft, (struct part){id, .upto = LOG_WHOLE_TASK}),
                     bodies, loads);
        }
    }
    g_ptr_array_add(loads, NULL);
    g_autofree char *text = g_strjoinv("", (char **)loads->pdata);
    return text[0] != '\0' ? draft_write(draft, text) : NULL;
}

static void describe_run(Draft *draft)
{
    for (guint id = 1; id < draft->rows[LOG_GAP]->len; id++) {
        add_sentence(draft->design->doubts, row_of(draft, LOG_GAP, id)->text);
    }
    for (guint id = 1; id < draft->rows[LOG_STEP]->len; id++) {
        const struct log_step *step = step_of(draft, id);
        if ((step->flags & STEP_FROZEN) != 0) {
            const char *awaited = step->action == ACTION_WAIT
                                      ? stage_title(draft, step->target)
                                      : resource_title(draft, hold_of(draft, step->held)->resource);
            add_sentence(draft->design->frozen,
                         draft_text(draft, "%s (%s) waits for %s", stage_title(draft, step->stage),
                                    site_place(draft, step->site), awaited));
        }
    }
}

static void node_destroy(void *node)
{
    g_ptr_array_unref(((struct node *)node)->children);
    g_free(node);
}

static void draft_clear(Draft *draft)
{
    for (guint id = 0; id < draft->rows[LOG_STAGE]->len; id++) {
        g_clear_pointer(&row_of(draft, LOG_STAGE, id)->steps, g_ptr_array_unref);
    }
    for (int type = 0; type < LOG_TYPES; type++) {
        g_array_unref(draft->rows[type]);
    }
    GHashTable *tables[] = {draft->limits, draft->names,   draft->nodes, draft->built,
                            draft->gates,  draft->guesses, draft->shapes};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        g_hash_table_unref(tables[i]);
    }
    g_string_chunk_free(draft->strings);
}

/* Those that left no step in the scenario do not matter, unless that is true of them all. */
static void list_guesses(Draft *draft)
{
    Design *design = draft->design;
    g_autoptr(GList) sentences = g_hash_table_get_keys(draft->guesses);
    for (int takes_all = 0; takes_all < 2 && design->guesses->len == 0; takes_all++) {
        for (const GList *each = sentences; each != NULL && design->yaml != NULL;
             each = each->next) {
            const char *place = g_hash_table_lookup(draft->guesses, each->data);
            if (takes_all || strstr(design->yaml, draft_text(draft, "\"%s\"", place)) != NULL) {
                add_sentence(design->guesses, each->data);
            }
        }
    }
}

static Design *draft_design(const char *folder, GHashTable *limits, bool is_wary, bool is_condensed,
                            GError **error)
{
    g_autoptr(Design) design = g_new0(Design, 1);
    design->frozen = g_ptr_array_new_with_free_func(g_free);
    design->doubts = g_ptr_array_new_with_free_func(g_free);
    design->notes = g_ptr_array_new_with_free_func(g_free);
    design->guesses = g_ptr_array_new_with_free_func(g_free);
    Draft draft = {
        .strings = g_string_chunk_new(4096),
        .limits = limits != NULL ? g_hash_table_ref(limits) : g_hash_table_new(NULL, NULL),
        .names = g_hash_table_new(g_str_hash, g_str_equal),
        .nodes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, node_destroy),
        .built = g_hash_table_new(g_str_hash, g_str_equal),
        .gates = g_hash_table_new(g_str_hash, g_str_equal),
        .is_wary = is_wary,
        .is_condensed = is_condensed,
        .shapes = g_hash_table_new(g_str_hash, g_str_equal),
        .guesses = g_hash_table_new(g_str_hash, g_str_equal),
        .design = design,
    };
    for (int type = 0; type < LOG_TYPES; type++) {
        draft.rows[type] = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(struct row)), 1);
    }
    bool is_read = draft_read_logs(&draft, folder, error);
    if (is_read) {
        draft_add_implied_waits(&draft);
        draft_settle_implied_locks(&draft);
        draft_order_steps(&draft);
        draft_choose_resources(&draft);
        design->yaml = write_scenario(&draft);
        draft_doubt_unknown_pools(&draft);
        draft_doubt_initializers(&draft);
        describe_run(&draft);
        list_guesses(&draft);
    }
    draft_clear(&draft);
    return is_read ? g_steal_pointer(&design) : NULL;
}

static bool is_small_enough(const char *yaml)
{
    g_autoptr(Scenario) scenario = scenario_parse(yaml, strlen(yaml), "recording", NULL, NULL);
    return scenario != NULL && scenario->stage_count <= MOST_STAGES_IN_FULL;
}

static Design *read_design(const char *folder, GHashTable *limits, bool is_wary, GError **error)
{
    Design *design = draft_design(folder, limits, is_wary, false, error);
    if (design == NULL || design->yaml == NULL || is_small_enough(design->yaml)) {
        return design;
    }
    design_destroy(design);
    design = draft_design(folder, limits, is_wary, true, error);
    if (design != NULL) {
        add_sentence(
            design->notes,
            "The program is large, so code that uses the same pools and permits in the same way is "
            "written once. A finding and its fix may apply to more places than they name.");
    }
    return design;
}

Design *design_from_logs(const char *folder, GHashTable *limits, GError **error)
{
    g_autoptr(Design) design = read_design(folder, limits, false, error);
    g_autoptr(Design) wary = design != NULL ? read_design(folder, limits, true, error) : NULL;
    if (wary == NULL) {
        return NULL;
    }
    if (wary->guesses->len > 0) {
        design->wary_yaml = g_steal_pointer(&wary->yaml);
        g_ptr_array_unref(design->guesses);
        design->guesses = g_ptr_array_ref(wary->guesses);
    }
    for (guint i = 0; i < wary->doubts->len; i++) {
        add_sentence(design->doubts, wary->doubts->pdata[i]);
    }
    return g_steal_pointer(&design);
}

void design_destroy(Design *design)
{
    g_free(design->wary_yaml);
    g_ptr_array_unref(design->guesses);
    g_free(design->yaml);
    g_ptr_array_unref(design->frozen);
    g_ptr_array_unref(design->doubts);
    g_ptr_array_unref(design->notes);
    g_free(design);
}
