/* Builds one dump from the lines of any text format. */
#pragma once

#include "jvm_report.h"
#include "text_line.h"

struct text_parser {
    struct dump *dump;
    struct thread *thread; /* the one that stack lines belong to, or NULL */
    struct jvm_report report;
};

/* Of a line that starts a thread. */
enum dump_format text_line_format(const struct text_line *line);

/* Whether the line starts a thread of some other dump, whose heading is lost. */
bool text_parser_is_foreign(const struct text_parser *parser, const struct text_line *line);

void text_parser_read(struct text_parser *parser, const struct text_line *line);

/* Gives up the dump. */
struct dump *text_parser_finish(struct text_parser *parser);
