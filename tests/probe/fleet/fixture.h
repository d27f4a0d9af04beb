/* A Redis, a practice site and workers, all on loopback. The site's hosts are NAME.localhost, which
 * needs no name server. Beside the usual pages it has:
 *
 *     /gate          holds a request for ever while the gate is shut, and answers 200 after that
 *     /never         holds a request for ever
 *     /to/HOST/PATH  redirects there
 *     /login         redirects to a URL of 30 kB with a session in it
 *     /limited       answers 429, and asks for an hour
 *     /private       answers 200 only to the user "ann" with the password "s3cret" */
#pragma once

#include "probe/site.h"
#include "redis_server.h"
#include "support/test.h"

#include <stdatomic.h>

#define KEY(name) "lifeguard:{default}:" name
/* The tests read from a pipe, into which a plain --trim is refused. */
#define TRIM_ALL "--trim --through 9000000000000-0"

struct fixture {
    struct redis_server redis;
    PracticeSite *site;
    atomic_int site_port;
    atomic_bool is_gate_open;
    GPtrArray *children;
    GString *list; /* URLs to submit */
    int listed;    /* in all; each URL ends in its number */
};

int fixture_set_up(void **state);
int fixture_tear_down(void **state);
#define fleet_test(test) cmocka_unit_test_setup_teardown(test, fixture_set_up, fixture_tear_down)

/* Starts `lifeguard fleet COMMAND --redis OURS OPTIONS`. The fixture owns the process. */
GSubprocess *fleet_start(struct fixture *f, const char *command, const char *options);
Outcome *fleet_run(struct fixture *f, const char *command, const char *options);
void fleet_set(struct fixture *f, const char *options);

/* A worker that may reach loopback and, unless `options` say otherwise, times nothing out. */
GSubprocess *start_worker(struct fixture *f, const char *options);

/* Sends the signal, unless it is 0, and returns what the worker said. Its status must be 0. */
char *end_worker(GSubprocess *worker, int signal);

/* Runs `count` workers until the backlog is empty. */
void work_off(struct fixture *f, int count, const char *options);

void list_urls(struct fixture *f, const char *host, const char *path, int count);
void submit_list(struct fixture *f);
void submit_urls(struct fixture *f, const char *host, const char *path, int count);

long long count_results(struct fixture *f);
long long count_workers(struct fixture *f);
struct practice_counts site_counts(struct fixture *f, const char *host);

json_t *fetch_status(struct fixture *f);
long long status_count(struct fixture *f, const char *name);

/* What `fleet results --json` prints, as an array. */
json_t *fetch_results(struct fixture *f, const char *options);

/* Each listed URL has exactly one result, which is `outcome`, and no job is left or dead. */
void assert_one_result_each(struct fixture *f, const char *outcome);
