/* The SCENARIO argument, and the options that change it. */
#include "options/scenario.h"

ScenarioOptions *scenario_options_create(void)
{
    ScenarioOptions *options = g_new0(ScenarioOptions, 1);
    options->entries[0] = (GOptionEntry){"requests",
                                         0,
                                         0,
                                         G_OPTION_ARG_FILENAME,
                                         &options->requests,
                                         "Set the first load's requests",
                                         "N"};
    options->entries[1] = (GOptionEntry){"set",
                                         0,
                                         0,
                                         G_OPTION_ARG_FILENAME_ARRAY,
                                         &options->settings,
                                         "Set any value: pools.shared.threads=8",
                                         "PATH=VALUE"};
    options->entries[2] = (GOptionEntry){
        "expect", 0, 0, G_OPTION_ARG_FILENAME, &options->expect, "Expect safe, stall or deadlock",
        "VERDICT"};
    return options;
}

void scenario_options_destroy(ScenarioOptions *options)
{
    g_free(options->requests);
    g_strfreev(options->settings);
    g_free(options->expect);
    g_free(options);
}

static void add_setting(GStrvBuilder *settings, const char *path, const char *value)
{
    /* An empty value would remove the key. */
    g_autofree char *setting = g_strconcat(path, "=", value[0] != '\0' ? value : "''", NULL);
    g_strv_builder_add(settings, setting);
}

Scenario *scenario_options_load(const ScenarioOptions *options, const char *argument,
                                GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (options->requests != NULL || options->settings != NULL) {
        /* The file's verdict was about the design as written. */
        add_setting(builder, "expect", "safe");
    }
    if (options->settings != NULL) {
        g_strv_builder_addv(builder, (const char **)options->settings);
    }
    if (options->requests != NULL) {
        add_setting(builder, "load.0.requests", options->requests);
    }
    if (options->expect != NULL) {
        add_setting(builder, "expect", options->expect);
    }
    g_auto(GStrv) settings = g_strv_builder_end(builder);
    return scenario_load(argument, (const char *const *)settings, error);
}
