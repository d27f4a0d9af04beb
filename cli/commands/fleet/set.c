/* lifeguard fleet set: changes limits on every worker. */
#include "shared.h"

#include "fleet/settings.h"
#include "fleet/status.h"

typedef struct {
    char *texts[FLEET_SETTING_COUNT];
    GOptionEntry entries[FLEET_SETTING_COUNT + 1];
} SettingFlags;

static void setting_flags_clear(SettingFlags *flags)
{
    for (size_t i = 0; i < FLEET_SETTING_COUNT; i++) {
        g_free(flags->texts[i]);
    }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SettingFlags, setting_flags_clear)

static const GOptionEntry *setting_flags_entries(SettingFlags *flags)
{
    for (size_t i = 0; i < FLEET_SETTING_COUNT; i++) {
        const struct fleet_setting *setting = &fleet_settings[i];
        flags->entries[i] = (GOptionEntry){
            .long_name = setting->option,
            .arg = G_OPTION_ARG_FILENAME,
            .arg_data = &flags->texts[i],
            .description = setting->help,
            .arg_description = fleet_setting_is_duration(setting) ? "TIME" : "N",
        };
    }
    return flags->entries;
}

static enum exit_status store(const FleetFlags *fleet, const json_t *changes)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(FleetLink) link = fleet_flags_connect(fleet, &error);
    json_auto_t *settings = link != NULL ? fleet_settings_change(link, changes, &error) : NULL;
    if (settings == NULL) {
        return fleet_failed(error);
    }
    g_autoptr(GString) text = g_string_new(NULL);
    fleet_settings_render(settings, text);
    printf("Fleet '%s' now has these settings:\n%s", fleet_link_name(link), text->str);
    return EXIT_FINE;
}

static enum exit_status run(const struct command *command, int argc, char **argv)
{
    g_auto(FleetFlags) fleet = {0};
    g_auto(SettingFlags) flags = {0};
    const GOptionEntry *const groups[] = {setting_flags_entries(&flags),
                                          fleet_flags_entries(&fleet), NULL};
    if (!fleet_parse_options(command, argc, argv, groups)) {
        return EXIT_BAD_INPUT;
    }
    g_autoptr(GError) error = NULL;
    json_auto_t *changes = json_object();
    for (size_t i = 0; i < FLEET_SETTING_COUNT; i++) {
        if (flags.texts[i] != NULL &&
            !fleet_setting_parse(&fleet_settings[i], flags.texts[i], changes, &error)) {
            return command_misused(command, "%s", error->message);
        }
    }
    if (json_object_size(changes) == 0) {
        return command_misused(command, "name a setting, as in --concurrency 128");
    }
    return store(&fleet, changes);
}

const struct command fleet_set_command = {
    .name = "fleet set",
    .arguments = "",
    .summary = "Change limits on every worker while they run",
    .examples = "  lifeguard fleet set --concurrency 128 --per-host 2\n"
                "  lifeguard fleet set --concurrency default\n",
    .run = run,
};
