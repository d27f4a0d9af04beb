/* Turns any number of changes to a board into a bounded number of frames. */
#include "frame_sampler.h"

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

struct frame_sampler {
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

static json_t *take_frame(FrameSampler *sampler, uint64_t moment, int64_t time_ns,
                          struct caption caption)
{
    g_autofree char *phrase = phrase_text(caption.phrase);
    json_t *frame = board_frame(sampler->board);
    json_object_set_new(frame, "moment", json_integer((json_int_t)moment));
    json_object_set_new(frame, "time", json_integer(time_ns));
    json_object_set_new(frame, "caption",
                        caption.stage != NULL
                            ? json_sprintf("%s #%u %s", caption.stage, caption.number, phrase)
                            : json_string(phrase));
    return frame;
}

FrameSampler *frame_sampler_create(const Scenario *scenario)
{
    size_t shrink = 1 + (scenario->pool_count + scenario->permit_count) / FULL_DETAIL_RESOURCES;
    shrink = MIN(shrink, MAX_SHRINK);
    FrameSampler *sampler = g_new(FrameSampler, 1);
    *sampler = (FrameSampler){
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
    json_array_append_new(sampler->frames, take_frame(sampler, 0, 0, start));
    return sampler;
}

void frame_sampler_destroy(FrameSampler *sampler)
{
    board_destroy(sampler->board);
    json_decref(sampler->frames);
    json_decref(sampler->samples);
    g_free(sampler->backlog);
    g_free(sampler);
}

static uint64_t moment_of(const json_t *frame)
{
    return (uint64_t)json_integer_value(json_object_get(frame, "moment"));
}

static bool is_sampled(const FrameSampler *sampler, uint64_t moment)
{
    return (moment & (sampler->stride - 1)) == 0;
}

static void thin_samples(FrameSampler *sampler)
{
    sampler->stride *= 2;
    for (size_t i = json_array_size(sampler->samples); i-- > 0;) {
        if (!is_sampled(sampler, moment_of(json_array_get(sampler->samples, i)))) {
            json_array_remove(sampler->samples, i);
        }
    }
}

static void play_oldest(FrameSampler *sampler, bool keep)
{
    const struct item *item = &sampler->backlog[sampler->first];
    sampler->first = sampler->first + 1 < sampler->capacity ? sampler->first + 1 : 0;
    sampler->length--;
    if (!item->is_cut) {
        board_apply(sampler->board, &item->change);
        return;
    }
    keep |= item->moment <= sampler->opening;
    if (keep || is_sampled(sampler, item->moment)) {
        json_array_append_new(keep ? sampler->frames : sampler->samples,
                              take_frame(sampler, item->moment, item->time_ns, item->caption));
        if (json_array_size(sampler->samples) > sampler->max_samples) {
            thin_samples(sampler);
        }
    }
}

static struct item *next_item(FrameSampler *sampler)
{
    if (sampler->length == sampler->capacity) {
        play_oldest(sampler, false);
    }
    size_t at = sampler->first + sampler->length++;
    return &sampler->backlog[at < sampler->capacity ? at : at - sampler->capacity];
}

void frame_sampler_change(FrameSampler *sampler, const struct change *change)
{
    *next_item(sampler) = (struct item){.change = *change};
}

void frame_sampler_cut(FrameSampler *sampler, int64_t time_ns, struct caption caption)
{
    *next_item(sampler) = (struct item){
        .is_cut = true, .moment = ++sampler->moments, .time_ns = time_ns, .caption = caption};
}

bool frame_sampler_skip(FrameSampler *sampler)
{
    /* The stride only grows until a freeze, and is 1 throughout the opening. */
    bool skips = !is_sampled(sampler, sampler->moments + 1);
    sampler->moments += skips;
    return skips;
}

static void catch_up(FrameSampler *sampler)
{
    json_array_extend(sampler->frames, sampler->samples);
    json_array_clear(sampler->samples);
    sampler->stride = 1;
    while (sampler->length > 0) {
        play_oldest(sampler, true);
    }
}

uint64_t frame_sampler_moment(const FrameSampler *sampler)
{
    return sampler->moments;
}

void frame_sampler_mark(FrameSampler *sampler, uint64_t moment, json_t *mark)
{
    catch_up(sampler);
    sampler->has_frozen = true;
    size_t at = json_array_size(sampler->frames) - 1;
    while (moment_of(json_array_get(sampler->frames, at)) > moment) {
        at--;
    }
    json_object_set_new(json_array_get(sampler->frames, at), "freeze", mark);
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

void frame_sampler_finish(FrameSampler *sampler, json_t *playback)
{
    /* After a freeze, the end is no more telling than what came before it. */
    while (sampler->has_frozen && sampler->length > 1) {
        play_oldest(sampler, false);
    }
    catch_up(sampler);
    json_t *deck = json_array();
    g_autoptr(GHashTable) numbers =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)json_decref);
    number_cards(sampler->frames, deck, numbers);
    json_object_set(playback, "frames", sampler->frames);
    json_object_set_new(playback, "cards", deck);
}
