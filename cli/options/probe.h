/* The options that commands which probe have in common, as groups for command_parse. */
#pragma once

#include "command.h"

#include "probe/options.h"
#include "probe/render.h"

/* Limits, time limits, retries, healthy statuses, trust and the guard. Declare it as
 * `g_auto(EngineFlags) flags = {0}`. */
typedef struct {
    char *concurrency;
    char *per_host;
    char *connect_timeout;
    char *timeout;
    char *queue_timeout;
    char *max_pause;
    char *retries;
    char *max_redirects;
    char *accept;
    char *ca_file;
    gboolean public_only; /* set it before parsing to make it the default */
    GStrv allowed_hosts;
    GStrv allowed_nets;
    GStrv header_entries;
    char *user_agent;
    ProbeUrl *sole_site; /* set it before reading, if all URLs are on this one's host */
    ProbeHeaders *headers;
    ProbeGuard *guard;
    ProbeProxies *proxies;
    GOptionEntry entries[16];
} EngineFlags;

void engine_flags_clear(EngineFlags *flags);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EngineFlags, engine_flags_clear)
const GOptionEntry *engine_flags_entries(EngineFlags *flags);

/* The options point into the flags, so an engine made with them must be destroyed first. */
bool engine_flags_read(EngineFlags *flags, struct probe_options *options, GError **error);

/* --json, --csv, --verbose and --whole-urls. Starts as all zeros. */
struct style_flags {
    gboolean json;
    gboolean csv;
    gboolean verbose;
    gboolean whole_urls;
    GOptionEntry entries[5];
};

const GOptionEntry *style_flags_entries(struct style_flags *flags);
bool style_flags_read(const struct style_flags *flags, struct probe_style *style, GError **error);

/* serving_begin_drain, as the `begin_drain` callback of a session or a worker. */
int64_t drain_serving(void *serving);

/* Runs a command on a copy of its arguments. In the originals, which every user of the machine can
 * read in the process list, whatever could be a secret is struck out. */
enum exit_status run_with_secrets_hidden(const struct command *command, int argc, char **argv,
                                         enum exit_status (*run)(const struct command *, int,
                                                                 char **));
