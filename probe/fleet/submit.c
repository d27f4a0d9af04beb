/* Streams a list of URLs into a fleet, one batch for each piece of the input. */
#include "fleet/submit.h"

#include "base/json_text.h"
#include "base/progress.h"
#include "call.h"

#include <stdio.h>

struct submitter {
    FleetLink *link;
    char *name;
    json_int_t batches;
    json_t *jobs; /* the next batch: URLs and their hosts in turn */
    Progress *progress;
    struct fleet_submission *submission;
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

static bool send_batch(struct submitter *submitter, GError **error)
{
    struct fleet_submission *submission = submitter->submission;
    size_t count = json_array_size(submitter->jobs) / 2;
    if (count == 0) {
        return true;
    }
    json_auto_t *request = json_pack("{ss sI sO}", "submitter", submitter->name, "batch",
                                     ++submitter->batches, "jobs", submitter->jobs);
    json_auto_t *reply = link_script(submitter->link, SCRIPT_SUBMIT, request, error);
    if (reply == NULL) {
        submission->unsure = link_is_in_doubt(submitter->link) ? count : 0;
        return false;
    }
    json_array_clear(submitter->jobs);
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
    struct submitter submitter = {link, name, 0, jobs, progress, submission};
    const struct probe_list_handler handler = {on_url, on_bad_line, &submitter};

    *submission = (struct fleet_submission){0};
    while (!probe_input_has_ended(input) && probe_input_await(input)) {
        if (!probe_input_read(input, &handler, error) || !send_batch(&submitter, error)) {
            return false;
        }
    }
    return true;
}
