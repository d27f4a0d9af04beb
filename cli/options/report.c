/* The option --report. */
#include "options/report.h"
#include "options/output.h"

#include "base/json_text.h"
#include "base/output_file.h"
#include "report/page.h"

ReportOption *report_option_create(void)
{
    ReportOption *option = g_new0(ReportOption, 1);
    option->playbacks = json_array();
    option->entries[0] = (GOptionEntry){
        .long_name = "report",
        .arg = G_OPTION_ARG_FILENAME,
        .arg_data = &option->path,
        .description = "Also write a page that shows and plays it",
        .arg_description = "FILE.html",
    };
    return option;
}

void report_option_destroy(ReportOption *option)
{
    g_free(option->path);
    json_decref(option->playbacks);
    g_free(option);
}

bool report_option_check(const ReportOption *option, GError **error)
{
    return output_option_check("report", option->path, error);
}

Playback *report_option_playback(const ReportOption *option, const Scenario *scenario,
                                 enum playback_source source)
{
    return option->path != NULL ? playback_create(scenario, source) : NULL;
}

void report_option_add(ReportOption *option, Playback *playback, const char *outcome)
{
    if (playback != NULL) {
        json_array_append_new(option->playbacks, playback_finish(playback, outcome));
    }
}

void report_option_add_unreadable(ReportOption *option, const char *name, const char *message)
{
    json_array_append_new(option->playbacks, json_pack("{so so}", "name", json_text(name), "error",
                                                       json_text(message)));
}

bool report_option_write(const ReportOption *option, GError **error)
{
    if (option->path == NULL || json_array_size(option->playbacks) == 0) {
        return true;
    }
    g_autoptr(GString) page = page_render_report(option->playbacks);
    return output_file_write(option->path, page->str, page->len, error);
}
