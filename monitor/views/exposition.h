/* Prometheus's text format, version 0.0.4. */
#pragma once

#include "lifeguard/metrics.h"

#include <glib.h>

#define EXPOSITION_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

struct lg_metrics {
    GString *text;
    const char *const *labels; /* for every sample: names and values in turn, then NULL */
    char *family;              /* NULL while samples are being left out */
    GHashTable *families;      /* the names so far */
};

/* Turns "name=value" strings, which may be NULL, into names and values in turn. */
GStrv exposition_parse_labels(const char *const *settings, GError **error);

lg_metrics exposition_begin(const char *const *labels);

/* Returns the text, and frees the rest. */
GString *exposition_end(lg_metrics *metrics);

/* As the public calls, but with any type, and with a suffix such as "_sum" on the name. */
void exposition_family(lg_metrics *metrics, const char *name, const char *type, const char *help);
void exposition_sample(lg_metrics *metrics, const char *suffix, const char *const *labels,
                       double value);

struct number_text {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
};
struct number_text exposition_number(double value);
