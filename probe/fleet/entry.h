/* Entries of the results and dead-letter streams. What is written here is a stored format that
 * every later release must read: add fields, and never change or drop one. */
#pragma once

#include "call.h"
#include "probe/result.h"

#define ENTRY_FORMAT "1"

/* The result's fields, as an array of names and values in turn. */
json_t *entry_from_result(const ProbeResult *result, bool has_whole_url);

/* An entry is as Redis gives it: its ID, and its names and values in turn. */
const char *entry_id(const redisReply *entry);

/* NULL unless the field is there and is printable ASCII, for anyone may have written it. */
const char *entry_text(const redisReply *entry, const char *name);

/* NULL if the entry is damaged. */
ProbeResult *entry_to_result(const redisReply *entry);

/* The Unix time in an entry's ID. */
int64_t entry_id_ms(const char *id);
