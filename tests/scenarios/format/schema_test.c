/* The JSON Schema against the loader, with a real validator. */
#include "support/command.h"
#include "support/test.h"

#include "format/library.h"
#include "format/scenario.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#define SCHEMA SOURCE_DIR "/docs/scenario.schema.json"

static const char design[] =
    "pools: {p: {threads: 2, replicas: 3}}\n"
    "permits: {k: 1}\n"
    "stages: {a: {pool: p, steps: [acquire: k, submit: b, wait: b]}, b: {steps: [sleep: 1s]}}\n"
    "load: [{stage: a, requests: 1, rate: 1/s}]\n";

/* Changes to that design, of which some are valid and the others have the wrong shape. */
static const char *const changes[] = {
    "about=Text",
    "source=https://example.com/",
    "expect=stall",
    "expect=unknown",
    "colour=red",
    "load=",
    "load=[]",
    "stages=",
    "cpu_quota=500m",
    "cpu_quota=2",
    "cpu_quota=0",
    "pools.p.threads=0",
    "pools.p.threads=",
    "pools.p.threads=many",
    "pools.p.size=1",
    "pools.p.max_threads=unlimited",
    "pools.p.max_threads=0",
    "pools.p.queue=0",
    "pools.p.queue=-1",
    "pools.p.when_full=discard-oldest",
    "pools.p.when_full=retry",
    "pools.p.on_wait=suspend",
    "pools.p.on_wait=spin",
    "pools.p.on_wait=help-own",
    "pools.p.instant_wake=true",
    "pools.p.instant_wake=2",
    "pools.p={threads: 0, max_threads: unlimited, queue: 0}",
    "permits.k=lock",
    "permits.k=mutex",
    "permits.k={per_replica: lock}",
    "pools.p.keep_alive=1.5m",
    "pools.p.keep_alive=1s..2s",
    "pools.p.replicas=1001",
    "permits.k=0",
    "permits.k={per_replica: 2}",
    "permits.k={each: 2}",
    "stages.b.once=true",
    "stages.b.once=2",
    "stages.b.steps=",
    "stages.b.steps.0={}",
    "stages.b.steps.0.sleep=5",
    "stages.b.steps.0.sleep=1ms..2 s",
    "stages.b.steps.0.compute=1s",
    "stages.b.steps.0.sleep={exponential: 1s}",
    "stages.b.steps.0.sleep={lognormal: 1s}",
    "stages.b.steps.0.sleep={lognormal: 1s, p99: 2s}",
    "stages.b.steps.0.chance=101%",
    "stages.b.steps.0.chance=0.5",
    "stages.b.steps.0.count=0",
    "load.0.requests=0",
    "load.0.at_once=2",
    "load.0.after=1ms",
    "load.0.every=1s",
    "load.0.rate=5",
    "load.0.rate=2.5/d",
    "load.0.spread=random",
    "load.0.spread={hot: 1, share: 70%}",
    "load.0.spread={hot: 1}",
    "load.0.peaks=[{at: 1h, for: 1m, repeat: 1d, rate: 9/s}]",
    "load.0.peaks=[{at: 1h}]",
};

static const char *const verbs[] = {"sleep: 1s", "compute: 1s", "probe: /",   "submit: b",
                                    "wait: b",   "call: b",     "acquire: k", "release: k",
                                    "leak: k",   "fail: x"};
static const char *const modifiers[] = {"count: 2",    "chance: 1.5%", "pinned: true", "after: 1s",
                                        "timeout: 1s", "hand_over: k", "takes: 1s",    "all: true"};

/* As an editor reads YAML: what looks like a number or a boolean is one. */
static json_t *to_json(const YamlNode *node)
{
    if (node->kind == YAML_TEXT) {
        json_t *typed = json_loads(node->text, JSON_DECODE_ANY, NULL);
        return typed != NULL ? typed : json_string(node->text);
    }
    json_t *container = node->kind == YAML_LIST ? json_array() : json_object();
    for (size_t i = 0; i < node->items->len; i++) {
        const YamlNode *item = yaml_item(node, i);
        if (node->kind == YAML_LIST) {
            json_array_append_new(container, to_json(item));
        } else {
            json_object_set_new(container, item->key->text, to_json(item));
        }
    }
    return container;
}

/* Files the document under what the loader makes of it. */
static void add_document(json_t *documents, const char *text, const char *setting)
{
    g_autoptr(Scenario) scenario =
        scenario_parse(text, strlen(text), "x", (const char *[]){setting, NULL}, NULL);
    g_autoptr(YamlNode) root = yaml_parse(text, strlen(text), "x", NULL);
    assert_true(root != NULL && (setting == NULL || yaml_set(root, setting, NULL)));
    json_array_append_new(json_object_get(documents, scenario != NULL ? "valid" : "invalid"),
                          to_json(root));
}

static json_t *gather_documents(void)
{
    json_t *documents = json_pack("{s[] s[]}", "valid", "invalid");
    g_auto(GStrv) names = library_names();
    for (size_t i = 0; names[i] != NULL; i++) {
        add_document(documents, library_text(names[i], NULL), NULL);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        add_document(documents, design, changes[i]);
    }
    for (size_t v = 0; v < G_N_ELEMENTS(verbs); v++) {
        for (size_t m = 0; m < G_N_ELEMENTS(modifiers); m++) {
            g_autofree char *setting =
                g_strdup_printf("stages.a.steps.3={%s, %s}", verbs[v], modifiers[m]);
            add_document(documents, design, setting);
        }
    }
    return documents;
}

static char *save(const json_t *value)
{
    char *path = NULL;
    int descriptor = g_file_open_tmp("lifeguard-XXXXXX.json", &path, NULL);
    assert_int_equal(json_dumpfd(value, descriptor, 0), 0);
    close(descriptor);
    return path;
}

/* One run of the validator judges them all, through a schema that wraps ours. */
static void schema_and_loader_agree(void **state)
{
    (void)state;
    json_auto_t *documents = gather_documents();
    assert_true(json_array_size(json_object_get(documents, "valid")) > 60);
    assert_true(json_array_size(json_object_get(documents, "invalid")) > 60);
    json_auto_t *schema = json_load_file(SCHEMA, JSON_REJECT_DUPLICATES, NULL);
    json_auto_t *wrapper =
        json_pack("{sO sO s{s{sO} s{s{sO}}}}", "$schema", json_object_get(schema, "$schema"),
                  "definitions", json_object_get(schema, "definitions"), "properties", "valid",
                  "items", schema, "invalid", "items", "not", schema);
    assert_non_null(wrapper);

    g_autofree char *instance = save(documents);
    g_autofree char *rules = save(wrapper);
    g_autofree char *complaints = NULL;
    int status = -1;
    g_spawn_sync(NULL, (char *[]){"jsonschema", "-i", instance, rules, NULL}, NULL,
                 G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, &complaints, &status, NULL);
    g_unlink(instance);
    g_unlink(rules);
    if (status != 0) {
        fail_msg("%s", complaints);
    }
}

int main(void)
{
    if (!test_has_program("jsonschema")) {
        return TEST_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(schema_and_loader_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
