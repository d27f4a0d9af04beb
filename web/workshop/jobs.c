/* Requests that may take long. */
#include "jobs.h"

#include "base/background.h"

#include <stdatomic.h>
#include <string.h>

/* For each path, so that long checks of people's own designs leave room for the lessons'. */
#define MAX_RUNNING 4
/* A page that was closed never collects its reply. */
#define KEEP_US G_TIME_SPAN_MINUTE

struct job {
    const Workshop *workshop;
    char *path;
    char *body;
    size_t body_length;
    gint64 started_us;
    pthread_t thread;
    WorkshopReply reply; /* the job's thread's, until is_done */
    atomic_bool is_done;
};

struct jobs {
    const Workshop *workshop;
    GHashTable *by_ticket;
};

static void job_free(struct job *job)
{
    workshop_reply_clear(&job->reply);
    g_free(job->path);
    g_free(job->body);
    g_free(job);
}

static void job_join(void *data)
{
    struct job *job = data;
    pthread_join(job->thread, NULL);
    job_free(job);
}

Jobs *jobs_create(const Workshop *workshop)
{
    Jobs *jobs = g_new(Jobs, 1);
    *jobs = (Jobs){workshop, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, job_join)};
    return jobs;
}

void jobs_destroy(Jobs *jobs)
{
    g_hash_table_unref(jobs->by_ticket);
    g_free(jobs);
}

static void *work(void *data)
{
    struct job *job = data;
    const struct workshop_request request = {true, job->path, "localhost",
                                             NULL, job->body, job->body_length};
    job->reply = workshop_answer(job->workshop, &request);
    atomic_store(&job->is_done, true);
    return NULL;
}

/* Also forgets the replies that nobody came for. */
static int count_running(Jobs *jobs, const char *path)
{
    int running = 0;
    GHashTableIter each;
    void *value = NULL;
    g_hash_table_iter_init(&each, jobs->by_ticket);
    while (g_hash_table_iter_next(&each, NULL, &value)) {
        struct job *job = value;
        if (!atomic_load(&job->is_done)) {
            running += strcmp(job->path, path) == 0;
        } else if (g_get_monotonic_time() - job->started_us > KEEP_US) {
            g_hash_table_iter_remove(&each);
        }
    }
    return running;
}

WorkshopReply jobs_start(Jobs *jobs, const struct workshop_request *request)
{
    if (count_running(jobs, request->path) >= MAX_RUNNING) {
        return workshop_text_reply(503, "it is busy with other checks");
    }
    struct job *job = g_new(struct job, 1);
    *job = (struct job){jobs->workshop, g_strdup(request->path),
                        g_memdup2(request->body, request->body_length), request->body_length,
                        .started_us = g_get_monotonic_time()};
    if (!background_start(&job->thread, "lg-check", work, job, NULL)) {
        job_free(job);
        return workshop_text_reply(503, "it cannot start a thread");
    }
    char *ticket = g_uuid_string_random();
    g_hash_table_insert(jobs->by_ticket, ticket, job);
    return workshop_text_reply(202, ticket);
}

WorkshopReply jobs_collect(Jobs *jobs, const char *ticket)
{
    struct job *job = g_hash_table_lookup(jobs->by_ticket, ticket);
    if (job == NULL) {
        return workshop_text_reply(404, "it no longer has that check; ask again");
    }
    if (!atomic_load(&job->is_done)) {
        return workshop_text_reply(202, ticket);
    }
    WorkshopReply reply = job->reply;
    job->reply.body = NULL;
    g_hash_table_remove(jobs->by_ticket, ticket);
    return reply;
}
