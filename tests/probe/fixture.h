/* A practice site with broken pages, and an engine to probe it with. */
#pragma once

#include "loopback.h"
#include "support/test.h"

#include "base/duration.h"
#include "probe/engine.h"
#include "probe/site.h"

#include <gio/gio.h>
#include <jansson.h>
#include <pthread.h>

struct fixture {
    PracticeSite *site;
    const char *origin;
    int port;
    struct probe_options options; /* read when the engine is first used */
    ProbeEngine *engine;
    ProbeGuard *guard;
    const char *folder;

    pthread_mutex_t lock;
    GPtrArray *results; /* lock: of submitted probes, as they end */
    GPtrArray *heads;   /* lock: of the requests that the site saw */
    int failures_left;  /* lock: before /flaky is healthy */
};

int fixture_set_up(void **state);
int fixture_tear_down(void **state);
#define fixture_test(test) cmocka_unit_test_setup_teardown(test, fixture_set_up, fixture_tear_down)

/* Polls for what another thread or process will make true. CTest's limit ends a hopeless wait. */
#define wait_until(condition)                                                                      \
    while (!(condition)) {                                                                         \
        g_usleep(500);                                                                             \
    }

ProbeEngine *fixture_engine(struct fixture *f);

/* A URL that starts with a slash is on the practice site. */
ProbeUrl *fixture_url(struct fixture *f, const char *format, ...) G_GNUC_PRINTF(2, 3);
void submit(struct fixture *f, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Submits and waits. The fixture owns the result. */
const ProbeResult *probe(struct fixture *f, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A reply of exactly these bytes, after which the site closes the connection. */
const ProbeResult *probe_reply(struct fixture *f, const char *bytes);

size_t result_count(struct fixture *f);
const ProbeResult *result_at(struct fixture *f, size_t index);
uint64_t site_requests(struct fixture *f);
uint64_t site_held(struct fixture *f);
const char *last_head(struct fixture *f);
void set_failures(struct fixture *f, int count);

/* The path of a file in the fixture's folder, which the caller frees. NULL makes no file. */
char *fixture_file(struct fixture *f, const char *name, const char *contents);

#define assert_answered(result, wanted_outcome, wanted_status)                                     \
    do {                                                                                           \
        const ProbeResult *answered = (result);                                                    \
        assert_int_equal(answered->status, wanted_status);                                         \
        assert_int_equal(answered->outcome, wanted_outcome);                                       \
    } while (false)

#define assert_failed(result, wanted_cause)                                                        \
    do {                                                                                           \
        const ProbeResult *failed = (result);                                                      \
        assert_string_equal(probe_outcome_name(failed->outcome), "FAILED");                        \
        assert_string_equal(probe_cause_name(failed->cause), wanted_cause);                        \
        assert_int_equal(failed->status, 0);                                                       \
    } while (false)

/* The pages, which are listed in pages.c. */
bool answer_test_page(const struct practice_request *request, struct practice_reply *reply,
                      void *context);

/* A command's standard output as an array of its JSON lines. */
json_t *json_lines(const char *text);
const char *text_at(const json_t *lines, size_t index, const char *name);
double number_at(const json_t *lines, size_t index, const char *name);

/* The next line of a running command's output. It reads no further. */
char *read_line(GInputStream *stream);
