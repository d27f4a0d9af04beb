/* Builds one dump from the lines of jstack, Thread.print, kill -3 or Thread.dump_to_file. */
#pragma once

#include "jvm_report.h"
#include "text_line.h"

struct text_parser {
    struct dump *dump;
    struct thread *thread; /* the one that stack lines belong to, or NULL */
    struct jvm_report report;
};

/* Whether the line starts a thread of some other dump, whose heading is lost. */
bool text_parser_is_foreign(const struct text_parser *parser, const struct text_line *line);

void text_parser_read(struct text_parser *parser, const struct text_line *line);

/* Gives up the dump. */
struct dump *text_parser_finish(struct text_parser *parser);
