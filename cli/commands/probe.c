/* lifeguard probe: which of these sites are alive? */
#include "options/probe.h"
#include "command.h"
#include "options/flag.h"
#include "options/serve.h"

#include "base/duration.h"
#include "base/error.h"
#include "probe/session.h"

#include <string.h>

#define DEFAULT_DOWN_AFTER 3

typedef struct {
    GStrv files;
    char *column;
    char *order;
    char *every;
    char *rounds;
    char *down_after;
    char *history;
    char *history_limit;
    EngineFlags engine;
    struct style_flags style;
    ServeOptions serve;
} Flags;

static void flags_clear(Flags *flags)
{
    g_strfreev(flags->files);
    g_free(flags->column);
    g_free(flags->order);
    g_free(flags->every);
    g_free(flags->rounds);
    g_free(flags->down_after);
    g_free(flags->history);
    g_free(flags->history_limit);
    engine_flags_clear(&flags->engine);
    serve_options_clear(&flags->serve);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Flags, flags_clear)

struct plan {
    struct probe_options engine;
    struct probe_style style;
    bool has_rounds;
    struct probe_rounds_options rounds;
    struct probe_batch_options batch;
};

static GStrv parse_flags(const struct command *command, int argc, char **argv, Flags *flags)
{
    const GOptionArg text = G_OPTION_ARG_FILENAME;
    const GOptionEntry own[] = {
        {"input", 'i', 0, G_OPTION_ARG_FILENAME_ARRAY, &flags->files,
         "Read a list, CSV or TSV; - is standard input", "FILE"},
        {"column", 0, 0, text, &flags->column, "The column of URLs: a title, a number or 'none'",
         "COLUMN"},
        {"order", 0, 0, text, &flags->order, "Print in 'input' order, or as 'finished'", "ORDER"},
        {"every", 0, 0, text, &flags->every, "Probe in rounds, this far apart", "TIME"},
        {"rounds", 0, 0, text, &flags->rounds, "End after this many rounds", "N"},
        {"down-after", 0, 0, text, &flags->down_after,
         "Failures in a row that mean down (default 3)", "N"},
        {"history", 0, 0, text, &flags->history, "Keep the rounds' results across restarts",
         "FILE"},
        {"history-limit", 0, 0, text, &flags->history_limit,
         "Keep the figures, and drop old records past this", "SIZE"},
        G_OPTION_ENTRY_NULL,
    };
    const GOptionEntry *const groups[] = {
        own,
        style_flags_entries(&flags->style),
        engine_flags_entries(&flags->engine),
        serve_options_entries(&flags->serve),
        NULL,
    };
    return command_parse(command, argc, argv, groups);
}

static bool read_history_limit(const Flags *flags, int64_t *bytes, GError **error)
{
    if (flags->history_limit == NULL) {
        return true;
    }
    if (!g_regex_match_simple("^[1-9]\\d{0,5} ?[kmg]b?$", flags->history_limit,
                              G_REGEX_RAW | G_REGEX_CASELESS, 0)) {
        return error_set(error, "--history-limit: '%s' is not a size such as 500MB or 2GB",
                         flags->history_limit);
    }
    char *unit = NULL;
    *bytes = g_ascii_strtoll(flags->history_limit, &unit, 10) * 1000;
    *bytes *= strpbrk(unit, "mMgG") != NULL ? 1000 : 1;
    *bytes *= strpbrk(unit, "gG") != NULL ? 1000 : 1;
    return flags->history != NULL || error_set(error, "--history-limit needs --history");
}

/* With a history and no --every there is one round, for cron to repeat. */
static bool read_rounds(const Flags *flags, struct plan *plan, GError **error)
{
    plan->has_rounds = flags->every != NULL || flags->history != NULL;
    if (flags->rounds != NULL && flags->every == NULL) {
        return error_set(error, "--rounds needs --every");
    }
    if (flags->down_after != NULL && !plan->has_rounds) {
        return error_set(error, "--down-after needs --every or --history");
    }
    struct probe_rounds_options *rounds = &plan->rounds;
    *rounds = (struct probe_rounds_options){
        .every_ns = NS_PER_S,
        .rounds = flags->every != NULL ? 0 : 1,
        .down_after = DEFAULT_DOWN_AFTER,
        .history_path = flags->history,
    };
    plan->engine.fresh_connections = plan->has_rounds;
    return read_history_limit(flags, &rounds->history_limit_bytes, error) &&
           flag_read_duration("every", flags->every, FLAG_ABOVE_ZERO, &rounds->every_ns, error) &&
           flag_read_count("rounds", flags->rounds, 1, G_MAXINT, &rounds->rounds, error) &&
           flag_read_count("down-after", flags->down_after, 1, G_MAXINT, &rounds->down_after,
                           error);
}

