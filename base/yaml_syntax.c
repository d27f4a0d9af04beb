/* libyaml's complaints, in words that say what to change. */
#include "yaml_syntax.h"

#include <string.h>

/* By libyaml's `problem`. One that is not here, or is reworded, is shown as it is. */
static const struct {
    const char *problem;
    const char *advice;
} slips[] = {
    {"did not find expected key", "this line is not indented like the ones beside it"},
    {"did not find expected '-' indicator",
     "start each item of a list with '- ', in line with the others"},
    {"mapping values are not allowed in this context",
     "a second ': ' is in one value; check this line's indentation and the colon on the line "
     "above, put several keys in {braces}, or quote text that has a colon"},
    {"could not find expected ':'", "a key needs ': ' after it, and a list's item '- ' before it"},
    {"did not find expected ',' or '}'", "a '{' is not closed, or a comma is missing"},
    {"did not find expected ',' or ']'", "a '[' is not closed, or a comma is missing"},
    {"found unexpected end of stream", "a quotation mark is not closed"},
};

static yaml_mark_t mark_of_offset(const char *source, size_t offset)
{
    yaml_mark_t mark = {0};
    for (size_t i = 0; i < offset; i++) {
        mark.line += source[i] == '\n';
        mark.column = source[i] == '\n' ? 0 : mark.column + 1;
    }
    return mark;
}

/* The offset of the first that stands where YAML needs a space, or -1. */
static int find_no_break_space(const char *source, size_t length)
{
    g_autoptr(GRegex) pattern =
        g_regex_new("(?:^ *-?|:)\\K" NO_BREAK_SPACE, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int offset = -1;
    if (g_regex_match_full(pattern, source, (gssize)length, 0, 0, &match, NULL)) {
        g_match_info_fetch_pos(match, 0, &offset, NULL);
    }
    return offset;
}

static const char *advice_for(const char *problem)
{
    for (size_t i = 0; i < G_N_ELEMENTS(slips); i++) {
        if (strcmp(problem, slips[i].problem) == 0) {
            return slips[i].advice;
        }
    }
    return problem;
}

char *yaml_syntax_explain(const yaml_parser_t *parser, const char *source, size_t length,
                          yaml_mark_t *mark)
{
    if (parser->error == YAML_READER_ERROR) {
        *mark = mark_of_offset(source, parser->problem_offset);
        return g_strdup_printf("%s; save the file as UTF-8 text", parser->problem);
    }
    *mark = parser->problem_mark;
    const char *rest = parser->buffer.pointer != NULL ? (const char *)parser->buffer.pointer : "";
    if (*rest == '\t') {
        return g_strdup("YAML does not allow a tab here; use spaces");
    }
    if (*rest == '`') {
        return g_strdup("a backtick cannot start YAML; remove Markdown's ``` lines");
    }
    int odd_space = find_no_break_space(source, length);
    if (odd_space >= 0) {
        *mark = mark_of_offset(source, (size_t)odd_space);
        return g_strdup(NO_BREAK_ADVICE);
    }
    const char *advice = advice_for(parser->problem != NULL ? parser->problem : "out of memory");
    if (parser->context == NULL || parser->context_mark.line == mark->line) {
        return g_strdup_printf("not valid YAML: %s", advice);
    }
    return g_strdup_printf("not valid YAML: %s (in the part that starts on line %zu)", advice,
                           parser->context_mark.line + 1);
}
