/* The corners of jansson that every JSON reader and writer meets. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* A string from any bytes, with what is not UTF-8 replaced. NULL gives null. */
json_t *json_text(const char *text);

/* A number, or null where it is not finite. */
json_t *json_number_or_null(double number);

/* Sets a member to a count, which jansson holds as a signed integer. */
void json_set_count(json_t *object, const char *key, uint64_t count);

void json_set_flag(json_t *object, const char *key, bool flag);

/* Sets a member to text, or to null if the text is empty. */
void json_set_text(json_t *object, const char *key, const char *text);

/* A member of an object, or 0 or "" if it is missing or of another type. None is negative. */
const char *json_get_text(const json_t *object, const char *key);
long long json_get_count(const json_t *object, const char *key);
int64_t json_get_ns(const json_t *object, const char *key_in_ms);

/* Writes the value on one line, with no more digits than a measurement has, and releases it. */
void json_print_line(FILE *stream, json_t *value);
