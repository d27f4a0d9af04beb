/* A Redis, a practice site and workers, all on loopback. */
#include "fixture.h"

#include "base/json_text.h"

#include <signal.h>
#include <string.h>

static bool answer(const struct practice_request *request, struct practice_reply *reply,
                   void *context)
{
    struct fixture *f = context;
    const char *path = request->path;
    bool is_gate = g_str_has_prefix(path, "/gate");
    if (is_gate && f->is_gate_open) {
        practice_reply_status(reply, 200, "");
    } else if (is_gate || g_str_has_prefix(path, "/never")) {
        reply->delay_ns = INT64_MAX;
    } else if (g_str_has_prefix(path, "/private")) {
        practice_reply_status(reply, strstr(request->head, "YW5uOnMzY3JldA==") ? 200 : 401, "");
    } else if (g_str_has_prefix(path, "/limited")) {
        practice_reply_status(reply, 429, "Retry-After: 3600\r\n");
    } else if (g_str_has_prefix(path, "/login")) {
        g_autofree char *location =
            g_strdup_printf("Location: /;sid=s3cret/%030000d?session=s3cret\r\n", 0);
        practice_reply_status(reply, 302, location);
    } else if (g_str_has_prefix(path, "/to/")) {
        g_auto(GStrv) parts = g_strsplit(path + strlen("/to/"), "/", 2);
        g_autofree char *location = g_strdup_printf("Location: http://%s.localhost:%d/%s\r\n",
                                                    parts[0], f->site_port, parts[1]);
        practice_reply_status(reply, 302, location);
    } else {
        return false;
    }
    return true;
}

/* Before any thread starts. A proxy of this machine's must not get the tests' requests. */
__attribute__((constructor)) static void avoid_proxies(void)
{
    g_setenv("no_proxy", "*", TRUE);
}

int fixture_set_up(void **state)
{
    signal(SIGPIPE, SIG_IGN);
    g_unsetenv("LIFEGUARD_REDIS");
    g_unsetenv("LIFEGUARD_REDIS_PASSWORD");
    g_unsetenv("LIFEGUARD_REDIS_PASSWORD_FILE");
    g_unsetenv("LIFEGUARD_FLEET");

    struct fixture *f = g_new0(struct fixture, 1);
    redis_server_create(&f->redis);
    f->site =
        practice_site_create(&(struct practice_site_options){.answer = answer, .context = f}, NULL);
    assert_non_null(f->site);
    f->site_port = practice_site_port(f->site);
    f->children = g_ptr_array_new_with_free_func(g_object_unref);
    f->list = g_string_new(NULL);
    *state = f;
    return 0;
}

int fixture_tear_down(void **state)
{
    struct fixture *f = *state;
    for (guint i = 0; i < f->children->len; i++) {
        child_kill(f->children->pdata[i]);
    }
    g_ptr_array_unref(f->children);
    practice_site_destroy(f->site);
    redis_server_destroy(&f->redis);
    g_string_free(f->list, TRUE);
    g_free(f);
    return 0;
}

GSubprocess *fleet_start(struct fixture *f, const char *command, const char *options)
{
    g_autofree char *program = g_shell_quote(LIFEGUARD_COMMAND);
    g_autofree char *line = g_strdup_printf("%s fleet %s --redis 127.0.0.1:%d %s", program, command,
                                            f->redis.port, options);
    GSubprocess *child = child_start(line);
    g_ptr_array_add(f->children, child);
    return child;
}

Outcome *fleet_run(struct fixture *f, const char *command, const char *options)
{
    return lifeguard_finish(fleet_start(f, command, options), NULL);
}

void fleet_set(struct fixture *f, const char *options)
{
    g_autoptr(Outcome) outcome = fleet_run(f, "set", options);
    assert_int_equal(outcome->status, 0);
}

GSubprocess *start_worker(struct fixture *f, const char *options)
{
    g_autofree char *all = g_strconcat("--allow-net 127.0.0.1/32 ",
                                       strstr(options, "--timeout") ? "" : "--timeout 2m ",
                                       "--connect-timeout 2m ", options, NULL);
    return fleet_start(f, "work", all);
}

