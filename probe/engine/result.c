/* What one probe found. */
#include "probe/result.h"

/* One reply must not blind a monitor for days. */
#define MAX_HOST_PAUSE_S 3600

ProbeResult *probe_result_copy(const ProbeResult *result)
{
    ProbeResult *copy = g_memdup2(result, sizeof *result);
    probe_url_retain(copy->url);
    probe_url_retain(copy->final_url);
    copy->detail = g_strdup(result->detail);
    return copy;
}

void probe_result_destroy(ProbeResult *result)
{
    probe_url_release(result->url);
    probe_url_release(result->final_url);
    g_free(result->detail);
    g_free(result);
}

const char *probe_outcome_name(enum probe_outcome outcome)
{
    static const char *const names[] = {
        [PROBE_OK] = "OK",
        [PROBE_HTTP_ERROR] = "HTTP_ERROR",
        [PROBE_FAILED] = "FAILED",
    };
    return names[outcome];
}

const char *probe_cause_name(enum probe_cause cause)
{
    static const char *const names[] = {
        [PROBE_CAUSE_NONE] = NULL,
        [PROBE_CAUSE_RATE_LIMITED] = "rate limited",
        [PROBE_CAUSE_DNS] = "DNS",
        [PROBE_CAUSE_REFUSED] = "refused",
        [PROBE_CAUSE_UNREACHABLE] = "unreachable",
        [PROBE_CAUSE_CONNECT_TIMEOUT] = "connect timeout",
        [PROBE_CAUSE_TLS] = "TLS",
        [PROBE_CAUSE_RESPONSE_TIMEOUT] = "response timeout",
        [PROBE_CAUSE_CONNECTION_LOST] = "connection lost",
        [PROBE_CAUSE_NOT_HTTP] = "not HTTP",
        [PROBE_CAUSE_REDIRECT_LOOP] = "redirect loop",
        [PROBE_CAUSE_BAD_REDIRECT] = "bad redirect",
        [PROBE_CAUSE_BLOCKED] = "blocked",
        [PROBE_CAUSE_QUEUE_TIMEOUT] = "queue timeout",
        [PROBE_CAUSE_LOCAL_LIMIT] = "local limit",
        [PROBE_CAUSE_HOST_PAUSED] = "host paused",
        [PROBE_CAUSE_PROXY] = "proxy",
        [PROBE_CAUSE_STOPPED] = "stopped",
    };
    return names[cause];
}

bool probe_cause_is_local(enum probe_cause cause)
{
    return cause >= PROBE_CAUSE_QUEUE_TIMEOUT;
}

int probe_host_pause_s(int status, int retry_after_s)
{
    return status == 429 ? MIN(retry_after_s, MAX_HOST_PAUSE_S) : 0;
}
