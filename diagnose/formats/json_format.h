/* Builds one dump from the lines of Thread.dump_to_file -format=json, or of Spring Boot's JSON. */
#pragma once

#include "dump.h"

struct json_parser {
    struct dump *dump;
    GString *object; /* the text of the dump's heading, a container's, or one thread */
    unsigned depth;
    bool in_string;
    bool after_backslash;
    const char *container;
};

/* The first line to read starts at the "threadDump" key, or for FORMAT_MXBEAN at "threads". */
void json_parser_start(struct json_parser *parser, struct dump *dump);

/* Sets dump->is_complete at the document's end. */
bool json_parser_read(struct json_parser *parser, struct span line, GError **error);

/* Gives up the dump. */
struct dump *json_parser_finish(struct json_parser *parser);
