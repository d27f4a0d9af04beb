/* A practice site with broken pages, and an engine to probe it with. */
#include "fixture.h"
#include "support/scratch.h"

#include <glib/gstdio.h>
#include <signal.h>

/* Before any thread starts. A proxy of this machine's must not get the tests' requests. */
__attribute__((constructor)) static void avoid_proxies(void)
{
    g_setenv("no_proxy", "*", TRUE);
}

int fixture_set_up(void **state)
{
    signal(SIGPIPE, SIG_IGN);
    struct fixture *f = g_new(struct fixture, 1);
    *f = (struct fixture){
        .options = probe_options_default(),
        .folder = scratch_folder(),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .results = g_ptr_array_new_with_free_func((GDestroyNotify)probe_result_destroy),
        .heads = g_ptr_array_new_with_free_func(g_free),
    };
    /* Out of reach, so that a loaded machine fails nothing and a needless wait fails the test. */
    f->options.connect_timeout_ns = 3600 * NS_PER_S;
    f->options.timeout_ns = 3600 * NS_PER_S;
    f->site = practice_site_create(
        &(struct practice_site_options){.answer = answer_test_page, .context = f}, NULL);
    assert_non_null(f->site);
    f->origin = practice_site_origin(f->site);
    f->port = practice_site_port(f->site);
    *state = f;
    return 0;
}

int fixture_tear_down(void **state)
{
    struct fixture *f = *state;
    g_clear_pointer(&f->engine, probe_engine_destroy);
    g_clear_pointer(&f->site, practice_site_destroy);
    g_clear_pointer(&f->guard, probe_guard_destroy);
    g_ptr_array_unref(f->results);
    g_ptr_array_unref(f->heads);
    g_free(f);
    return 0;
}

ProbeEngine *fixture_engine(struct fixture *f)
{
    if (f->engine == NULL) {
        f->options.guard = f->guard;
        f->engine = probe_engine_create(&f->options, NULL);
        assert_non_null(f->engine);
    }
    return f->engine;
}

G_GNUC_PRINTF(2, 0)
static ProbeUrl *make_url(struct fixture *f, const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    g_autofree char *whole = g_strconcat(text[0] == '/' ? f->origin : "", text, NULL);
    ProbeUrl *url = probe_url_parse(whole, NULL);
    assert_non_null(url);
    return url;
}

ProbeUrl *fixture_url(struct fixture *f, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ProbeUrl *url = make_url(f, format, arguments);
    va_end(arguments);
    return url;
}

static void record(const ProbeResult *result, void *context)
{
    struct fixture *f = context;
    pthread_mutex_lock(&f->lock);
    g_ptr_array_add(f->results, probe_result_copy(result));
    pthread_mutex_unlock(&f->lock);
}

void submit(struct fixture *f, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autoptr(ProbeUrl) url = make_url(f, format, arguments);
    va_end(arguments);
    probe_engine_submit(fixture_engine(f), url, record, f);
}

const ProbeResult *probe(struct fixture *f, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autoptr(ProbeUrl) url = make_url(f, format, arguments);
    va_end(arguments);
    size_t index = result_count(f);
    probe_engine_submit(fixture_engine(f), url, record, f);
    wait_until(result_count(f) > index);
    return result_at(f, index);
}

const ProbeResult *probe_reply(struct fixture *f, const char *bytes)
{
    g_autofree char *escaped = g_uri_escape_string(bytes, NULL, FALSE);
    return probe(f, "/send?%s", escaped);
}

size_t result_count(struct fixture *f)
{
    pthread_mutex_lock(&f->lock);
    size_t count = f->results->len;
    pthread_mutex_unlock(&f->lock);
    return count;
}

const ProbeResult *result_at(struct fixture *f, size_t index)
{
    pthread_mutex_lock(&f->lock);
    const ProbeResult *result = f->results->pdata[index];
    pthread_mutex_unlock(&f->lock);
    return result;
}

uint64_t site_requests(struct fixture *f)
{
    return practice_site_counts(f->site, NULL).requests;
}

uint64_t site_held(struct fixture *f)
{
    return practice_site_counts(f->site, NULL).held;
}

const char *last_head(struct fixture *f)
{
    pthread_mutex_lock(&f->lock);
    const char *head = f->heads->pdata[f->heads->len - 1];
    pthread_mutex_unlock(&f->lock);
    return head;
}

void set_failures(struct fixture *f, int count)
{
    pthread_mutex_lock(&f->lock);
    f->failures_left = count;
    pthread_mutex_unlock(&f->lock);
}

char *fixture_file(struct fixture *f, const char *name, const char *contents)
{
    char *path = g_build_filename(f->folder, name, NULL);
    assert_true(contents == NULL || g_file_set_contents(path, contents, -1, NULL));
    return path;
}

json_t *json_lines(const char *text)
{
    json_t *values = json_array();
    for (const char *end = strchr(text, '\n'); end != NULL; end = strchr(text, '\n')) {
        assert_int_equal(
            json_array_append_new(values, json_loadb(text, (size_t)(end - text), 0, NULL)), 0);
        text = end + 1;
    }
    assert_string_equal(text, "");
    return values;
}

const char *text_at(const json_t *lines, size_t index, const char *name)
{
    const json_t *value = json_object_get(json_array_get(lines, index), name);
    assert_true(json_is_string(value) || json_is_null(value));
    return json_is_string(value) ? json_string_value(value) : "null";
}

double number_at(const json_t *lines, size_t index, const char *name)
{
    const json_t *value = json_object_get(json_array_get(lines, index), name);
    assert_true(json_is_number(value));
    return json_number_value(value);
}

char *read_line(GInputStream *stream)
{
    GString *line = g_string_new(NULL);
    char byte = 0;
    while (g_input_stream_read(stream, &byte, 1, NULL, NULL) == 1 && byte != '\n') {
        g_string_append_c(line, byte);
    }
    return g_string_free(line, FALSE);
}
