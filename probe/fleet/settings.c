/* The settings that hold for every worker. Their defaults are in lua/store.lua. */
#include "fleet/settings.h"

#include "base/duration.h"
#include "base/error.h"
#include "call.h"

#include <string.h>

#define HOUR_MS 3600000

const struct fleet_setting fleet_settings[FLEET_SETTING_COUNT] = {
    {"concurrency", "concurrency", 1, FLEET_MAX_CONCURRENCY, "Jobs at once in each worker"},
    {"per-host", "per_host", 1, FLEET_MAX_CONCURRENCY, "Requests at once to one host, in all"},
    {"breaker-failures", "breaker_failures", 1, 1000000,
     "Failures in a row that pause a host (default 5)"},
    {"breaker-slow", "breaker_slow_ms", 1, HOUR_MS, "A probe this slow counts as one (default 3s)"},
    {"breaker-pause", "breaker_pause_ms", 1, HOUR_MS, "How long a host is paused (default 10s)"},
    {"breaker-put-offs", "breaker_put_offs", 0, 100, "How often a job may be put off (default 3)"},
};

bool fleet_setting_is_duration(const struct fleet_setting *setting)
{
    return g_str_has_suffix(setting->field, "_ms");
}

static bool parse_value(const struct fleet_setting *setting, const char *text, int64_t *value,
                        GError **error)
{
    if (!fleet_setting_is_duration(setting)) {
        return g_ascii_string_to_signed(text, 10, setting->min, setting->max, value, NULL) ||
               error_set(error, "'%s' is not a whole number from %d to %d, or 'default'", text,
                         setting->min, setting->max);
    }
    if (!duration_parse(text, value, error)) {
        return false;
    }
    *value /= NS_PER_MS;
    return (*value >= setting->min && *value <= setting->max) ||
           error_set(error, "'%s' is not from %s to %s", text,
                     duration_format(setting->min * NS_PER_MS).text,
                     duration_format(setting->max * NS_PER_MS).text);
}

bool fleet_setting_parse(const struct fleet_setting *setting, const char *text, json_t *changes,
                         GError **error)
{
    bool is_unset = strcmp(text, "default") == 0;
    int64_t value = 0;
    if (!is_unset && !parse_value(setting, text, &value, error)) {
        g_prefix_error(error, "--%s: ", setting->option);
        return false;
    }
    json_object_set_new(changes, setting->field, is_unset ? json_null() : json_integer(value));
    return true;
}

json_t *fleet_settings_change(FleetLink *link, const json_t *changes, GError **error)
{
    return link_script(link, SCRIPT_SET, changes, error);
}
