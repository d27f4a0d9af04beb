/* A connection to Redis that comes back after a failure, and the calls over it. */
#include "call.h"

#include "base/duration.h"
#include "base/error.h"
#include "base/stop_signal.h"
#include "base/terminal.h"
#include "endpoint.h"
#include "server_check.h"

#include <errno.h>
#include <lifeguard/clock.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>

#define TIMEOUT_S 5
#define PARTING_MS 1000
#define NOTICE_NS NS_PER_S
#define PATIENCE_NS (30 * NS_PER_S)
#define RETRY_PAUSE_NS (100 * NS_PER_MS)
#define MAX_NAME_BYTES 64
#define PASSWORD_ADVICE "LIFEGUARD_REDIS_PASSWORD or --password-file"

struct fleet_link {
    struct endpoint endpoint;
    char *password;
    char *name;
    bool is_volatile;
    bool may_recover;
    bool is_in_doubt;
    redisContext *redis;         /* NULL between a failure and the next call */
    char *digests[SCRIPT_COUNT]; /* of the scripts that have been sent */
};

static void disconnect(FleetLink *link)
{
    g_clear_pointer(&link->redis, redisFree);
}

static bool lose_connection(FleetLink *link, GError **error)
{
    bool is_silence =
        link->redis->err == 0 || (link->redis->err == REDIS_ERR_IO && errno == EAGAIN);
    error_set(error, "cannot reach Redis at %s: %s", link->endpoint.text,
              is_silence ? "it does not answer" : link->redis->errstr);
    link->may_recover = true;
    disconnect(link);
    return false;
}

static bool has_code(const redisReply *reply, const char *code)
{
    return reply->type == REDIS_REPLY_ERROR && g_str_has_prefix(reply->str, code);
}

/* Always false. A replica is left, because after a failover the address leads to another server. */
static bool explain_refusal(FleetLink *link, const redisReply *reply, GError **error)
{
    const char *where = link->endpoint.text;
    bool is_replica = has_code(reply, "READONLY") || has_code(reply, "MASTERDOWN");
    bool is_crowded = has_code(reply, "ERR max number of clients");
    link->may_recover = is_replica || is_crowded || has_code(reply, "LOADING") ||
                        has_code(reply, "BUSY") || has_code(reply, "NOREPLICAS") ||
                        has_code(reply, "MISCONF");
    if (is_replica || is_crowded) {
        disconnect(link);
    }
    if (has_code(reply, "NOAUTH")) {
        return error_set(error, "Redis at %s wants a password; use " PASSWORD_ADVICE, where);
    }
    if (has_code(reply, "OOM")) {
        return error_set(error, "Redis at %s is full; trim the results or raise maxmemory", where);
    }
    if (has_code(reply, "FORMAT")) {
        return error_set(error, "fleet '%s' is stored in a newer format; upgrade lifeguard",
                         link->name);
    }
    /* Redis quotes the arguments of a command that it does not know. */
    g_auto(GStrv) parts = g_strsplit(reply->str, ", with args", 2);
    return error_set(error, "Redis at %s says: %s", where, parts[0] != NULL ? parts[0] : "");
}

static bool send_command(redisContext *redis, const char **words)
{
    int status = redisAppendCommandArgv(redis, (int)g_strv_length((GStrv)words), words, NULL);
    for (int is_sent = 0; status == REDIS_OK && !is_sent;) {
        status = redisBufferWrite(redis, &is_sent);
    }
    return status == REDIS_OK;
}

/* A stop signal cuts short the wait that it falls in. Later calls, which wind up, get full time. */
static bool await_reply(const redisContext *redis, bool heeds_signal)
{
    struct pollfd watched[] = {
        {.fd = redis->fd, .events = POLLIN},
        {.fd = heeds_signal ? stop_signal_fd() : -1, .events = POLLIN},
    };
    while (poll(watched, G_N_ELEMENTS(watched), TIMEOUT_S * 1000) < 0 && errno == EINTR) {
    }
    return watched[0].revents != 0 || (watched[1].revents != 0 && poll(watched, 1, PARTING_MS) > 0);
}

