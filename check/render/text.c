/* A review for a terminal. */
#include "check/render.h"

#include "base/deadlock_text.h"

#include <string.h>

/* A longer story shows this many sentences from each end. */
#define STORY_END_SENTENCES 12

static void append_paragraph(GString *out, const char *prefix, const char *text)
{
    g_autofree char *printable = terminal_printable(text);
    terminal_wrap(out, prefix, printable);
}

static void append_heading(GString *out, const struct palette *palette, const char *heading)
{
    g_string_append_printf(out, "\n%s%s%s\n", palette->bold, heading, palette->reset);
}

void review_render_summary(const Review *review, const struct palette *palette, GString *out)
{
    const Scenario *scenario = review->scenario;
    enum verdict verdict = review->result->verdict;
    const char *colour = verdict == VERDICT_SAFE       ? palette->good
                         : verdict == VERDICT_DEADLOCK ? palette->bad
                                                       : palette->warning;
    g_autofree char *file = terminal_printable(scenario->file);
    g_string_append_printf(out, "%s%s:%s %s%s%s", palette->bold, file, palette->reset, colour,
                           verdict_name(verdict), palette->reset);
    if (review_is_finding(review)) {
        g_string_append_printf(out, ", but expected %s", verdict_name(scenario->expect));
    } else if (verdict == VERDICT_STALL || verdict == VERDICT_DEADLOCK) {
        g_string_append(out, ", as expected");
    }
    g_string_append_c(out, '\n');
    g_autofree char *margin = margin_text(scenario, review->result);
    append_paragraph(out, "  ", margin);
    g_auto(GStrv) reliances = reliance_texts(review->reliances);
    for (size_t i = 0; reliances[i] != NULL; i++) {
        append_paragraph(out, "  ", reliances[i]);
    }
}

static void append_story(GString *out, GStrv story)
{
    guint count = g_strv_length(story);
    for (guint i = 0; i < count; i++) {
        if (i < STORY_END_SENTENCES || count - i <= STORY_END_SENTENCES) {
            g_autofree char *number = g_strdup_printf("%3u. ", i + 1);
            append_paragraph(out, number, story[i]);
        } else if (i == STORY_END_SENTENCES) {
            g_string_append(out, "     ... (--json has them all)\n");
        }
    }
}

static char *settings_text(GStrv settings)
{
    GString *out = g_string_new(NULL);
    for (size_t i = 0; settings[i] != NULL; i++) {
        bool is_plain = g_regex_match_simple("^[\\w.=-]*$", settings[i], 0, 0);
        g_autofree char *word = is_plain ? g_strdup(settings[i]) : g_shell_quote(settings[i]);
        g_string_append_printf(out, "%s--set %s", i > 0 ? " " : "", word);
    }
    return g_string_free(out, FALSE);
}

void settings_render(GStrv settings, const char *prefix, const struct palette *palette,
                     GString *out)
{
    g_autofree char *whole = settings_text(settings);
    int indent = (int)strlen(prefix);
    bool fits = terminal_width(whole) + indent <= TERMINAL_COLUMNS;
    g_string_append_printf(out, "%s%s", prefix, palette->accent);
    for (size_t i = 0; settings[i] != NULL; i++) {
        if (i > 0) {
            g_string_append_printf(out, fits ? " " : " \\\n%*s", indent, "");
        }
        g_autofree char *option = settings_text((char *[]){settings[i], NULL});
        g_string_append(out, option);
    }
    g_string_append_printf(out, "%s\n", palette->reset);
}

static void append_freedoms(GString *out, const Review *review, const struct palette *palette)
{
    if (review->freedoms->len > 0) {
        append_heading(out, palette, "What this schedule needs of the runtime");
    }
    for (guint i = 0; i < review->freedoms->len; i++) {
        const struct freedom_use *use = &g_array_index(review->freedoms, struct freedom_use, i);
        g_autofree char *text = freedom_text(review->scenario, use);
        g_autofree char *setting = freedom_setting(review->scenario, use);
        append_paragraph(out, "  - ", text);
        if (setting != NULL) {
            settings_render((char *[]){setting, NULL}, "      ", palette, out);
        }
    }
}

void review_render_fixes(const Review *review, const struct palette *palette, GString *out)
{
    append_heading(out, palette, "Fixes, each one checked");
    for (guint i = 0; i < review->fixes->len; i++) {
        const struct fix *fix = &g_array_index(review->fixes, struct fix, i);
        g_autofree char *text = fix_text(review->scenario, fix);
        append_paragraph(out, "  - ", text);
        settings_render(fix->settings, "      ", palette, out);
    }
    if (review->fixes_cut_short) {
        append_paragraph(out, "  ", "Not all were tried. A longer --timeout allows more.");
    } else if (review->fixes->len == 0) {
        append_paragraph(
            out, "  ",
            "No change of sizes, pools or caps was shown to be enough. Change what the "
            "steps above wait for, and check again.");
    }
}

void review_render(const Review *review, const struct palette *palette, GString *out)
{
    review_render_summary(review, palette, out);
    g_autofree char *reason = reason_text(review);
    append_paragraph(out, "  ", reason);
    if (review->frozen == NULL) {
        return;
    }
    append_heading(out, palette,
                   review->result->verdict == VERDICT_STALL ? "How it stalls" : "How it freezes");
    append_story(out, review->story);
    append_freedoms(out, review, palette);

    g_autofree char *report = deadlock_text(&review->report);
    int heading = (int)strcspn(report, "\n");
    g_string_append_printf(out, "\n%s%.*s%s%s", palette->bold, heading, report, palette->reset,
                           report + heading);
    review_render_fixes(review, palette, out);
}
