/* What the view knows. */
#include "feed.h"

#include "base/json_text.h"
#include "base/terminal.h"

static json_t *longer_trends(const json_t *trends, const json_t *document)
{
    json_t *longer = json_object();
    const char *name = NULL;
    json_t *pool = NULL;
    json_object_foreach (json_object_get(document, "pools"), name, pool) {
        json_t *trend = json_object_get(trends, name);
        trend = trend != NULL ? json_incref(trend) : json_array();
        json_array_append_new(trend, json_integer(json_get_count(pool, "queued")));
        if (json_array_size(trend) > FEED_TREND_LENGTH) {
            json_array_remove(trend, 0);
        }
        json_object_set_new(longer, name, trend);
    }
    return longer;
}

void feed_add(struct feed *feed, json_t *document, const GError *error, int64_t now_ns)
{
    g_clear_pointer(&feed->failure, g_free);
    if (document == NULL) {
        feed->failure = terminal_line(error->message);
        feed->age_ns = now_ns - feed->good_ns;
        return;
    }
    json_auto_t *trends = feed->trends;
    json_decref(feed->before);
    *feed = (struct feed){
        .document = document,
        .before = feed->document,
        .trends = longer_trends(trends, document),
        .good_ns = now_ns,
    };
}

void feed_clear(struct feed *feed)
{
    json_decref(feed->document);
    json_decref(feed->before);
    json_decref(feed->trends);
    g_free(feed->failure);
}
