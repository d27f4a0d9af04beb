/* lifeguard compare: designs side by side. */
#include "options/simulate.h"

#include "base/json_text.h"
#include "base/stop_signal.h"
#include "simulate/render.h"
#include "studies/render.h"

/* All are read first, so that a slip in the last does not wait for the others to be simulated. */
static GPtrArray *load_all(const char *const *names, const ScenarioOptions *changes, GError **error)
{
    g_autoptr(GPtrArray) scenarios =
        g_ptr_array_new_with_free_func((GDestroyNotify)scenario_destroy);
    for (; *names != NULL; names++) {
        Scenario *scenario = scenario_options_load(changes, *names, error);
        if (scenario == NULL) {
            return NULL;
        }
        g_ptr_array_add(scenarios, scenario);
    }
    return g_steal_pointer(&scenarios);
}

static GPtrArray *contend(const GPtrArray *scenarios, const struct simulate_options *options,
                          ReportOption *report, GError **error)
{
    g_autoptr(GPtrArray) contenders =
        g_ptr_array_new_with_free_func((GDestroyNotify)contender_destroy);
    for (guint i = 0; i < scenarios->len; i++) {
        Contender *contender = contender_create(scenarios->pdata[i], options, error);
        if (contender == NULL) {
            return NULL;
        }
        g_ptr_array_add(contenders, contender);
        json_auto_t *comparison = comparison_json(contenders);
        json_t *design = json_array_get(json_object_get(comparison, "designs"), i);
        if (!simulate_check_uninterrupted(error) ||
            !simulate_add_to_report(report, contender->simulation, options, "compare",
                                    json_incref(design), error)) {
            return NULL;
        }
    }
    return report_option_write(report, error) ? g_steal_pointer(&contenders) : NULL;
}

static void print(const GPtrArray *contenders, const SimulateFlags *flags)
{
    g_autoptr(GString) out = g_string_new(NULL);
    if (flags->json) {
        json_print_line(stdout, comparison_json(contenders));
    } else if (flags->csv) {
        comparison_render_csv(contenders, out);
    } else {
        comparison_render(contenders, terminal_palette(stdout), out);
    }
    fputs(out->str, stdout);
}

static enum exit_status run(const struct command *command, int argc, char **argv)
{
    g_autoptr(ScenarioOptions) changes = scenario_options_create();
    g_auto(SimulateFlags) flags = {0};
    g_autoptr(ReportOption) report = report_option_create();
    const GOptionEntry *groups[] = {changes->entries, simulate_flags_entries(&flags),
                                    report->entries, NULL};
    g_auto(GStrv) names = command_parse(command, argc, argv, groups);
    if (names == NULL) {
        return EXIT_BAD_INPUT;
    }
    bool is_default = names[0] == NULL;
    g_autoptr(GError) error = NULL;
    struct simulate_options options;
    if (!simulate_flags_read(&flags, is_default ? compare_default_settings : NULL, changes,
                             &options, &error)) {
        return command_misused(command, "%s", error->message);
    }
    g_autoptr(GPtrArray) scenarios = load_all(
        is_default ? compare_default_designs : (const char *const *)names, changes, &error);
    if (scenarios == NULL || !report_option_check(report, &error) || !stop_signal_watch(&error)) {
        return command_failed(error);
    }
    g_autoptr(GPtrArray) contenders = contend(scenarios, &options, report, &error);
    simulate_flags_hide_progress(&flags);
    if (contenders == NULL) {
        return simulate_failed(error);
    }
    print(contenders, &flags);
    return EXIT_FINE;
}

const struct command compare_command = {
    .name = "compare",
    .arguments = "[SCENARIO...]",
    .summary = "Set designs side by side; by default, the shared pool and fixes",
    .examples = "  lifeguard compare\n"
                "  lifeguard compare --rate 1/s --for 1d\n"
                "  lifeguard compare today.yaml proposed.yaml --csv\n",
    .run = run,
};
