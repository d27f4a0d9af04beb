/* A scenario in the making: the facts of the event logs, and the stages built from them. */
#pragma once

#include "record/log_format.h"
#include "record/record.h"

/* About two years. */
#define LONGEST_NS (INT64_C(1) << 56)

struct row {
    union {
        int64_t fields[sizeof(struct log_step) / sizeof(int64_t)];
        struct log_site site;
        struct log_resource resource;
        struct log_stage stage;
        struct log_hold hold;
        struct log_step step;
        struct log_link link;
    };
    guint process; /* the number of its log, from 1 */
    const char *text;
    const char *file;    /* of a site */
    GPtrArray *steps;    /* of a stage: its struct log_step, in the order in which they happen */
    const char *name;    /* of a resource: its name in the scenario, once it has one */
    bool is_left_out;    /* of a resource */
    bool is_handed_over; /* of a hold: a task gives back what its submitter took */
    bool is_building;    /* of a stage */
    int parties_left;    /* of a stage that is being built: as in its `struct part` */
};

/* A stage of the scenario. Equal ones are one. */
struct node {
    const char *title; /* what a limit calls it */
    const char *name;  /* the same, made unique */
    const char *body;
    const char *shape; /* see shapes.c; the body itself, unless the draft is condensed */
    GPtrArray *children;
    bool is_ours; /* the application's code runs in it or below it */
    bool is_idle; /* it and its children use no pool and no permit */
    bool is_used;
    int limit; /* how many of its tasks can be at work at once, or 0 for any number */
};

typedef struct {
    GArray *rows[LOG_TYPES]; /* of struct row, by id; row 0 is blank */
    GStringChunk *strings;
    GHashTable *limits;
    GHashTable *names;   /* that are taken */
    GHashTable *nodes;   /* by title and body */
    GHashTable *built;   /* nodes, by the arguments that they were built with */
    GHashTable *gates;   /* from the name of a permit that is made up, to its size */
    int64_t carriers;    /* the pool of virtual threads, if any is pinned */
    bool is_wary;        /* it takes the worse case wherever the logs leave two open */
    bool is_condensed;   /* it writes what repeats only once */
    bool is_under_bound; /* a stage that is being built has a limit on its tasks */
    GHashTable *shapes;  /* of the nodes, by name */
    GHashTable *guesses; /* from a sentence that says so, to its place */
    Design *design;
} Draft;

static inline struct row *row_of(const Draft *draft, enum log_type type, int64_t id)
{
    return &g_array_index(draft->rows[type], struct row, id);
}

/* Gives the row the next id, and returns that. Pointers to rows of its type become invalid. */
static inline int64_t add_row(Draft *draft, enum log_type type, struct row row)
{
    row.fields[0] = draft->rows[type]->len;
    g_array_append_val(draft->rows[type], row);
    return row.fields[0];
}

static inline const struct log_stage *stage_of(const Draft *draft, int64_t id)
{
    return &row_of(draft, LOG_STAGE, id)->stage;
}

static inline const struct log_hold *hold_of(const Draft *draft, int64_t id)
{
    return &row_of(draft, LOG_HOLD, id)->hold;
}

static inline const struct log_step *step_of(const Draft *draft, int64_t id)
{
    return &row_of(draft, LOG_STEP, id)->step;
}

/* events.c */
bool draft_read_logs(Draft *draft, const char *folder, GError **error);

/* It fills each stage's `steps`, after which no step may be added. */
void draft_order_steps(Draft *draft);

/* implied_waits.c */
void draft_add_implied_waits(Draft *draft);

/* implied_locks.c */
void draft_settle_implied_locks(Draft *draft);

/* relevance.c: leaves out the resources that cannot take part in a freeze. */
void draft_choose_resources(Draft *draft);

/* Whether the limits have `shared: false` for that name. */
bool is_said_unshared(const Draft *draft, const char *title);

/* circles.c */
void draft_doubt_unknown_pools(Draft *draft);

/* initializers.c */
void draft_doubt_initializers(Draft *draft);

/* kinship.c. A stage descends from itself. */
bool site_is_ours(const Draft *draft, int64_t site);
bool pool_is_unknown(const Draft *draft, int64_t pool);
bool pool_can_run_out(const Draft *draft, int64_t pool);
bool holds_anything(const Draft *draft, int64_t held);
bool stage_descends_from(const Draft *draft, int64_t stage, int64_t ancestor);
bool stage_waits_for(const Draft *draft, int64_t stage, int64_t target);
bool stage_gives_back(const Draft *draft, int64_t stage, int64_t resource);

/* Whether it is a worker that is started with the program, and then serves a queue. */
bool stage_is_resident(const Draft *draft, int64_t id);
bool stage_is_own_load(const Draft *draft, int64_t id);

/* A logged stage, as far as some waiter needs it. */
struct part {
    int64_t stage;
    int64_t upto;     /* the last step that is needed, or LOG_WHOLE_TASK */
    bool has_thread;  /* so it is in no pool */
    bool is_bare;     /* it needs its thread, and takes no steps */
    bool is_draining; /* its queue is full, so it does not wait for items */
    bool is_filling;  /* its queue is empty, so it does not wait for room */
    int parties;      /* of the tasks that meet at a barrier, this one and those still to come */
};

/* stages.c. NULL if that stage is being built already. */
struct node *draft_build(Draft *draft, struct part part);

/* writing.c. The texts last as long as the draft. */
const char *draft_text(Draft *draft, const char *format, ...) G_GNUC_PRINTF(2, 3);
void add_sentence(GPtrArray *sentences, const char *sentence);
void draft_add_guess(Draft *draft, int64_t site, const char *sentence);
const char *unique_name(Draft *draft, const char *title);
const char *site_title(Draft *draft, int64_t site); /* equal ones are one pointer */
const char *stage_title(Draft *draft, int64_t stage);
const char *resource_title(Draft *draft, int64_t resource);
const char *resource_name(Draft *draft, int64_t resource);
const char *site_place(Draft *draft, int64_t site);

/* Rounds down to one digit, so that small changes in timing do not change the file. */
const char *rough_duration(Draft *draft, int64_t duration_ns);

/* The scenario with these lines under `load`, and the nodes that are used. */
char *draft_write(Draft *draft, const char *loads);