/* The reply may be a refusal. */
static redisReply *exchange(FleetLink *link, const char **words, GError **error)
{
    bool heeds_signal = stop_signal_received() == 0;
    void *reply = NULL;
    if (!send_command(link->redis, words) || !await_reply(link->redis, heeds_signal) ||
        redisGetReply(link->redis, &reply) != REDIS_OK) {
        link->is_in_doubt = true;
        lose_connection(link, error);
    }
    return reply;
}

static bool is_accepted(FleetLink *link, const redisReply *reply, GError **error)
{
    return reply != NULL &&
           (reply->type != REDIS_REPLY_ERROR || explain_refusal(link, reply, error));
}

static bool log_in(FleetLink *link, GError **error)
{
    if (link->password == NULL) {
        return true;
    }
    const char *user = link->endpoint.user != NULL ? link->endpoint.user : "default";
    g_autoptr(redisReply) reply =
        exchange(link, (const char *[]){"AUTH", user, link->password, NULL}, error);
    if (reply != NULL && has_code(reply, "WRONGPASS")) {
        link->may_recover = false;
        return error_set(error, "Redis at %s refused the user or password; check " PASSWORD_ADVICE,
                         link->endpoint.text);
    }
    return is_accepted(link, reply, error);
}

static bool select_database(FleetLink *link, GError **error)
{
    if (link->endpoint.database == 0) {
        return true;
    }
    g_autofree char *number = g_strdup_printf("%u", link->endpoint.database);
    g_autoptr(redisReply) reply = exchange(link, (const char *[]){"SELECT", number, NULL}, error);
    return is_accepted(link, reply, error);
}

static bool connect_once(FleetLink *link, GError **error)
{
    if (link->redis != NULL) {
        return true;
    }
    const struct endpoint *endpoint = &link->endpoint;
    const struct timeval timeout = {.tv_sec = TIMEOUT_S};
    link->redis = endpoint->port != 0
                      ? redisConnectWithTimeout(endpoint->host, endpoint->port, timeout)
                      : redisConnectUnixWithTimeout(endpoint->host, timeout);
    if (link->redis == NULL) {
        return error_set(error, "there is no memory for a connection to Redis");
    }
    if (link->redis->err != 0 || redisSetTimeout(link->redis, timeout) != REDIS_OK) {
        return lose_connection(link, error);
    }
    if (!log_in(link, error) || !select_database(link, error)) {
        disconnect(link);
        return false;
    }
    return true;
}

static bool check_server(FleetLink *link, GError **error)
{
    g_autoptr(redisReply) info = exchange(link, (const char *[]){"INFO", NULL}, error);
    if (info != NULL && has_code(info, "NOPERM")) {
        fputs("lifeguard: cannot check that Redis keeps jobs safely, because this user may not run "
              "INFO; add +info to its ACL\n",
              stderr);
        return true;
    }
    if (info == NULL || info->type != REDIS_REPLY_STRING) {
        return is_accepted(link, info, error);
    }
    link->is_volatile = server_is_volatile(info->str);
    if (!server_check(info->str, error)) {
        g_prefix_error(error, "Redis at %s ", link->endpoint.text);
        return false;
    }
    return true;
}

static bool is_name(const char *name)
{
    size_t length = strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-");
    return length > 0 && length <= MAX_NAME_BYTES && name[length] == '\0';
}

FleetLink *fleet_link_open(const struct fleet_link_options *options, GError **error)
{
    if (!is_name(options->name)) {
        error_set(error, "a fleet's name is 1 to %d letters, digits, dots, hyphens or underscores",
                  MAX_NAME_BYTES);
        return NULL;
    }
    g_autoptr(FleetLink) link = g_new0(FleetLink, 1);
    link->name = g_strdup(options->name);
    link->password = g_strdup(options->password);
    if (!endpoint_parse(options->address, &link->endpoint, error)) {
        return NULL;
    }
    if (link->endpoint.user != NULL && link->password == NULL) {
        error_set(error, "the Redis address names a user; give its password with " PASSWORD_ADVICE);
        return NULL;
    }
    return connect_once(link, error) && check_server(link, error) ? g_steal_pointer(&link) : NULL;
}

