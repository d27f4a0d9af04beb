/* The option --report. */
#include "options/report.h"
#include "options/output.h"

#include "base/output_file.h"
#include "report/page.h"

ReportOption *report_option_create(void)
{
    ReportOption *option = g_new0(ReportOption, 1);
    option->films = json_array();
    option->entries[0] = (GOptionEntry){
        .long_name = "report",
        .arg = G_OPTION_ARG_FILENAME,
        .arg_data = &option->path,
        .description = "Also write a page that plays it back",
        .arg_description = "FILE.html",
    };
    return option;
}

void report_option_destroy(ReportOption *option)
{
    g_free(option->path);
    json_decref(option->films);
    g_free(option);
}

bool report_option_check(const ReportOption *option, GError **error)
{
    return output_option_check("report", option->path, error);
}

Film *report_option_film(const ReportOption *option, const Scenario *scenario,
                         enum film_source source)
{
    return option->path != NULL ? film_create(scenario, source) : NULL;
}

void report_option_add(ReportOption *option, Film *film, const char *outcome)
{
    if (film != NULL) {
        json_array_append_new(option->films, film_finish(film, outcome));
    }
}

bool report_option_write(const ReportOption *option, GError **error)
{
    if (json_array_size(option->films) == 0) {
        return true;
    }
    g_autoptr(GString) page = page_render_report(option->films);
    return output_file_write(option->path, page->str, page->len, error);
}
