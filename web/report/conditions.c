/* What a result was found under. */
#include "conditions.h"

#include "base/json_text.h"
#include "base/words.h"
#include "format/arrivals.h"
#include "simulate/words.h"

#include <string.h>

static void append_pace(GString *out, const struct load *load)
{
    const struct span *every = &load->every;
    if (load->rate_per_s > 0) {
        g_string_append_printf(out, ", at random at %.4g a second", load->rate_per_s);
    } else if (every->given && every->scale_ns == 0 && every->min_ns == every->max_ns) {
        g_string_append_printf(out, ", one every %s", time_word((double)every->min_ns).text);
    } else if (every->given) {
        g_string_append(out, ", at uneven intervals");
    }
    if (load->peak_count > 0) {
        g_string_append(out, ", with peaks");
    }
}

json_t *loads_json(const Scenario *scenario, int64_t duration_ns)
{
    json_t *texts = json_array();
    for (int i = 0; i < scenario->written_loads; i++) {
        const struct load *load = &scenario->loads[i];
        const char *stage = scenario->stages[load->stage].lineage.key;
        g_autoptr(GString) text = g_string_new(NULL);
        if (duration_ns > 0 && load_is_paced(load)) {
            g_string_printf(text, "requests to %s for %s", stage,
                            time_word((double)duration_ns).text);
        } else {
            g_string_printf(text, "%s request%s to %s", count_word(load->requests).text,
                            plural(load->requests), stage);
        }
        append_pace(text, load);
        if (load->at_once != LG_UNLIMITED) {
            g_string_append_printf(text, ", at most %s at once", count_word(load->at_once).text);
        }
        json_array_append_new(texts, json_text(text->str));
    }
    return texts;
}

static bool has_same_path(const char *a, const char *b)
{
    return strncmp(a, b, strcspn(a, "=") + 1) == 0;
}

/* Commands put defaults before the user's settings, and set a key in order to remove it. Settings
 * of a list's items all count, since each may shift the others. */
static bool is_superseded(GStrv settings, size_t index)
{
    const char *setting = settings[index];
    size_t path_length = strcspn(setting, "=");
    if (g_ascii_isdigit(setting[path_length - 1])) {
        return false;
    }
    for (size_t i = index + 1; settings[i] != NULL; i++) {
        if (has_same_path(setting, settings[i])) {
            return true;
        }
    }
    bool removes = setting[path_length + 1] == '\0';
    return removes && index > 0 && has_same_path(setting, settings[index - 1]);
}

/* A load that runs for a time sends as many requests as that takes. */
static bool is_idle_count(const Scenario *scenario, const char *setting)
{
    if (!g_regex_match_simple("^load\\.\\d+\\.requests=", setting, G_REGEX_RAW, 0)) {
        return false;
    }
    gint64 index = g_ascii_strtoll(setting + strlen("load."), NULL, 10);
    return index < scenario->written_loads && load_is_paced(&scenario->loads[index]);
}

json_t *settings_json(const Scenario *scenario, int64_t duration_ns)
{
    json_t *settings = json_array();
    for (size_t i = 0; scenario->settings[i] != NULL; i++) {
        const char *setting = scenario->settings[i];
        if (!g_str_has_prefix(setting, "expect=") && !is_superseded(scenario->settings, i) &&
            !(duration_ns > 0 && is_idle_count(scenario, setting))) {
            json_array_append_new(settings, json_text(setting));
        }
    }
    return settings;
}
