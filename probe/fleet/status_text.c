/* The state of a fleet, for people. */
#include "fleet/status.h"

#include "base/duration.h"
#include "base/json_text.h"
#include "base/table.h"
#include "base/terminal.h"
#include "fleet/settings.h"

void fleet_settings_render(const json_t *settings, GString *out)
{
    g_autoptr(Table) table = table_create("ll");
    for (size_t i = 0; i < FLEET_SETTING_COUNT; i++) {
        const struct fleet_setting *setting = &fleet_settings[i];
        table_add(table, "%s", setting->option);
        if (json_object_get(settings, setting->field) == NULL) {
            table_add(table, "each worker's own");
        } else if (fleet_setting_is_duration(setting)) {
            table_add(table, "%s", duration_format(json_get_ns(settings, setting->field)).text);
        } else {
            table_add(table, "%lld", json_get_count(settings, setting->field));
        }
    }
    table_render(table, "  ", out);
}

static void render_counts(const json_t *status, GString *out)
{
    g_string_append_printf(out, "  Backlog  %lld: %lld waiting, %lld in work, %lld put off\n",
                           json_get_count(status, "backlog"), json_get_count(status, "waiting"),
                           json_get_count(status, "working"), json_get_count(status, "put_off"));
    g_string_append_printf(out, "  Results  %lld\n  Dead     %lld\n",
                           json_get_count(status, "results"), json_get_count(status, "dead"));

    const json_t *hosts = json_object_get(status, "open_hosts");
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(hosts); i++) {
        const char *host = json_string_value(json_array_get(hosts, i));
        g_autofree char *shown = terminal_line(host != NULL ? host : "");
        g_string_append_printf(text, "%s%s", i > 0 ? ", " : "", shown);
    }
    long long more = json_get_count(status, "open_breakers") - (long long)json_array_size(hosts);
    if (more > 0) {
        g_string_append_printf(text, " and %lld more", more);
    }
    if (text->len > 0) {
        terminal_wrap(out, "  Paused   ", text->str);
    }
}

static void render_pool(const char *name, const json_t *pool, GString *out)
{
    g_autofree char *shown = terminal_line(name);
    g_autofree char *text = g_strdup_printf(
        "pool %s: threads %lld, active %lld, suspended %lld, queued %lld, completed %lld", shown,
        json_get_count(pool, "threads"), json_get_count(pool, "active"),
        json_get_count(pool, "suspended"), json_get_count(pool, "queued"),
        json_get_count(pool, "completed"));
    terminal_wrap(out, "    ", text);
}

static void render_worker(const json_t *worker, const struct palette *palette, GString *out)
{
    g_autofree char *name = terminal_line(json_get_text(worker, "name"));
    g_autofree char *state = terminal_line(json_get_text(worker, "state"));
    const char *colour = g_str_equal(state, "working") ? palette->good : palette->warning;
    g_string_append_printf(out, "  %s  %s%s%s, heard %s ago\n", name, colour, state, palette->reset,
                           duration_format(json_get_ns(worker, "seen_ms_ago")).text);
    g_string_append_printf(out, "    jobs %lld of %lld, per host %lld, results %lld\n",
                           json_get_count(worker, "jobs"), json_get_count(worker, "concurrency"),
                           json_get_count(worker, "per_host"), json_get_count(worker, "results"));
    const char *pool_name = NULL;
    json_t *pool = NULL;
    json_t *pools = json_object_get(worker, "pools");
    json_object_foreach (pools, pool_name, pool) {
        render_pool(pool_name, pool, out);
    }
}

void fleet_status_render(const json_t *status, const struct palette *palette, GString *out)
{
    g_string_append_printf(out, "%sFleet '%s'%s\n", palette->bold, json_get_text(status, "name"),
                           palette->reset);
    render_counts(status, out);
    g_string_append_printf(out, "\n%sSettings%s\n", palette->bold, palette->reset);
    fleet_settings_render(json_object_get(status, "settings"), out);

    const json_t *workers = json_object_get(status, "workers");
    g_string_append_printf(out, "\n%sWorkers%s\n", palette->bold, palette->reset);
    if (json_array_size(workers) == 0) {
        g_string_append(out, "  None. Start one with 'lifeguard fleet work'.\n");
    }
    for (size_t i = 0; i < json_array_size(workers); i++) {
        render_worker(json_array_get(workers, i), palette, out);
    }
}
