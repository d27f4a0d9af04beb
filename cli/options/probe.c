/* The options that commands which probe have in common. */
#include "options/probe.h"
#include "options/flag.h"
#include "options/serve.h"

#include "base/error.h"
#include "probe/mask.h"

#include <string.h>

#define MAX_CONCURRENCY 100000
#define MAX_RETRIES 10
#define MAX_REDIRECTS 100

int64_t drain_serving(void *serving)
{
    return serving_begin_drain(serving);
}

static void strike_secrets(char *argument)
{
    g_autofree char *masked = probe_mask(argument);
    size_t same = 0;
    while (argument[same] != '\0' && argument[same] == masked[same]) {
        same++;
    }
    const char *at_sign = strrchr(argument, '@');
    memset(argument + same, '*', strlen(argument + same));
    memset(argument, '*', at_sign != NULL ? (size_t)(at_sign - argument) : 0);
}

enum exit_status run_with_secrets_hidden(const struct command *command, int argc, char **argv,
                                         enum exit_status (*run)(const struct command *, int,
                                                                 char **))
{
    g_auto(GStrv) copy = g_strdupv(argv);
    for (int i = 1; i < argc; i++) {
        /* Short options may be run together, as in -vH. */
        bool is_header = g_regex_match_simple("^(-[a-z]*H[a-z]*|--header|--user-agent)$",
                                              copy[i - 1], G_REGEX_RAW, 0) ||
                         g_regex_match_simple("^--(header|user-agent)=", copy[i], G_REGEX_RAW, 0);
        memset(argv[i], '*', is_header ? strlen(argv[i]) : 0);
        strike_secrets(argv[i]);
    }
    /* Parsing takes words out of the array without freeing them. */
    g_autofree char **words = g_memdup2(copy, (size_t)(argc + 1) * sizeof(char *));
    return run(command, argc, words);
}

void engine_flags_clear(EngineFlags *flags)
{
    char *texts[] = {
        flags->concurrency,   flags->per_host,      flags->connect_timeout,
        flags->timeout,       flags->queue_timeout, flags->retries,
        flags->max_redirects, flags->accept,        flags->ca_file,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_free(texts[i]);
    }
    g_free(flags->max_pause);
    g_free(flags->user_agent);
    g_strfreev(flags->header_entries);
    probe_url_release(flags->sole_site);
    g_clear_pointer(&flags->headers, probe_headers_destroy);
    g_strfreev(flags->allowed_hosts);
    g_strfreev(flags->allowed_nets);
    g_clear_pointer(&flags->guard, probe_guard_destroy);
    g_clear_pointer(&flags->proxies, probe_proxies_destroy);
}

const GOptionEntry *engine_flags_entries(EngineFlags *flags)
{
    const GOptionArg text = G_OPTION_ARG_FILENAME;
    const GOptionArg texts = G_OPTION_ARG_FILENAME_ARRAY;
    const GOptionEntry entries[G_N_ELEMENTS(flags->entries)] = {
        {"concurrency", 'c', 0, text, &flags->concurrency, "Requests at once (default 64)", "N"},
        {"per-host", 0, 0, text, &flags->per_host, "Requests at once to one host (default 4)", "N"},
        {"timeout", 0, 0, text, &flags->timeout, "Limit on one attempt (default 5s)", "TIME"},
        {"connect-timeout", 0, 0, text, &flags->connect_timeout,
         "Limit on DNS, connecting and TLS (default 3s)", "TIME"},
        {"queue-timeout", 0, 0, text, &flags->queue_timeout,
         "Limit on time in the queue (default none)", "TIME"},
        {"max-pause", 0, 0, text, &flags->max_pause,
         "Longest Retry-After to wait out (default 10s)", "TIME"},
        {"retries", 0, 0, text, &flags->retries, "Further attempts, with back-off (default 0)",
         "N"},
        {"max-redirects", 0, 0, text, &flags->max_redirects, "Redirects to follow (default 20)",
         "N"},
        {"accept", 0, 0, text, &flags->accept, "The healthy statuses (default 200-399)", "LIST"},
        {"header", 'H', 0, texts, &flags->header_entries,
         "Send 'HOST Name: ${VARIABLE}', or those in @FILE", "HEADER"},
        {"user-agent", 0, 0, text, &flags->user_agent, "The User-Agent for every host", "TEXT"},
        {"cacert", 0, 0, text, &flags->ca_file, "Trust only these certificates", "FILE"},
        {"public-only", 0, 0, G_OPTION_ARG_NONE, &flags->public_only,
         "Refuse private and other special addresses", NULL},
        {"allow-host", 0, 0, texts, &flags->allowed_hosts,
         "Allow only listed hosts, such as *.example.org", "NAME"},
        {"allow-net", 0, 0, texts, &flags->allowed_nets,
         "Allow only listed networks, even special ones", "CIDR"},
        G_OPTION_ENTRY_NULL,
    };
    return memcpy(flags->entries, entries, sizeof entries);
}

