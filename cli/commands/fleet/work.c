/* lifeguard fleet work: one worker. */
#include "options/flag.h"
#include "options/probe.h"
#include "options/serve.h"
#include "shared.h"

#include "base/duration.h"
#include "base/error.h"
#include "fleet/settings.h"
#include "fleet/worker.h"

#include <inttypes.h>

#define DEFAULT_LEASE_NS (15 * NS_PER_S)
#define LEAST_LEASE_NS (500 * NS_PER_MS)

static void log_line(const char *line)
{
    fprintf(stderr, "%s\n", line);
}

/* A fleet's jobs wait in Redis, so these options are refused and the help leaves them out. */
static const GOptionEntry *engine_entries(EngineFlags *engine)
{
    engine_flags_entries(engine);
    for (GOptionEntry *entry = engine->entries; entry->long_name != NULL; entry++) {
        bool is_refused =
            entry->arg_data == &engine->queue_timeout || entry->arg_data == &engine->max_pause;
        entry->flags |= is_refused ? G_OPTION_FLAG_HIDDEN : 0;
    }
    return engine->entries;
}

static bool read_options(EngineFlags *engine, const char *lease,
                         struct fleet_worker_options *options, GError **error)
{
    int concurrency = 0;
    if (!flag_read_count("concurrency", engine->concurrency, 1, FLEET_MAX_CONCURRENCY, &concurrency,
                         error) ||
        !engine_flags_read(engine, &options->probe, error) ||
        !flag_read_duration("lease", lease, LEAST_LEASE_NS, &options->lease_ns, error)) {
        return false;
    }
    if (engine->queue_timeout != NULL || engine->max_pause != NULL) {
        return error_set(error, "--%s does not apply: a fleet's jobs wait in Redis",
                         engine->max_pause != NULL ? "max-pause" : "queue-timeout");
    }
    if (engine->per_host == NULL) {
        /* One worker's concurrency says nothing of what the whole fleet may send to a host. */
        options->probe.per_host = probe_options_default().per_host;
    }
    return true;
}

static enum exit_status work(const FleetFlags *fleet, const struct fleet_worker_options *options,
                             const ServeOptions *serve)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(FleetLink) link = fleet_flags_connect(fleet, &error);
    g_autoptr(FleetWorker) worker =
        link != NULL ? fleet_worker_create(link, options, &error) : NULL;
    g_autoptr(Serving) serving =
        worker != NULL ? serving_start(serve, fleet_worker_add_metrics, worker, &error) : NULL;
    if (serving == NULL) {
        return fleet_failed(error);
    }
    bool has_left = fleet_worker_run(worker, drain_serving, serving, &error);
    g_clear_pointer(&serving, serving_stop);
    if (!has_left) {
        return fleet_failed(error);
    }
    struct fleet_worker_figures totals = fleet_worker_figures(worker);
    fprintf(stderr,
            "Left the fleet. Results: %" PRIu64 ", handed back: %" PRIu64 ", dropped: %" PRIu64
            ".\n",
            totals.results, totals.handed_back, totals.dropped);
    return EXIT_FINE;
}

static enum exit_status run(const struct command *command, int argc, char **argv)
{
    g_auto(FleetFlags) fleet = {0};
    g_auto(EngineFlags) engine = {.public_only = TRUE};
    g_auto(ServeOptions) serve = {0};
    g_autofree char *lease = NULL;
    gboolean until_empty = FALSE;
    gboolean whole_urls = FALSE;
    const GOptionEntry own[] = {
        {"lease", 0, 0, G_OPTION_ARG_FILENAME, &lease,
         "Silence until others take its jobs (default 15s)", "TIME"},
        {"until-empty", 0, 0, G_OPTION_ARG_NONE, &until_empty, "Leave when no job is left", NULL},
        {"whole-urls", 0, 0, G_OPTION_ARG_NONE, &whole_urls,
         "Store tokens in results' URLs unmasked", NULL},
        G_OPTION_ENTRY_NULL,
    };
    const GOptionEntry *const groups[] = {fleet_flags_entries(&fleet), own, engine_entries(&engine),
                                          serve_options_entries(&serve), NULL};
    if (!fleet_parse_options(command, argc, argv, groups)) {
        return EXIT_BAD_INPUT;
    }
    g_autoptr(GError) error = NULL;
    struct fleet_worker_options options = {
        .lease_ns = DEFAULT_LEASE_NS,
        .ends_when_empty = until_empty,
        .has_whole_urls = whole_urls,
        .log = log_line,
    };
    if (!read_options(&engine, lease, &options, &error)) {
        return command_misused(command, "%s", error->message);
    }
    return work(&fleet, &options, &serve);
}

const struct command fleet_work_command = {
    .name = "fleet work",
    .arguments = "",
    .summary = "Take jobs and probe them; --public-only is always on",
    .examples = "  lifeguard fleet work --redis redis.internal:6379 --serve 0.0.0.0:9464\n"
                "  lifeguard fleet work --allow-net 10.1.0.0/16 --until-empty\n",
    .run = run,
};
