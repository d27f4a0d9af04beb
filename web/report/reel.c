/* Turns any number of changes to a board into a bounded number of frames. */
#include "reel.h"

/* A moment takes about three. */
#define BACKLOG_ITEMS 1536

#define MAX_SAMPLES 400
#define OPENING_MOMENTS 300

/* A frame grows with the pools and permits, so a scenario with many gets fewer frames. */
#define MAX_SHRINK 64
#define FULL_DETAIL_RESOURCES 8

struct item {
    bool is_cut;
    union {
        struct change change;
        struct {
            uint64_t moment;
            int64_t time_ns;
            struct caption caption;
        };
    };
};

struct reel {
    Board *board;
    struct item *backlog; /* a ring */
    size_t capacity;
    size_t first;
    size_t length;
    json_t *frames;  /* those that are final */
    json_t *samples; /* since then */
    size_t max_samples;
    uint64_t opening;
    bool has_frozen;
    uint64_t stride;  /* the samples are the moments that this divides */
    uint64_t moments; /* that have been cut or skipped */
};

static json_t *take_frame(Reel *reel, uint64_t moment, int64_t time_ns, struct caption caption)
{
    g_autofree char *phrase = phrase_text(caption.phrase);
    json_t *frame = board_frame(reel->board);
    json_object_set_new(frame, "moment", json_integer((json_int_t)moment));
    json_object_set_new(frame, "time", json_integer(time_ns));
    json_object_set_new(frame, "caption",
                        caption.stage != NULL
                            ? json_sprintf("%s #%u %s", caption.stage, caption.number, phrase)
                            : json_string(phrase));
    return frame;
}

Reel *reel_create(const Scenario *scenario)
{
    size_t shrink = 1 + (scenario->pool_count + scenario->permit_count) / FULL_DETAIL_RESOURCES;
    shrink = MIN(shrink, MAX_SHRINK);
    Reel *reel = g_new(Reel, 1);
    *reel = (Reel){
        .board = board_create(scenario),
        .backlog = g_new(struct item, BACKLOG_ITEMS / shrink),
        .capacity = BACKLOG_ITEMS / shrink,
        .frames = json_array(),
        .samples = json_array(),
        .max_samples = MAX_SAMPLES / shrink,
        .opening = OPENING_MOMENTS / shrink,
        .stride = 1,
    };
    const struct caption start = {.phrase.verb = "Nothing has arrived yet"};
    json_array_append_new(reel->frames, take_frame(reel, 0, 0, start));
    return reel;
}

void reel_destroy(Reel *reel)
{
    board_destroy(reel->board);
    json_decref(reel->frames);
    json_decref(reel->samples);
    g_free(reel->backlog);
    g_free(reel);
}

static uint64_t moment_of(const json_t *frame)
{
    return (uint64_t)json_integer_value(json_object_get(frame, "moment"));
}

static bool is_sampled(const Reel *reel, uint64_t moment)
{
    return (moment & (reel->stride - 1)) == 0;
}

static void thin_samples(Reel *reel)
{
    reel->stride *= 2;
    for (size_t i = json_array_size(reel->samples); i-- > 0;) {
        if (!is_sampled(reel, moment_of(json_array_get(reel->samples, i)))) {
            json_array_remove(reel->samples, i);
        }
    }
}

static void play_oldest(Reel *reel, bool keep)
{
    const struct item *item = &reel->backlog[reel->first];
    reel->first = reel->first + 1 < reel->capacity ? reel->first + 1 : 0;
    reel->length--;
    if (!item->is_cut) {
        board_apply(reel->board, &item->change);
        return;
    }
    keep |= item->moment <= reel->opening;
    if (keep || is_sampled(reel, item->moment)) {
        json_array_append_new(keep ? reel->frames : reel->samples,
                              take_frame(reel, item->moment, item->time_ns, item->caption));
        if (json_array_size(reel->samples) > reel->max_samples) {
            thin_samples(reel);
        }
    }
}

static struct item *next_item(Reel *reel)
{
    if (reel->length == reel->capacity) {
        play_oldest(reel, false);
    }
    size_t at = reel->first + reel->length++;
    return &reel->backlog[at < reel->capacity ? at : at - reel->capacity];
}

void reel_change(Reel *reel, const struct change *change)
{
    *next_item(reel) = (struct item){.change = *change};
}

void reel_cut(Reel *reel, int64_t time_ns, struct caption caption)
{
    *next_item(reel) = (struct item){
        .is_cut = true, .moment = ++reel->moments, .time_ns = time_ns, .caption = caption};
}

bool reel_skip(Reel *reel)
{
    /* The stride only grows until a freeze, and is 1 throughout the opening. */
    bool skips = !is_sampled(reel, reel->moments + 1);
    reel->moments += skips;
    return skips;
}

static void catch_up(Reel *reel)
{
    json_array_extend(reel->frames, reel->samples);
    json_array_clear(reel->samples);
    reel->stride = 1;
    while (reel->length > 0) {
        play_oldest(reel, true);
    }
}

uint64_t reel_moment(const Reel *reel)
{
    return reel->moments;
}

void reel_mark(Reel *reel, uint64_t moment, json_t *mark)
{
    catch_up(reel);
    reel->has_frozen = true;
    size_t at = json_array_size(reel->frames) - 1;
    while (moment_of(json_array_get(reel->frames, at)) > moment) {
        at--;
    }
    json_object_set_new(json_array_get(reel->frames, at), "freeze", mark);
}

/* Replaces each card under `json` with its index in `deck`, so that the page has it once. */
static void number_cards(json_t *json, json_t *deck, GHashTable *numbers)
{
    const char *key = NULL;
    size_t index = 0;
    json_t *value = NULL;
    json_object_foreach (json, key, value) {
        number_cards(value, deck, numbers);
    }
    json_array_foreach (json, index, value) {
        if (json_object_get(value, "doing") == NULL) {
            number_cards(value, deck, numbers);
            continue;
        }
        if (!g_hash_table_contains(numbers, value)) {
            g_hash_table_insert(numbers, value, json_integer((json_int_t)json_array_size(deck)));
            json_array_append(deck, value);
        }
        json_array_set(json, index, g_hash_table_lookup(numbers, value));
    }
}

void reel_finish(Reel *reel, json_t *film)
{
    /* After a freeze, the end is no more telling than what came before it. */
    while (reel->has_frozen && reel->length > 1) {
        play_oldest(reel, false);
    }
    catch_up(reel);
    json_t *deck = json_array();
    g_autoptr(GHashTable) numbers =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)json_decref);
    number_cards(reel->frames, deck, numbers);
    json_object_set(film, "frames", reel->frames);
    json_object_set_new(film, "cards", deck);
}