char *end_worker(GSubprocess *worker, int signal)
{
    if (signal != 0) {
        g_subprocess_send_signal(worker, signal);
    }
    g_autoptr(Outcome) outcome = lifeguard_finish(worker, NULL);
    if (outcome->status != 0) {
        fail_msg("a worker ended with status %d:\n%s", outcome->status, outcome->err);
    }
    return g_steal_pointer(&outcome->err);
}

void work_off(struct fixture *f, int count, const char *options)
{
    g_autofree char *all = g_strconcat("--until-empty ", options, NULL);
    guint first = f->children->len;
    for (int i = 0; i < count; i++) {
        start_worker(f, all);
    }
    for (guint i = first; i < f->children->len; i++) {
        g_free(end_worker(f->children->pdata[i], 0));
    }
}

void list_urls(struct fixture *f, const char *host, const char *path, int count)
{
    for (int i = 0; i < count; i++) {
        g_string_append_printf(f->list, "http://%s.localhost:%d%s?%d\n", host, f->site_port, path,
                               f->listed++);
    }
}

void submit_list(struct fixture *f)
{
    g_autoptr(Outcome) outcome = lifeguard_finish(fleet_start(f, "submit", "-"), f->list->str);
    assert_string_equal(outcome->err, "");
    assert_int_equal(outcome->status, 0);
    g_string_truncate(f->list, 0);
}

void submit_urls(struct fixture *f, const char *host, const char *path, int count)
{
    list_urls(f, host, path, count);
    submit_list(f);
}

long long count_results(struct fixture *f)
{
    return redis_do(&f->redis, "XLEN " KEY("results"));
}

long long count_workers(struct fixture *f)
{
    return redis_do(&f->redis, "ZCARD " KEY("workers"));
}

struct practice_counts site_counts(struct fixture *f, const char *host)
{
    g_autofree char *name = host != NULL ? g_strconcat(host, ".localhost", NULL) : NULL;
    return practice_site_counts(f->site, name);
}

json_t *fetch_status(struct fixture *f)
{
    g_autoptr(Outcome) outcome = fleet_run(f, "status", "--json");
    g_ptr_array_set_size(f->children, (int)f->children->len - 1);
    return outcome_json(outcome);
}

long long status_count(struct fixture *f, const char *name)
{
    json_auto_t *status = fetch_status(f);
    assert_true(json_is_integer(json_object_get(status, name)));
    return json_get_count(status, name);
}

json_t *fetch_results(struct fixture *f, const char *options)
{
    g_autofree char *all = g_strconcat("--json ", options, NULL);
    g_autoptr(Outcome) outcome = fleet_run(f, "results", all);
    assert_int_not_equal(outcome->status, 2);
    json_t *results = json_array();
    for (const char *line = outcome->out; *line != '\0'; line = strchr(line, '\n') + 1) {
        json_t *result = json_loadb(line, (size_t)(strchr(line, '\n') - line), 0, NULL);
        assert_non_null(result);
        json_array_append_new(results, result);
    }
    return results;
}

void assert_one_result_each(struct fixture *f, const char *outcome)
{
    json_auto_t *results = fetch_results(f, "");
    assert_int_equal(json_array_size(results), f->listed);
    g_autofree bool *is_seen = g_new0(bool, f->listed);
    for (int i = 0; i < f->listed; i++) {
        json_t *result = json_array_get(results, i);
        if (strcmp(json_get_text(result, "result"), outcome) != 0) {
            fail_msg("not %s: %s", outcome, json_dumps(result, 0));
        }
        gint64 number = g_ascii_strtoll(strrchr(json_get_text(result, "url"), '?') + 1, NULL, 10);
        assert_in_range(number, 0, f->listed - 1);
        assert_false(is_seen[number]);
        is_seen[number] = true;
    }
    assert_int_equal(redis_do(&f->redis, "XLEN " KEY("jobs")), 0);
    assert_int_equal(redis_do(&f->redis, "XPENDING " KEY("jobs") " workers - + 1"), 0);
    assert_int_equal(redis_do(&f->redis, "XLEN " KEY("dead")), 0);
}
