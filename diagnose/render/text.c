/* Findings as text for a terminal. */
#include "diagnose/render.h"

#include "base/deadlock_text.h"
#include "base/table.h"
#include "base/words.h"
#include "explain.h"

#define MAX_SITES 4
#define MAX_EXPLAINED 8
#define MAX_ROWS 20
#define MAX_NAME_COLUMNS 36
#define MAX_LIVE_NAME_COLUMNS 24

struct page {
    GString *out;
    const struct palette *palette;
};

/* Names and frames come from the dump, so every paragraph is made harmless. */
static void G_GNUC_PRINTF(3, 4)
    paragraph(const struct page *page, const char *prefix, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = terminal_printable(g_strdelimit(text, "\n", ' '));
    terminal_wrap(page->out, prefix, printable);
}

static void labelled(const struct page *page, const char *label, const char *text)
{
    if (text != NULL) {
        g_autofree char *prefix =
            g_strdup_printf("  %s%-9s%s ", page->palette->bold, label, page->palette->reset);
        paragraph(page, prefix, "%s", text);
    }
}

static void render_frame(const struct page *page, const char *frame)
{
    if (frame != NULL) {
        paragraph(page, "      at ", "%s", frame);
    }
}

static void render_cycle(const struct page *page, const GArray *cycle)
{
    g_string_append_printf(page->out, "\n%sA cycle of %u threads%s\n", page->palette->bold,
                           cycle->len, page->palette->reset);
    for (unsigned i = 0; i < cycle->len; i++) {
        const struct jvm_cycle_step *step = &g_array_index(cycle, struct jvm_cycle_step, i);
        const struct jvm_cycle_step *next =
            &g_array_index(cycle, struct jvm_cycle_step, (i + 1) % cycle->len);
        paragraph(page, "  ", "\"%s\" waits for %s, held by \"%s\"", step->thread, step->lock,
                  next->thread);
        render_frame(page, step->frame);
    }
}

static void render_sites(const struct page *page, const struct jvm_pool *pool)
{
    unsigned shown = 0;
    for (unsigned i = 0; i < MIN(pool->sites->len, MAX_SITES); i++) {
        const struct jvm_site *site = &g_array_index(pool->sites, struct jvm_site, i);
        paragraph(page, "    ", "%u %s", site->workers, explain_activity(site->activity));
        render_frame(page, site->frame);
        shown += site->workers;
    }
    if (shown < pool->workers) {
        paragraph(page, "    ", "%u elsewhere", pool->workers - shown);
    }
}

static void render_pool(const struct page *page, const struct jvm_diagnosis *diagnosis,
                        const struct jvm_pool *pool)
{
    g_auto(Explanation) explanation = explain_pool(diagnosis, pool);
    g_string_append_c(page->out, '\n');
    paragraph(page, page->palette->bold, "%s (%s)", pool->name, explain_kind(pool->kind));
    g_string_append(page->out, page->palette->reset);
    paragraph(page, "  ", "%s", explanation.summary);
    render_sites(page, pool);
    labelled(page, "Evidence", explanation.evidence);
    labelled(page, "Perhaps", explanation.cause);
    labelled(page, "Or else", explanation.alternative);
    labelled(page, "Next", explanation.next_step);
    if (explanation.scenario != NULL) {
        g_autofree char *check = g_strconcat("lifeguard check ", explanation.scenario, NULL);
        labelled(page, "Similar", check);
    }
    if (explanation.model != NULL) {
        labelled(page, "Model it", "Save this guess, correct it, and run 'lifeguard check' on it.");
        g_auto(GStrv) lines = g_strsplit(g_strchomp(explanation.model), "\n", -1);
        for (char **line = lines; *line != NULL; line++) {
            g_string_append_printf(page->out, "    %s\n", *line);
        }
    }
}

/* A lone worker that is busy is the normal state of a single-thread executor. So is a family that
 * waits in a way of its own. */
static bool deserves_words(const struct jvm_pool *pool)
{
    if (pool->frozen > 0) {
        return false; /* the report has said it */
    }
    if (pool->kind == JVM_FAMILY) {
        return pool->state > JVM_POOL_SATURATED;
    }
    return pool->state > JVM_POOL_WORKING &&
           (pool->state != JVM_POOL_SATURATED || pool->workers > 1 || pool->kind == JVM_CARRIERS);
}

static char *short_name(const char *name, long columns)
{
    g_autofree char *printable = terminal_line(name);
    if (g_utf8_strlen(printable, -1) <= columns) {
        return g_steal_pointer(&printable);
    }
    g_autofree char *start = g_utf8_substring(printable, 0, columns - 3);
    return g_strconcat(start, "...", NULL);
}

static void add_figure(Table *table, const struct jvm_pool *pool, int64_t figure)
{
    if (!pool->has_sizes || figure == JVM_NOT_KEPT || figure == LG_UNLIMITED) {
        table_add(table, "%s", pool->has_sizes && figure == LG_UNLIMITED ? "any" : "-");
    } else {
        table_add(table, "%" G_GINT64_FORMAT, figure);
    }
}

