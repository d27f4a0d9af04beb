/* Reviews as JUnit XML, which CI servers show as test results. */
#include "check/render.h"

#include "base/duration.h"

/* XML 1.0 has no way to write most control characters. */
static char *escaped(const char *text)
{
    g_autofree char *printable = terminal_printable(text);
    return g_markup_escape_text(printable, -1);
}

static void open_case(struct junit *junit, const char *file, int line, int64_t elapsed_ns)
{
    if (junit->cases == NULL) {
        junit->cases = g_string_new(NULL);
    }
    junit->tests++;
    g_autofree char *name = escaped(file);
    g_string_append_printf(junit->cases,
                           "    <testcase classname=\"lifeguard.check\" name=\"%s\" file=\"%s\" "
                           "line=\"%d\" time=\"%.3f\">\n",
                           name, name, MAX(line, 1), (double)elapsed_ns / NS_PER_S);
}

static void add_problem(struct junit *junit, const char *element, const char *type,
                        const char *message, const char *details)
{
    g_autofree char *short_form = escaped(message);
    g_autofree char *long_form = escaped(details);
    g_string_append_printf(junit->cases, "      <%s type=\"%s\" message=\"%s\">%s</%s>\n", element,
                           type, short_form, long_form, element);
}

void junit_add(struct junit *junit, const Review *review)
{
    static const struct palette plain = {"", "", "", "", "", "", ""};
    enum verdict verdict = review->result->verdict;
    open_case(junit, review->scenario->file, review->fault != NULL ? review->fault->line : 0,
              review->elapsed_ns);
    /* An undecided scenario is an error, not a skip: nobody should take it for a pass. */
    if (review_is_finding(review) || verdict == VERDICT_UNKNOWN) {
        g_autoptr(GString) details = g_string_new(NULL);
        review_render(review, &plain, details);
        g_autofree char *reason = reason_text(review);
        g_autofree char *message = g_strdup_printf("%s, but expected %s. %s", verdict_name(verdict),
                                                   verdict_name(review->scenario->expect), reason);
        add_problem(junit, verdict == VERDICT_UNKNOWN ? "error" : "failure", verdict_name(verdict),
                    message, details->str);
        (*(verdict == VERDICT_UNKNOWN ? &junit->errors : &junit->failures))++;
    }
    g_string_append(junit->cases, "    </testcase>\n");
}

void junit_add_unreadable(struct junit *junit, const char *file, const char *message)
{
    open_case(junit, file, 0, 0);
    add_problem(junit, "error", "bad-input", message, message);
    junit->errors++;
    g_string_append(junit->cases, "    </testcase>\n");
}

GString *junit_finish(struct junit *junit)
{
    g_autoptr(GString) cases = g_steal_pointer(&junit->cases);
    GString *out = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
    g_string_append_printf(
        out,
        "  <testsuite name=\"lifeguard check\" tests=\"%d\" failures=\"%d\" errors=\"%d\">\n"
        "%s  </testsuite>\n</testsuites>\n",
        junit->tests, junit->failures, junit->errors, cases != NULL ? cases->str : "");
    return out;
}