static bool read_limits(const EngineFlags *flags, struct probe_options *options, GError **error)
{
    if (!flag_read_count("concurrency", flags->concurrency, 1, MAX_CONCURRENCY,
                         &options->concurrency, error)) {
        return false;
    }
    /* Unless told otherwise, one slow host never has every place. */
    options->per_host = CLAMP(options->concurrency / 2, 1, options->per_host);
    return flag_read_count("per-host", flags->per_host, 1, MAX_CONCURRENCY, &options->per_host,
                           error) &&
           flag_read_count("retries", flags->retries, 0, MAX_RETRIES, &options->retries, error) &&
           flag_read_count("max-redirects", flags->max_redirects, 0, MAX_REDIRECTS,
                           &options->max_redirects, error) &&
           flag_read_duration("timeout", flags->timeout, FLAG_ABOVE_ZERO, &options->timeout_ns,
                              error) &&
           flag_read_duration("connect-timeout", flags->connect_timeout, FLAG_ABOVE_ZERO,
                              &options->connect_timeout_ns, error) &&
           flag_read_duration("max-pause", flags->max_pause, FLAG_ABOVE_ZERO,
                              &options->max_pause_ns, error) &&
           flag_read_duration("queue-timeout", flags->queue_timeout, FLAG_ABOVE_ZERO,
                              &options->queue_timeout_ns, error);
}

/* An option may be repeated, or hold several values with commas between them. */
static GStrv split_values(GStrv values)
{
    g_autofree char *joined = values != NULL ? g_strjoinv(",", values) : NULL;
    if (joined == NULL) {
        return NULL;
    }
    /* An empty value must stay, to be refused: dropped, it would leave no allow-list at all. */
    GStrv split = joined[0] != '\0' ? g_strsplit(joined, ",", -1) : g_strdupv(values);
    for (size_t i = 0; split[i] != NULL; i++) {
        g_strstrip(split[i]);
    }
    return split;
}

static bool read_guard(EngineFlags *flags, GError **error)
{
    g_auto(GStrv) hosts = split_values(flags->allowed_hosts);
    g_auto(GStrv) nets = split_values(flags->allowed_nets);
    if (!flags->public_only && hosts == NULL && nets == NULL) {
        return true;
    }
    flags->guard = probe_guard_create(flags->public_only, (const char *const *)hosts,
                                      (const char *const *)nets, error);
    return flags->guard != NULL;
}

static bool read_headers(EngineFlags *flags, struct probe_options *options, GError **error)
{
    if (flags->user_agent != NULL) {
        g_autofree char *given = flags->user_agent;
        options->user_agent = flags->user_agent = probe_header_value(given, error);
        if (flags->user_agent == NULL) {
            g_prefix_error(error, "--user-agent: ");
            return false;
        }
    }
    if (flags->header_entries != NULL) {
        options->headers = flags->headers = probe_headers_create(
            (const char *const *)flags->header_entries, flags->sole_site, error);
        if (flags->headers == NULL) {
            g_prefix_error(error, "--header: ");
            return false;
        }
    }
    return true;
}

bool engine_flags_read(EngineFlags *flags, struct probe_options *options, GError **error)
{
    *options = probe_options_default();
    if (!read_limits(flags, options, error) || !read_guard(flags, error) ||
        !read_headers(flags, options, error)) {
        return false;
    }
    flags->proxies = probe_proxies_create(error);
    if (flags->proxies == NULL) {
        return false;
    }
    options->proxies = flags->proxies;
    options->ca_file = flags->ca_file;
    options->guard = flags->guard;
    return flags->accept == NULL || probe_statuses_parse(flags->accept, &options->accept, error);
}

const GOptionEntry *style_flags_entries(struct style_flags *flags)
{
    const GOptionEntry entries[G_N_ELEMENTS(flags->entries)] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &flags->json, "Print JSON Lines", NULL},
        {"csv", 0, 0, G_OPTION_ARG_NONE, &flags->csv, "Print CSV", NULL},
        {"verbose", 'v', 0, G_OPTION_ARG_NONE, &flags->verbose,
         "Add phases and certificate expiry to the table", NULL},
        {"whole-urls", 0, 0, G_OPTION_ARG_NONE, &flags->whole_urls,
         "Show tokens in results' URLs unmasked", NULL},
        G_OPTION_ENTRY_NULL,
    };
    return memcpy(flags->entries, entries, sizeof entries);
}

bool style_flags_read(const struct style_flags *flags, struct probe_style *style, GError **error)
{
    if (flags->json && flags->csv) {
        return error_set(error, "--json and --csv do not go together; choose one");
    }
    enum probe_format plain = flags->csv ? PROBE_FORMAT_CSV : PROBE_FORMAT_TABLE;
    *style = (struct probe_style){
        .format = flags->json ? PROBE_FORMAT_JSON : plain,
        .is_verbose = flags->verbose,
        .has_whole_urls = flags->whole_urls,
        .palette = terminal_palette(stdout),
    };
    return true;
}
