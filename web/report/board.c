/* Where every task is at one moment. */
#include "board.h"

struct entry {
    GList link; /* in the line of its spot */
    struct spot spot;
    struct card card;
    json_t *json; /* of the card, once a frame has needed it */
};

struct pool_lines {
    GQueue door;
    GQueue queue;
    GQueue seats[SHOWN_SEATS + 1]; /* a task, and then those that run inside it */
    int threads;
    int busy;
    int blocked;
};

struct permit_counts {
    int held;
    int lost;
    int waiting;
};

struct board {
    const Scenario *scenario;
    GHashTable *entries; /* by the card's id */
    GQueue aside[ZONE_OWN_THREAD + 1];
    struct pool_lines *pools;
    struct permit_counts *permits;
    json_int_t ended;
    json_int_t failed;
};

void card_hold(struct card *card, int permit, int count)
{
    int slot = -1;
    for (int i = SHOWN_HOLDINGS - 1; i >= 0; i--) {
        if (card->holds[i].count > 0 && card->holds[i].permit == permit) {
            card->holds[i].count += count;
            return;
        }
        slot = card->holds[i].count == 0 ? i : slot;
    }
    if (slot >= 0 && count > 0) {
        card->holds[slot].permit = permit;
        card->holds[slot].count = count;
    }
}

void card_act(struct card *card, enum activity activity, const char *verb)
{
    card->activity = activity;
    card->doing = (struct phrase){verb, NULL};
    card->pinned = card->timed = false;
}

void card_await(struct card *card, const Scenario *scenario, enum activity activity, int awaited)
{
    card->activity = activity;
    card->awaited = awaited;
    card->doing.verb = activity == ACTIVITY_AWAITS_ROOM ? "needs room for" : "waits for";
    card->doing.object = activity == ACTIVITY_AWAITS_PERMIT ? scenario->permits[awaited].name
                                                            : scenario->stages[awaited].name;
}

static void entry_destroy(void *data)
{
    struct entry *entry = data;
    json_decref(entry->json);
    g_free(entry);
}

Board *board_create(const Scenario *scenario)
{
    Board *board = g_new(Board, 1);
    *board = (Board){
        .scenario = scenario,
        .entries = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, entry_destroy),
        .pools = g_new0(struct pool_lines, scenario->pool_count),
        .permits = g_new0(struct permit_counts, scenario->permit_count),
    };
    for (int i = 0; i < scenario->pool_count; i++) {
        board->pools[i].threads = scenario->pools[i].spec.threads;
    }
    return board;
}

void board_destroy(Board *board)
{
    g_hash_table_unref(board->entries);
    g_free(board->pools);
    g_free(board->permits);
    g_free(board);
}

static GQueue *line_at(Board *board, struct spot spot)
{
    switch (spot.zone) {
    case ZONE_DOOR:
        return &board->pools[spot.pool].door;
    case ZONE_QUEUE:
        return &board->pools[spot.pool].queue;
    case ZONE_SEAT:
        return &board->pools[spot.pool].seats[spot.seat];
    case ZONE_DELAYED:
    case ZONE_SUSPENDED:
    case ZONE_OWN_THREAD:
        break;
    }
    return &board->aside[spot.zone];
}

static void count_entry(Board *board, const struct entry *entry, int sign)
{
    enum activity activity = entry->card.activity;
    if (entry->spot.zone == ZONE_SEAT && activity != ACTIVITY_HOSTING) {
        board->pools[entry->spot.pool].busy += sign;
        board->pools[entry->spot.pool].blocked += activity >= ACTIVITY_AWAITS_TASK ? sign : 0;
    }
    if (activity == ACTIVITY_AWAITS_PERMIT) {
        board->permits[entry->card.awaited].waiting += sign;
    }
}

static void put(Board *board, const struct card *card, struct spot spot)
{
    struct entry *entry = g_hash_table_lookup(board->entries, &card->id);
    GQueue *line = line_at(board, spot);
    if (entry == NULL) {
        entry = g_new(struct entry, 1);
        *entry = (struct entry){.link.data = entry, .card.id = card->id};
        g_hash_table_insert(board->entries, &entry->card.id, entry);
        g_queue_push_tail_link(line, &entry->link);
    } else {
        count_entry(board, entry, -1);
        g_clear_pointer(&entry->json, json_decref);
        if (line_at(board, entry->spot) != line) {
            g_queue_unlink(line_at(board, entry->spot), &entry->link);
            g_queue_push_tail_link(line, &entry->link);
        }
    }
    entry->card = *card;
    entry->spot = spot;
    count_entry(board, entry, 1);
}

static void take_off(Board *board, uint64_t id)
{
    struct entry *entry = g_hash_table_lookup(board->entries, &id);
    if (entry != NULL) {
        count_entry(board, entry, -1);
        g_queue_unlink(line_at(board, entry->spot), &entry->link);
        g_hash_table_remove(board->entries, &id);
    }
}

