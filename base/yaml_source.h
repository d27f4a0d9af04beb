/* A document's bytes, before libyaml sees them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Fails past YAML_MAX_BYTES. */
bool yaml_source_check_size(const char *file, size_t length, GError **error);

/* JSON writes an emoji as a pair of \u escapes, which libyaml refuses. Returns a copy of the same
 * length with one \U escape for each pair, or NULL if the text is not JSON or has no \u. */
GString *yaml_source_join_surrogates(const char *text, size_t length);
