/* A real Prometheus, with the shipped rules, scrapes a frozen scenario and a sound one. */
#include "client.h"
#include "support/scratch.h"

#include "base/json_text.h"

#include <string.h>

struct target {
    GSubprocess *process;
    char *url;
};

struct world {
    const char *folder;
    struct target frozen;
    struct target sound;
    struct target prometheus;
};

static void start_run(struct target *target, const char *arguments)
{
    target->process = lifeguard_start("run %s --hold --serve 0 --label pod=test", arguments);
    target->url = read_served_url(g_subprocess_get_stderr_pipe(target->process));
}

static char *write_configuration(const struct world *world)
{
    const size_t scheme = strlen("http://");
    g_autofree char *text =
        g_strdup_printf("global: {scrape_interval: 500ms, evaluation_interval: 100ms}\n"
                        "rule_files: ['" SOURCE_DIR "/deploy/prometheus/alerts.yml']\n"
                        "scrape_configs:\n"
                        "  - {job_name: frozen, static_configs: [targets: ['%s']]}\n"
                        "  - {job_name: sound, static_configs: [targets: ['%s']]}\n",
                        world->frozen.url + scheme, world->sound.url + scheme);
    char *path = g_build_filename(world->folder, "prometheus.yml", NULL);
    assert_true(g_file_set_contents(path, text, -1, NULL));
    return path;
}

static char *url_in_log(const char *path)
{
    g_autofree char *log = NULL;
    assert_true(g_file_get_contents(path, &log, NULL, NULL));
    g_autoptr(GRegex) pattern = g_regex_new("Listening on\" address=([0-9.:]+)\\s", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(pattern, log, 0, &match)
               ? g_match_info_expand_references(match, "http://\\1", NULL)
               : NULL;
}

static void start_prometheus(struct world *world)
{
    g_autofree char *configuration = write_configuration(world);
    g_autofree char *log = g_build_filename(world->folder, "log", NULL);
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_NONE);
    g_subprocess_launcher_set_stderr_file_path(launcher, log);
    struct target *server = &world->prometheus;
    server->process = g_subprocess_launcher_spawn(
        launcher, NULL, "prometheus", "--web.listen-address=127.0.0.1:0", "--config.file",
        configuration, "--storage.tsdb.path", world->folder, NULL);
    assert_non_null(server->process);
    assert_eventually((server->url = url_in_log(log)) != NULL);
    assert_eventually(client_status(server->url, "/-/ready") == 200);
}

static int set_up(void **state)
{
    struct world *world = g_new0(struct world, 1);
    *state = world;
    world->folder = scratch_folder();
    start_run(&world->frozen, "shared-pool");
    start_run(&world->sound, "per-stage-pools --requests 50");
    start_prometheus(world);
    return 0;
}

static void stop(struct target *target)
{
    if (target->process != NULL) {
        g_subprocess_force_exit(target->process);
        g_subprocess_wait(target->process, NULL, NULL);
        g_object_unref(target->process);
    }
    g_free(target->url);
}

static int tear_down(void **state)
{
    struct world *world = *state;
    stop(&world->prometheus);
    stop(&world->frozen);
    stop(&world->sound);
    g_free(world);
    return 0;
}

/* How many series the query gives. Fails the test if Prometheus refuses it. */
static size_t series_count(const struct world *world, const char *query)
{
    g_autofree char *escaped = g_uri_escape_string(query, NULL, FALSE);
    g_autofree char *path = g_strconcat("/api/v1/query?query=", escaped, NULL);
    g_autoptr(Page) page = client_get(world->prometheus.url, path);
    assert_contains(page->body, "\"status\":\"success\"");
    json_auto_t *reply = json_loads(page->body, 0, NULL);
    return json_array_size(json_object_get(json_object_get(reply, "data"), "result"));
}

static void starvation_alert_fires_for_the_frozen_pool_alone(void **state)
{
    const struct world *world = *state;
    assert_eventually(series_count(world, "ALERTS{alertname='ThreadPoolStarvation', job='frozen', "
                                          "alertstate='firing', name='shared', pod='test'}") == 1);
    /* Silence means something only once the sound design's pools have been seen several times. */
    assert_eventually(series_count(world, "count_over_time(lifeguard_deadlocked{job='sound'}[1h]) "
                                          ">= 3") == 3);
    assert_int_equal(series_count(world, "count_over_time(ALERTS{job='sound', "
                                         "alertstate='firing'}[1h])"),
                     0);
    assert_int_equal(client_status(world->frozen.url, "/livez"), 503);
    assert_int_equal(client_status(world->sound.url, "/livez"), 200);
}

static void assert_promtool_passes(const char *input, const char *const *arguments)
{
    g_autoptr(Outcome) outcome = run_program(input, arguments);
    if (outcome->status != 0) {
        fail_msg("%s%s", outcome->out, outcome->err);
    }
}

static void promtool_finds_no_fault(void **state)
{
    const struct world *world = *state;
    const char *urls[] = {world->frozen.url, world->sound.url};
    for (size_t i = 0; i < G_N_ELEMENTS(urls); i++) {
        g_autoptr(Page) page = client_get(urls[i], "/metrics");
        assert_contains(page->body, "executor_seconds_count");
        assert_true(test_is_sanitized() ||
                    metric_value(page->body, "jemalloc_allocated_bytes{pod=\"test\"}") > 0);
        assert_promtool_passes(page->body, (const char *[]){"promtool", "check", "metrics", NULL});
    }
    const char *configuration = SOURCE_DIR "/deploy/prometheus/prometheus.yml";
    const char *cases = SOURCE_DIR "/tests/monitor/alert_cases.yml";
    assert_promtool_passes(NULL,
                           (const char *[]){"promtool", "check", "config", configuration, NULL});
    assert_promtool_passes(NULL, (const char *[]){"promtool", "test", "rules", cases, NULL});
}

static void assert_panel_query_works(const struct world *world, const char *expression)
{
    g_autoptr(GString) query = g_string_new(expression);
    g_string_replace(query, "$instance", ".*", 0);
    g_string_replace(query, "$pool", ".*", 0);
    g_string_replace(query, "$__rate_interval", "1m", 0);
    g_string_replace(query, "$__range", "1h", 0);
    /* These scenarios have no permits and serve no probes, and a sanitizer replaces jemalloc. */
    if (g_regex_match_simple("permit|probe_|jemalloc", expression, 0, 0)) {
        series_count(world, query->str);
    } else {
        assert_eventually(series_count(world, query->str) > 0);
    }
}

static void dashboard_queries_find_their_series(void **state)
{
    json_auto_t *dashboard = json_load_file(SOURCE_DIR "/deploy/grafana/pools.json", 0, NULL);
    const json_t *panels = json_object_get(dashboard, "panels");
    assert_true(json_array_size(panels) > 0);
    for (size_t i = 0; i < json_array_size(panels); i++) {
        size_t k = 0;
        const json_t *target = NULL;
        json_array_foreach (json_object_get(json_array_get(panels, i), "targets"), k, target) {
            assert_panel_query_works(*state, json_get_text(target, "expr"));
        }
    }
}

int main(void)
{
    if (!test_has_program("prometheus") || !test_has_program("promtool")) {
        return TEST_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(starvation_alert_fires_for_the_frozen_pool_alone),
        cmocka_unit_test(promtool_finds_no_fault),
        cmocka_unit_test(dashboard_queries_find_their_series),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