static bool read_plan(Flags *flags, struct plan *plan, GError **error)
{
    plan->batch = (struct probe_batch_options){
        .in_input_order = flags->order == NULL || strcmp(flags->order, "input") == 0,
        .shows_progress = !flags->serve.top,
    };
    if (!plan->batch.in_input_order && strcmp(flags->order, "finished") != 0) {
        return error_set(error, "--order: '%s' is neither 'input' nor 'finished'", flags->order);
    }
    return engine_flags_read(&flags->engine, &plan->engine, error) &&
           style_flags_read(&flags->style, &plan->style, error) && read_rounds(flags, plan, error);
}

static bool probe(const struct plan *plan, const ServeOptions *serve, ProbeInput *input,
                  ProbeSummary *summary, GError **error)
{
    g_autoptr(ProbeBoard) board = serve->address != NULL ? probe_board_create() : NULL;
    g_autoptr(ProbeEngine) engine = probe_engine_create(&plan->engine, error);
    if (engine == NULL) {
        return false;
    }
    if (probe_engine_concurrency(engine) < plan->engine.concurrency) {
        fprintf(stderr, "lifeguard: file descriptors allow only %d requests at once\n",
                probe_engine_concurrency(engine));
    }
    g_autoptr(Serving) serving =
        serving_start(serve, board != NULL ? probe_board_add_metrics : NULL, board, error);
    if (serving == NULL) {
        return false;
    }
    const struct probe_session session = {engine,      input,         board,
                                          plan->style, drain_serving, serving};
    return plan->has_rounds ? probe_rounds_run(&session, &plan->rounds, summary, error)
                            : probe_batch_run(&session, &plan->batch, summary, error);
}

static enum exit_status conclude(const struct plan *plan, const ProbeSummary *summary)
{
    uint64_t results = summary->outcomes[PROBE_OK] + probe_summary_not_ok(summary);
    bool is_cut_short = summary->causes[PROBE_CAUSE_STOPPED] > 0 || summary->has_unread_input;
    if (results == 0 && !is_cut_short && summary->rounds == 0) {
        fputs("lifeguard: there is no URL to probe\n", stderr);
        return EXIT_BAD_INPUT;
    }
    FILE *stream = plan->style.format == PROBE_FORMAT_TABLE ? stdout : stderr;
    g_autoptr(GString) text = g_string_new(stream == stdout ? "\n" : "");
    probe_summary_render(summary, terminal_palette(stream), text);
    fputs(text->str, stream);

    if (summary->bad_lines > 0) {
        return EXIT_BAD_INPUT;
    }
    if (probe_summary_not_ok(summary) > 0) {
        return EXIT_FINDING;
    }
    /* A signal is how rounds usually end, so earlier rounds' results stand. */
    bool is_decided = plan->has_rounds ? results > 0 : !is_cut_short;
    return is_decided ? EXIT_FINE : EXIT_UNDECIDED;
}

/* The first URL, if all the others are on its host. */
static ProbeUrl *find_sole_site(GStrv urls)
{
    g_autoptr(ProbeUrl) first = probe_url_parse(urls[0], NULL);
    for (; first != NULL && *urls != NULL; urls++) {
        g_autoptr(ProbeUrl) url = probe_url_parse(*urls, NULL);
        if (url == NULL || strcmp(*urls, "-") == 0 || strcmp(url->host, first->host) != 0) {
            return NULL;
        }
    }
    return g_steal_pointer(&first);
}

static enum exit_status parse_and_probe(const struct command *command, int argc, char **argv)
{
    g_auto(Flags) flags = {0};
    g_auto(GStrv) urls = parse_flags(command, argc, argv, &flags);
    if (urls == NULL) {
        return EXIT_BAD_INPUT;
    }
    if (urls[0] == NULL && flags.files == NULL) {
        return command_misused(command, "name a URL, or a list with --input");
    }
    g_autoptr(GError) error = NULL;
    flags.engine.sole_site = flags.files == NULL ? find_sole_site(urls) : NULL;
    struct plan plan = {0};
    if (!read_plan(&flags, &plan, &error)) {
        return command_misused(command, "%s", error->message);
    }
    g_autoptr(ProbeInput) input = probe_input_open(
        (const char *const *)urls, (const char *const *)flags.files, flags.column, &error);
    g_auto(ProbeSummary) summary = {0};
    if (input == NULL || !probe(&plan, &flags.serve, input, &summary, &error)) {
        return command_failed(error);
    }
    return conclude(&plan, &summary);
}

static enum exit_status run(const struct command *command, int argc, char **argv)
{
    return run_with_secrets_hidden(command, argc, argv, parse_and_probe);
}

const struct command probe_command = {
    .name = "probe",
    .arguments = "URL...",
    .summary = "Say which sites are alive, once or in rounds",
    .examples = "  lifeguard probe example.org http://localhost:8080/health\n"
                "  lifeguard probe --input urls.txt --public-only --csv > results.csv\n"
                "  lifeguard probe --input urls.txt --every 30s --history uptime.jsonl\n",
    .run = run,
};
