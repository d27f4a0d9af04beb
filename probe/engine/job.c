/* What a probe does after each request: follow, retry, or decide. */
#include "job.h"

#include "base/duration.h"
#include "probe/mask.h"

#include <curl/curl.h>
#include <string.h>

#define FIRST_BACK_OFF_NS (250 * NS_PER_MS)
#define MAX_BACK_OFF_NS (10 * NS_PER_S)
#define SHORTAGE_PAUSE_NS (100 * NS_PER_MS)
#define ADMISSION_PAUSE_NS (5 * NS_PER_MS)
#define MAX_SHORTAGES 600
/* A site may send us back to a page once or twice while it sets up a session on its side. */
#define LOOP_VISITS 3

struct job *job_create(ProbeUrl *url, probe_done_fn done, void *context)
{
    struct job *job = g_new(struct job, 1);
    *job = (struct job){
        .result = {.url = probe_url_retain(url), .final_url = probe_url_retain(url), .attempts = 1},
        .done = done,
        .context = context,
        .host_link.data = job,
        .new_link.data = job,
    };
    return job;
}

/* Takes `detail`. */
static void fail(struct job *job, enum probe_cause cause, char *detail)
{
    job->result.outcome = PROBE_FAILED;
    job->result.cause = cause;
    job->result.detail = detail;
}

static void add_times(struct probe_times *sum, const struct probe_times *hop)
{
    sum->dns_ns += hop->dns_ns;
    sum->connect_ns += hop->connect_ns;
    sum->tls_ns += hop->tls_ns;
    sum->response_ns += hop->response_ns;
    sum->total_ns += hop->total_ns;
}

static bool is_redirect(const struct hop *hop)
{
    int status = hop->head.status;
    return (hop->head.location != NULL || hop->is_head_cut) &&
           ((status >= 301 && status <= 303) || status == 307 || status == 308);
}

/* Records that the job goes to `url` with its present cookies. Returns how often it has. */
static int visit(struct job *job, const ProbeUrl *url)
{
    GString *state = g_string_new(url->text);
    for (const struct curl_slist *cookie = job->cookies; cookie != NULL; cookie = cookie->next) {
        g_string_append(state, cookie->data);
    }
    if (job->visits == NULL) {
        job->visits = g_ptr_array_new_with_free_func(g_free);
    }
    char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, state->str, -1);
    g_string_free(state, TRUE);
    g_ptr_array_add(job->visits, digest);

    int count = 0;
    for (guint i = 0; i < job->visits->len; i++) {
        count += strcmp(job->visits->pdata[i], digest) == 0;
    }
    return count;
}

static bool follow(struct job *job, const char *location, const struct probe_options *options)
{
    ProbeResult *result = &job->result;
    g_autoptr(GError) error = NULL;
    g_autoptr(ProbeUrl) next = probe_url_follow(result->final_url, location, &error);
    if (next == NULL) {
        const char *scheme = g_ascii_isalpha(location[0]) ? location : "http:";
        bool is_web = g_ascii_strncasecmp(scheme, "http:", 5) == 0 ||
                      g_ascii_strncasecmp(scheme, "https:", 6) == 0;
        fail(job, is_web ? PROBE_CAUSE_BAD_REDIRECT : PROBE_CAUSE_BLOCKED,
             g_strdup_printf("in a redirect: %s", error->message));
        return false;
    }
    if (visit(job, next) >= LOOP_VISITS) {
        g_autofree char *shown = probe_mask_redirect(next->text);
        fail(job, PROBE_CAUSE_REDIRECT_LOOP, g_strdup_printf("back to %s", shown));
        return false;
    }
    if (result->redirects == options->max_redirects) {
        fail(job, PROBE_CAUSE_REDIRECT_LOOP,
             g_strdup_printf("more than %d redirects", options->max_redirects));
        return false;
    }
    result->redirects++;
    probe_url_release(result->final_url);
    result->final_url = g_steal_pointer(&next);
    return true;
}

