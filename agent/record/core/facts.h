/* All that has been seen of the design, kept once each and written to the event log.
 *
 * One lock guards everything under core/, and every function there needs it unless it says
 * otherwise. A table that is full gives the id 0, whose row is a harmless dummy, and logs a gap. */
#pragma once

#include "core/map.h"
#include "record/log_format.h"

#define NAME_BYTES 64

struct site {
    struct log_site log;
    char place[NAME_BYTES]; /* its file and line */
    uint64_t hash;          /* of its text, so that it is the same in every run */
};

struct resource {
    struct log_resource log;
    char name[NAME_BYTES];
    bool is_used;
    bool is_closed;
    bool is_held_in_wait;
    uint64_t first_task; /* of a pool: the serial of the first since it was made */
};

struct stage {
    struct log_stage log;
    uint64_t origin; /* what it has in common with itself in a recursion */
    int recursions;
    int last_step;    /* that one of its tasks took */
    bool has_entries; /* its steps belong to stages of its own, one for each outermost function */
    bool is_titling;
};

struct facts {
    struct site sites[LOG_MAX_ID + 1];
    struct resource resources[LOG_MAX_ID + 1];
    struct stage stages[LOG_MAX_ID + 1];
    struct log_hold holds[LOG_MAX_ID + 1];
    struct log_step steps[LOG_MAX_ID + 1];
};

extern struct facts facts;

/* These three need no lock. facts_open is false if this process is not being recorded. */
bool facts_open(void);
void facts_lock(void);
void facts_unlock(void);

/* Nor do these: a number that no other recorded process has, and a file in the log's folder. */
uint64_t facts_process(void);
int facts_open_beside(const char *name);

/* The id of the fact of that type with that key. If it is new, its row is for the caller to fill
 * in and write. */
int fact_find(enum log_type type, uint64_t key, bool *is_new);
void fact_write(enum log_type type, int id);
void fact_write_link(const struct log_link *link);

/* The same, for a fact whose `count` has gone up: ever more rarely. */
void fact_write_counted(enum log_type type, int id, int64_t count);

int fact_site(enum site_origin origin, const char *function, const char *file, int line);
void fact_gap(const char *text);
void resource_prove(int id); /* clears RESOURCE_UNPROVED */
void stage_add_flag(int stage, enum stage_flag flag);

/* Writes the figures as they stand. */
void facts_flush(void);

/* Tells `lifeguard record` that this process has frozen. */
void facts_declare_frozen(void);