void board_apply(Board *board, const struct change *change)
{
    switch (change->kind) {
    case CHANGE_PUT:
        put(board, &change->card, change->spot);
        break;
    case CHANGE_LIFT:
    case CHANGE_END:
    case CHANGE_FAIL:
        take_off(board, change->card.id);
        board->ended += change->kind == CHANGE_END;
        board->failed += change->kind == CHANGE_FAIL;
        break;
    case CHANGE_THREADS:
        board->pools[change->subject].threads = change->amount;
        break;
    case CHANGE_HELD:
        board->permits[change->subject].held += change->amount;
        break;
    case CHANGE_LOST:
        board->permits[change->subject].held--;
        board->permits[change->subject].lost++;
        break;
    }
}

static json_t *card_json(const struct card *card)
{
    static const char *const states[] = {
        [ACTIVITY_PENDING] = "pending",
        [ACTIVITY_RUNNING] = "running",
        [ACTIVITY_IO] = "io",
        [ACTIVITY_HOSTING] = "hosting",
        [ACTIVITY_AWAITS_TASK] = "blocked",
        [ACTIVITY_AWAITS_PERMIT] = "blocked",
        [ACTIVITY_AWAITS_ROOM] = "blocked",
    };
    g_autofree char *doing = phrase_text(card->doing);
    json_t *json = json_pack(
        "{sI sI si sI si ss ss so* so*}", "id", (json_int_t)card->id, "parent",
        (json_int_t)card->parent, "stage", card->stage, "number", (json_int_t)card->number, "line",
        card->line, "state", states[card->activity], "doing", doing, "pinned",
        card->pinned ? json_true() : NULL, "timed", card->timed ? json_true() : NULL);
    if (card->activity >= ACTIVITY_AWAITS_TASK) {
        const char *key = card->activity == ACTIVITY_AWAITS_PERMIT ? "awaitsPermit" : "awaitsStage";
        json_object_set_new(json, key, json_integer(card->awaited));
    }
    json_t *holds = json_array();
    for (int i = 0; i < SHOWN_HOLDINGS; i++) {
        if (card->holds[i].count > 0) {
            json_array_append_new(holds,
                                  json_pack("[ii]", card->holds[i].permit, card->holds[i].count));
        }
    }
    json_object_set_new(json, "holds", holds);
    return json;
}

static json_t *cards_json(const GQueue *line)
{
    json_t *cards = json_array();
    for (GList *link = line->head; link != NULL && json_array_size(cards) < SHOWN_IN_LINE;
         link = link->next) {
        struct entry *entry = link->data;
        if (entry->json == NULL) {
            entry->json = card_json(&entry->card);
        }
        json_array_append(cards, entry->json);
    }
    return cards;
}

static json_t *line_json(const GQueue *line)
{
    return json_pack("{sI so}", "length", (json_int_t)line->length, "cards", cards_json(line));
}

/* A seat whose thread has retired is null, so that the later ones keep their places. */
static json_t *seats_json(const struct pool_lines *pool)
{
    int end = SHOWN_SEATS;
    while (end > 0 && pool->seats[end - 1].length == 0) {
        end--;
    }
    json_t *seats = json_array();
    int idle = pool->threads - pool->busy;
    for (int i = 0; i < SHOWN_SEATS && (i < end || idle > 0); i++) {
        bool exists = pool->seats[i].length > 0 || idle-- > 0;
        json_array_append_new(seats, exists ? cards_json(&pool->seats[i]) : json_null());
    }
    return seats;
}

json_t *board_frame(Board *board)
{
    json_t *pools = json_array();
    for (int i = 0; i < board->scenario->pool_count; i++) {
        const struct pool_lines *pool = &board->pools[i];
        json_array_append_new(
            pools, json_pack("{si si si so so so}", "threads", pool->threads, "busy", pool->busy,
                             "blocked", pool->blocked, "seats", seats_json(pool), "queue",
                             line_json(&pool->queue), "door", line_json(&pool->door)));
    }
    json_t *permits = json_array();
    for (int i = 0; i < board->scenario->permit_count; i++) {
        const struct permit_counts *permit = &board->permits[i];
        json_array_append_new(permits, json_pack("{si si si}", "held", permit->held, "lost",
                                                 permit->lost, "waiting", permit->waiting));
    }
    return json_pack("{so so so so so sI sI}", "pools", pools, "permits", permits, "delayed",
                     line_json(&board->aside[ZONE_DELAYED]), "suspended",
                     line_json(&board->aside[ZONE_SUSPENDED]), "own",
                     line_json(&board->aside[ZONE_OWN_THREAD]), "ended", board->ended, "failed",
                     board->failed);
}