static void judge(ProbeResult *result, const struct reply_head *head,
                  const struct probe_options *options)
{
    result->status = head->status;
    result->retry_after_s = head->retry_after_s;
    result->outcome = options->accept.has[head->status] ? PROBE_OK : PROBE_HTTP_ERROR;
    if (result->outcome == PROBE_HTTP_ERROR && head->status == 429) {
        result->cause = PROBE_CAUSE_RATE_LIMITED;
    }
    if (result->outcome == PROBE_HTTP_ERROR && head->retry_after_s > 0) {
        result->detail = g_strdup_printf("retry after %d s", head->retry_after_s);
    }
}

static bool may_pass(const ProbeResult *result)
{
    if (result->outcome == PROBE_HTTP_ERROR) {
        return result->status == 408 || result->status == 429 || result->status / 100 == 5;
    }
    return result->outcome == PROBE_FAILED && result->cause != PROBE_CAUSE_BLOCKED &&
           result->cause != PROBE_CAUSE_REDIRECT_LOOP &&
           result->cause != PROBE_CAUSE_BAD_REDIRECT && !probe_cause_is_local(result->cause);
}

static void forget_attempt(struct job *job)
{
    probe_url_release(job->result.final_url);
    g_free(job->result.detail);
    g_clear_pointer(&job->cookies, curl_slist_free_all);
    g_clear_pointer(&job->visits, g_ptr_array_unref);
}

/* A site that asks for a longer pause than we would make is not asked again. */
static bool retry(struct job *job, const struct probe_options *options, int64_t *pause_ns)
{
    const ProbeResult last = job->result;
    int64_t asked_ns = last.retry_after_s * NS_PER_S;
    if (last.attempts > options->retries || !may_pass(&last) || asked_ns > MAX_BACK_OFF_NS) {
        return false;
    }
    int64_t back_off_ns = MIN(FIRST_BACK_OFF_NS << MIN(last.attempts - 1, 16), MAX_BACK_OFF_NS);
    int64_t jittered_ns = (int64_t)((double)back_off_ns * g_random_double_range(0.75, 1));
    *pause_ns = MAX(asked_ns, jittered_ns);

    forget_attempt(job);
    job->result = (ProbeResult){
        .url = last.url,
        .final_url = probe_url_retain(last.url),
        .attempts = last.attempts + 1,
        .times.queued_ns = last.times.queued_ns,
    };
    return true;
}

bool job_advance(struct job *job, const struct hop *hop, const struct probe_options *options,
                 int64_t *pause_ns)
{
    *pause_ns = 0;
    if (hop->is_held_back) {
        *pause_ns = ADMISSION_PAUSE_NS;
        job->result.times.queued_ns += ADMISSION_PAUSE_NS;
        return false;
    }
    if (hop->cause == PROBE_CAUSE_LOCAL_LIMIT && ++job->shortages < MAX_SHORTAGES) {
        *pause_ns = SHORTAGE_PAUSE_NS;
        job->result.times.queued_ns += SHORTAGE_PAUSE_NS;
        return false;
    }
    job->is_repeat = hop->needs_repeat;
    job->avoids_http2 = hop->has_broken_http2;
    if (job->is_repeat) {
        return false;
    }
    add_times(&job->result.times, &hop->times);
    job->result.attempts -= hop->cause == PROBE_CAUSE_HOST_PAUSED && job->result.redirects == 0;
    /* The URL stops working when the first certificate on its way does. */
    int64_t *expiry = &job->result.certificate_expiry;
    if (hop->certificate_expiry != 0 && (*expiry == 0 || hop->certificate_expiry < *expiry)) {
        *expiry = hop->certificate_expiry;
    }

    if (hop->cause != PROBE_CAUSE_NONE) {
        fail(job, hop->cause, g_strdup(hop->detail));
    } else if (options->max_redirects == 0 || !is_redirect(hop)) {
        judge(&job->result, &hop->head, options);
    } else if (hop->head.location == NULL) {
        fail(job, PROBE_CAUSE_BAD_REDIRECT, g_strdup("a malformed header comes before Location"));
    } else if (follow(job, hop->head.location, options)) {
        return false;
    }
    return !retry(job, options, pause_ns);
}

void job_give_up(struct job *job, enum probe_cause cause)
{
    job->result.attempts -= !job->has_begun;
    fail(job, cause, NULL);
}

void job_finish(struct job *job)
{
    job->result.ended_at_us = g_get_real_time();
    job->done(&job->result, job->context);
    forget_attempt(job);
    probe_url_release(job->result.url);
    g_free(job);
}
