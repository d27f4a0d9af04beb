/* Where every task is at one moment, whether a model or real threads put it there. */
#pragma once

#include "report/move_words.h"

#include <jansson.h>

/* A frame draws this many of each, and counts the rest. */
#define SHOWN_SEATS 16
#define SHOWN_IN_LINE 8
#define SHOWN_HOLDINGS 3

enum activity {
    ACTIVITY_PENDING, /* it needs a thread, or its time to come */
    ACTIVITY_RUNNING,
    ACTIVITY_IO,
    ACTIVITY_HOSTING,
    ACTIVITY_AWAITS_TASK,
    ACTIVITY_AWAITS_PERMIT,
    ACTIVITY_AWAITS_ROOM,
};

enum zone {
    ZONE_DELAYED,
    ZONE_SUSPENDED,
    ZONE_OWN_THREAD,
    ZONE_DOOR, /* of a full pool. This and the next two are in `pool` */
    ZONE_QUEUE,
    ZONE_SEAT,
};

struct spot {
    enum zone zone;
    int pool;
    int seat; /* from 0. SHOWN_SEATS stands for all the later ones */
};

/* A task, as a page shows it. */
struct card {
    uint64_t id;
    uint64_t parent; /* the task that may wait for it, or 0 */
    int stage;
    uint32_t number;
    int line; /* of its step, or 0 */
    enum activity activity;
    int awaited; /* the stage or permit */
    struct phrase doing;
    bool pinned;
    bool timed;
    struct {
        int permit;
        int count;
    } holds[SHOWN_HOLDINGS];
};

/* Counts permits that the card takes, or gives back if `count` is negative. */
void card_hold(struct card *card, int permit, int count);

/* For anything but a wait. */
void card_act(struct card *card, enum activity activity, const char *verb);

/* Sets `activity`, `awaited` and `doing`. */
void card_await(struct card *card, const Scenario *scenario, enum activity activity, int awaited);

enum change_kind {
    CHANGE_PUT,     /* `card` is at `spot`. It keeps its turn if it was there already */
    CHANGE_LIFT,    /* `card` loses its turn, and is about to be put again */
    CHANGE_END,     /* `card` has ended well */
    CHANGE_FAIL,    /* it failed, or was turned away */
    CHANGE_THREADS, /* the pool `subject` has `amount` threads */
    CHANGE_HELD,    /* `amount` more of the permits `subject` are held */
    CHANGE_LOST,    /* one that was held is lost */
};

struct change {
    enum change_kind kind;
    int subject;
    int amount;
    struct spot spot;
    struct card card;
};

typedef struct board Board;

Board *board_create(const Scenario *scenario);
void board_destroy(Board *board);
void board_apply(Board *board, const struct change *change);

/* A frame of page/types.js, with whole cards in its lists. Frames share the cards that have not
 * changed between them. It takes no longer for a million tasks than for a hundred. */
json_t *board_frame(Board *board);
