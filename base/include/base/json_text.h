/* The corners of jansson that every JSON writer meets. */
#pragma once

#include <jansson.h>
#include <stdint.h>
#include <stdio.h>

/* A string from any bytes, with what is not UTF-8 replaced. NULL gives null. */
json_t *json_text(const char *text);

/* A number, or null where it is not finite. */
json_t *json_number_or_null(double number);

/* Sets a member to a count, which jansson holds as a signed integer. */
void json_set_count(json_t *object, const char *key, uint64_t count);

/* Writes the value on one line, with no more digits than a measurement has, and releases it. */
void json_print_line(FILE *stream, json_t *value);
