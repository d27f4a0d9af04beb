/* What the view knows: the latest documents, and each queue's past. */
#pragma once

#include <glib.h>
#include <jansson.h>

/* More than any screen shows. */
#define FEED_TREND_LENGTH 240

/* It starts out zeroed. */
struct feed {
    json_t *document;
    json_t *before;
    json_t *trends;  /* pool name -> its queue's lengths, oldest first */
    char *failure;   /* why the last fetch failed, or NULL */
    int64_t age_ns;  /* of `document`, while fetches fail */
    int64_t good_ns; /* when it came */
};

/* Takes over the document. If that is NULL, `error` says why. */
void feed_add(struct feed *feed, json_t *document, const GError *error, int64_t now_ns);

void feed_clear(struct feed *feed);
