/* What tuning found, for a terminal and as CSV. */
#include "studies/render.h"

#include "base/table.h"
#include "check/render.h"
#include "simulate/words.h"

static char *attainment_text(const Tuning *tuning)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < tuning->goal.limit_count; i++) {
        g_string_append_printf(text, "%s %s, ", tuning->goal.limits[i].name,
                               time_word(tuning->attainment.latencies_ns[i]).text);
    }
    g_string_append_printf(text, "%s lost", percent_word(tuning->attainment.lost).text);
    if (tuning->runs > 1) {
        g_string_append_printf(text, " in the worst of %d runs", tuning->runs);
    }
    return g_string_free(text, FALSE);
}

/* The header and a row for each knob. */
static Table *sizes_table(const Tuning *tuning, const char *const header[4])
{
    Table *table = table_create("llrr");
    for (int i = 0; i < 4; i++) {
        table_add(table, "%s", header[i]);
    }
    for (guint i = 0; i < tuning->knobs->len && tuning->outcome == TUNING_FOUND; i++) {
        const struct knob *knob = &g_array_index(tuning->knobs, struct knob, i);
        table_add(table, "%s", knob->name);
        table_add(table, "%s", knob->is_pool ? "threads" : "permits");
        table_add(table, "%d", knob->was);
        table_add(table, "%d", knob->size);
    }
    return table;
}

static void append_settings(const Tuning *tuning, const char *prefix, const struct palette *palette,
                            GString *out)
{
    if (tuning->settings[0] != NULL) {
        settings_render(tuning->settings, prefix, palette, out);
    } else {
        paragraph(out, prefix, "the scenario's own sizes");
    }
}

static void append_found(const Tuning *tuning, const struct palette *palette, GString *out)
{
    g_autoptr(Table) table = sizes_table(tuning, (const char *[]){"Name", "", "Now", "Needs"});
    g_autofree char *attained = attainment_text(tuning);
    g_autofree char *margin = margin_text(tuning->checked, tuning->proof);
    table_render(table, "", out);
    g_string_append_c(out, '\n');
    paragraph(out, "Goal:     ", "%smet%s, with %s", palette->good, palette->reset, attained);
    paragraph(out, "Proved:   ", "%s%s", margin,
              tuning->proof->any_load ? ""
                                      : " That covers this load only; 'lifeguard check' on the "
                                        "scenario may have a fix that holds at any.");
    append_settings(tuning, "Use:      ", palette, out);
}

static void append_unsafe(const Tuning *tuning, const struct palette *palette, GString *out)
{
    g_autofree char *margin = margin_text(tuning->checked, tuning->proof);
    paragraph(out, "", "%sNo sizes to recommend:%s none that meet the goal were proved safe.",
              palette->bad, palette->reset);
    paragraph(out, "", "For the smallest that meet it, the verdict is '%s'. %s",
              verdict_name(tuning->proof->verdict), margin);
    g_string_append(out, "For fixes to the design, try 'lifeguard check' with\n");
    append_settings(tuning, "  ", palette, out);
}

static void append_too_slow(const Tuning *tuning, const struct palette *palette, GString *out)
{
    g_autofree char *attained = attainment_text(tuning);
    paragraph(out, "", "%sNo sizes to recommend:%s none that were tried meet the goal.",
              palette->bad, palette->reset);
    paragraph(out, "", "With as much of each size as it can use, the design has %s.%s", attained,
              tuning->attainment.is_troubled ? " It still stalls, freezes or falls behind." : "");
    if (tuning->attainment.longest_wait_ns > (double)goal_loosest_ns(&tuning->goal)) {
        paragraph(out, "", "A pool or permit cannot keep up: its mean wait is %s.",
                  time_word(tuning->attainment.longest_wait_ns).text);
    }
    if (tuning->attainment.lost > tuning->goal.most_lost) {
        paragraph(out, "", "The goal lets it lose %s; a clause such as 'lost<5%%' changes that.",
                  percent_word(tuning->goal.most_lost).text);
    }
}

void tuning_render(const Tuning *tuning, const struct palette *palette, GString *out)
{
    append_heading(out, tuning->scenario, palette);
    if (tuning->outcome == TUNING_FOUND) {
        append_found(tuning, palette, out);
    } else if (tuning->outcome == TUNING_UNSAFE) {
        append_unsafe(tuning, palette, out);
    } else {
        append_too_slow(tuning, palette, out);
    }
}

void tuning_render_csv(const Tuning *tuning, GString *out)
{
    g_autoptr(Table) table = sizes_table(tuning, (const char *[]){"name", "kind", "was", "size"});
    table_render_csv(table, out);
}