void fleet_link_close(FleetLink *link)
{
    disconnect(link);
    for (size_t i = 0; i < SCRIPT_COUNT; i++) {
        g_free(link->digests[i]);
    }
    endpoint_clear(&link->endpoint);
    g_free(link->password);
    g_free(link->name);
    g_free(link);
}

const char *fleet_link_name(const FleetLink *link)
{
    return link->name;
}

bool fleet_link_is_volatile(const FleetLink *link)
{
    return link->is_volatile;
}

char *link_key(const FleetLink *link, const char *name)
{
    return g_strdup_printf("lifeguard:{%s}:%s", link->name, name);
}

bool link_may_recover(const FleetLink *link)
{
    return link->may_recover;
}

bool link_is_in_doubt(const FleetLink *link)
{
    return link->is_in_doubt;
}

/* A script goes by its digest once it has been sent, and in full again if Redis has lost it. */
static redisReply *evaluate(FleetLink *link, enum script script, const char *request,
                            GError **error)
{
    g_autofree char *prefix = link_key(link, "");
    if (link->digests[script] != NULL) {
        const char *words[] = {"EVALSHA", link->digests[script], "1", prefix, request, NULL};
        g_autoptr(redisReply) reply = exchange(link, words, error);
        if (reply == NULL || !has_code(reply, "NOSCRIPT")) {
            return g_steal_pointer(&reply);
        }
    }
    g_autofree char *source = script_source(script);
    g_free(link->digests[script]);
    link->digests[script] = g_compute_checksum_for_string(G_CHECKSUM_SHA1, source, -1);
    return exchange(link, (const char *[]){"EVAL", source, "1", prefix, request, NULL}, error);
}

json_t *link_try_script(FleetLink *link, enum script script, const json_t *request, GError **error)
{
    g_autofree char *text = request != NULL ? json_dumps(request, JSON_COMPACT) : g_strdup("{}");
    g_autoptr(redisReply) reply =
        connect_once(link, error) ? evaluate(link, script, text, error) : NULL;
    if (!is_accepted(link, reply, error)) {
        return NULL;
    }
    link->is_in_doubt = false;
    json_t *value = json_loadb(reply->str, reply->len, 0, NULL);
    if (value == NULL) {
        link->may_recover = false;
        error_set(error, "the keys of fleet '%s' hold something that is not a fleet's", link->name);
    }
    return value;
}

struct outage {
    int64_t since_ns;
    bool is_reported;
};

/* After a failure: waits, and says whether to try again. If so, the error is cleared. */
static bool persists(const FleetLink *link, struct outage *outage, GError **error)
{
    int64_t waited_ns = lg_clock_now(NULL) - outage->since_ns;
    if (!link->may_recover || waited_ns > PATIENCE_NS || stop_signal_wait(RETRY_PAUSE_NS)) {
        return false;
    }
    if (waited_ns > NOTICE_NS && !outage->is_reported) {
        outage->is_reported = true;
        /* On a terminal, the notice takes the place of any progress bar. */
        g_autofree char *fault = terminal_printable((*error)->message);
        fprintf(stderr, "%slifeguard: %s; trying for up to %s\n",
                terminal_is_interactive(stderr) ? "\r\033[K" : "", fault,
                duration_format(PATIENCE_NS).text);
    }
    g_clear_error(error);
    return true;
}

json_t *link_script(FleetLink *link, enum script script, const json_t *request, GError **error)
{
    struct outage outage = {.since_ns = lg_clock_now(NULL)};
    json_t *reply = NULL;
    do {
        reply = link_try_script(link, script, request, error);
    } while (reply == NULL && persists(link, &outage, error));
    return reply;
}

redisReply *link_command(FleetLink *link, const char **words, GError **error)
{
    struct outage outage = {.since_ns = lg_clock_now(NULL)};
    do {
        g_autoptr(redisReply) reply =
            connect_once(link, error) ? exchange(link, words, error) : NULL;
        if (is_accepted(link, reply, error)) {
            return g_steal_pointer(&reply);
        }
    } while (persists(link, &outage, error));
    return NULL;
}