static void render_table(const struct page *page, const GArray *pools, bool is_live)
{
    static const char *const of_dump[] = {"Pool", "Kind", "Workers", "Idle", "State", NULL};
    static const char *const of_look[] = {"Pool", "Kind",   "Size",  "Idle", "Core",
                                          "Max",  "Queued", "State", NULL};
    g_autoptr(Table) table = table_create(is_live ? "llrrrrrl" : "llrrl");
    for (const char *const *heading = is_live ? of_look : of_dump; *heading != NULL; heading++) {
        table_add(table, "%s", *heading);
    }
    for (unsigned i = 0; i < MIN(pools->len, MAX_ROWS); i++) {
        const struct jvm_pool *pool = &g_array_index(pools, struct jvm_pool, i);
        g_autofree char *name =
            short_name(pool->name, is_live ? MAX_LIVE_NAME_COLUMNS : MAX_NAME_COLUMNS);
        g_autofree char *state = g_strdelimit(g_strdup(explain_state(pool->state)), "_", ' ');
        table_add(table, "%s", name);
        table_add(table, "%s", explain_kind(pool->kind));
        table_add(table, "%u", pool->workers);
        table_add(table, "%u", pool->doing[JVM_IDLE]);
        if (is_live) {
            add_figure(table, pool, pool->sizes.core_threads);
            add_figure(table, pool, pool->sizes.max_threads);
            add_figure(table, pool, pool->sizes.queued);
        }
        table_add(table, "%s", state);
    }
    g_string_append_c(page->out, '\n');
    table_render(table, "", page->out);
    if (pools->len > MAX_ROWS) {
        paragraph(page, "", "and %u more, which --json lists", pools->len - MAX_ROWS);
    }
}

static void render_verdict(const struct page *page, const struct jvm_diagnosis *diagnosis)
{
    const struct {
        const char *colour;
        const char *meaning;
    } verdicts[] = {
        [DUMP_CLEAR] = {page->palette->good, "no lock cycle and no starved pool in sight."},
        [DUMP_UNKNOWN] = {page->palette->warning,
                          "no freeze in sight, but this input could hide one."},
        [DUMP_SUSPECTED] = {page->palette->warning,
                            "threads look starved, which a dump can show but not prove."},
        [DUMP_DEADLOCK] = {page->palette->bad, "threads wait for each other's locks in a cycle."},
    };
    const char *meaning = diagnosis->has_unproved_cycles
                              ? "threads seem to wait for each other's locks in a cycle."
                              : verdicts[diagnosis->verdict].meaning;
    static const char *const of_look[] = {
        [DUMP_CLEAR] = "no wait is stuck and no pool is starved.",
        [DUMP_UNKNOWN] = "no freeze in sight, but part of this JVM could not be seen.",
        [DUMP_SUSPECTED] = "threads stay stuck, in waits that allow no proof.",
        [DUMP_DEADLOCK] = "proved from the JVM's own objects.",
    };
    meaning = diagnosis->is_live ? of_look[diagnosis->verdict] : meaning;
    g_string_append_printf(page->out, "%s%s%s: %s\n", verdicts[diagnosis->verdict].colour,
                           explain_verdict(diagnosis->verdict), page->palette->reset, meaning);
    paragraph(page, "", "%u thread%s and %u pool%s in %s%s", diagnosis->threads,
              plural(diagnosis->threads), diagnosis->pools->len, plural(diagnosis->pools->len),
              diagnosis->is_live ? "" : "the dump at ", diagnosis->source);
    g_autoptr(GPtrArray) limits = explain_limits(diagnosis);
    for (unsigned i = 0; i < limits->len; i++) {
        paragraph(page, "Note: ", "%s", (const char *)limits->pdata[i]);
    }
}

static void render_jvm(const struct page *page, const struct jvm_diagnosis *diagnosis)
{
    render_verdict(page, diagnosis);
    if (diagnosis->report != NULL) {
        g_autofree char *report = deadlock_text(diagnosis->report);
        g_autofree char *printable = terminal_printable(report);
        g_string_append_printf(page->out, "\n%s", printable);
    }
    for (unsigned i = 0; i < diagnosis->cycles->len; i++) {
        render_cycle(page, diagnosis->cycles->pdata[i]);
    }
    if (diagnosis->cycles->len > 0) {
        labelled(
            page, "Next",
            "Make this code take the locks in one order. Only a restart frees deadlocked threads.");
    }
    unsigned explained = 0;
    for (unsigned i = 0; i < diagnosis->pools->len && explained < MAX_EXPLAINED; i++) {
        const struct jvm_pool *pool = &g_array_index(diagnosis->pools, struct jvm_pool, i);
        if (deserves_words(pool)) {
            render_pool(page, diagnosis, pool);
            explained++;
        }
    }
    if (diagnosis->pools->len > 0) {
        render_table(page, diagnosis->pools, diagnosis->is_live);
    }
}

void dump_findings_render(const DumpFindings *findings, const struct palette *palette, GString *out)
{
    const struct page page = {out, palette};
    render_jvm(&page, dump_findings_worst(findings));
    if (findings->jvms_seen == 1) {
        return;
    }
    g_string_append_c(out, '\n');
    paragraph(&page, "", "The %zu dumps come from %zu JVMs or tools. The worst is above. The next:",
              findings->dumps, findings->jvms_seen);
    for (unsigned i = 1; i < MIN(findings->jvms->len, MAX_ROWS); i++) {
        const struct jvm_diagnosis *other = findings->jvms->pdata[i];
        paragraph(&page, "  ", "%-9s  %s", explain_verdict(other->verdict), other->source);
    }
}
