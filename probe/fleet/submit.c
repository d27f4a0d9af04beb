/* Streams a list of URLs into a fleet, one batch for each piece of the input. */
#include "fleet/submit.h"

#include "base/json_text.h"
#include "base/progress.h"
#include "base/stop_signal.h"
#include "call.h"

#include <stdio.h>

/* Well within the lease of submit.lua. */
#define HEARTBEAT_MS 1000

struct submitter {
    FleetLink *link;
    char *name;
    json_int_t batches;
    json_t *jobs; /* the next batch: URLs and their hosts in turn */
    Progress *progress;
    struct fleet_submission *submission;
    bool has_failed; /* to reach Redis */
};

static void on_url(ProbeUrl *url, void *context)
{
    struct submitter *submitter = context;
    g_autofree char *text = probe_url_with_credentials(url);
    json_array_append_new(submitter->jobs, json_string(text));
    json_array_append_new(submitter->jobs, json_string(url->host));
}

static void on_bad_line(const char *message, void *context)
{
    struct submitter *submitter = context;
    submitter->submission->bad_lines++;
    progress_clear(submitter->progress);
    fprintf(stderr, "lifeguard: %s\n", message);
}

/* `goes_on` tells those who wait for the results that more jobs may come. */
static json_t *call(struct submitter *submitter, bool goes_on, GError **error)
{
    json_auto_t *request =
        json_pack("{ss sI sO sb}", "submitter", submitter->name, "batch", submitter->batches,
                  "jobs", submitter->jobs, "goes_on", goes_on);
    return link_script(submitter->link, SCRIPT_SUBMIT, request, error);
}

static bool send_batch(struct submitter *submitter, GError **error)
{
    struct fleet_submission *submission = submitter->submission;
    size_t count = json_array_size(submitter->jobs) / 2;
    if (count == 0) {
        /* No job depends on this call, so its failure ends nothing. */
        json_decref(call(submitter, true, NULL));
        return true;
    }
    submitter->batches++;
    json_auto_t *reply = call(submitter, true, error);
    json_array_clear(submitter->jobs);
    if (reply == NULL) {
        submission->unsure = link_is_in_doubt(submitter->link) ? count : 0;
        submitter->has_failed = true;
        return false;
    }
    submission->jobs += count;
    submission->backlog = (uint64_t)json_get_count(reply, "backlog");
    progress_update(submitter->progress, submission->jobs, 0, NULL);
    return true;
}

bool fleet_submit(FleetLink *link, ProbeInput *input, struct fleet_submission *submission,
                  GError **error)
{
    g_autofree char *name = g_uuid_string_random();
    json_auto_t *jobs = json_array();
    g_autoptr(Progress) progress = progress_create("URLs");
    struct submitter submitter = {link, name, 0, jobs, progress, submission, false};
    const struct probe_list_handler handler = {on_url, on_bad_line, &submitter};

    *submission = (struct fleet_submission){0};
    bool is_well = true;
    while (is_well && !probe_input_has_ended(input) && stop_signal_received() == 0) {
        is_well =
            (!probe_input_await(input, HEARTBEAT_MS) || probe_input_read(input, &handler, error)) &&
            send_batch(&submitter, error);
    }
    if (!submitter.has_failed) {
        json_array_clear(jobs);
        json_decref(call(&submitter, false, NULL));
    }
    return is_well;
}
