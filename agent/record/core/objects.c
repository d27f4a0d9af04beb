/* A set-associative cache of objects. */
#include "core/objects.h"

#include <stdlib.h>

#define WAYS 8
#define SETS 2048
#define MAX_VISITS 512

static struct object rows[SETS * WAYS];
/* These are apart from the rows, so that a search of a set reads one cache line and not eight. */
static _Alignas(64) uint64_t keys[SETS * WAYS];
static _Alignas(64) uint64_t last_uses[SETS * WAYS];
static const struct identities *identities;
static uint64_t uses;

void objects_identify_by(const struct identities *chosen)
{
    identities = chosen;
}

static struct object *set_of(uint64_t key)
{
    return &rows[(hash_mix(0, key) >> 32) % SETS * WAYS];
}

struct object *object_find(void *context, void *thing, uint64_t key)
{
    struct object *set = set_of(key);
    for (struct object *row = set; row < set + WAYS; row++) {
        if (keys[row - rows] == key && row->generation != 0 &&
            (identities == NULL || identities->matches(context, row->identity, thing))) {
            last_uses[row - rows] = ++uses;
            return row;
        }
    }
    return NULL;
}

/* A task that is still queued outlasts a flood of others that come and go. */
static uint64_t worth(const struct object *row)
{
    bool is_queued = row->ticket.stage != 0 && !row->ticket.is_started;
    return last_uses[row - rows] + (is_queued ? UINT64_C(256) * SETS * WAYS : 0);
}

static struct object *least_worth(struct object *set)
{
    struct object *row = set;
    for (struct object *other = set + 1; other < set + WAYS; other++) {
        row = last_uses[other - rows] < last_uses[row - rows] ? other : row;
    }
    /* Unless the oldest is queued, no other row needs to be read. */
    for (struct object *other = set; other < set + WAYS; other++) {
        row = last_uses[other - rows] < worth(row) && worth(other) < worth(row) ? other : row;
    }
    return row;
}

void object_reset(struct object *object)
{
    free(object->causes);
    last_uses[object - rows] = ++uses;
    *object = (struct object){.identity = object->identity,
                              .generation = object->generation % UINT32_MAX + 1};
}

struct object *object_add(void *context, void *thing, uint64_t key)
{
    struct object *row = object_find(context, thing, key);
    if (row != NULL) {
        return row;
    }
    row = least_worth(set_of(key));
    if (identities != NULL) {
        if (row->identity != NULL) {
            identities->drop(context, row->identity);
        }
        row->identity = identities->keep(context, thing);
    }
    keys[row - rows] = key;
    object_reset(row);
    return row;
}

struct object *object_at(struct handle handle)
{
    struct object *row = &rows[handle.row];
    return handle.generation != 0 && row->generation == handle.generation ? row : NULL;
}

struct handle object_handle(const struct object *object)
{
    return object != NULL ? (struct handle){(uint32_t)(object - rows), object->generation}
                          : (struct handle){0};
}

void object_add_cause(struct object *object, struct cause cause)
{
    int count = object->cause_count;
    for (int i = 0; i < count && cause.stage != 0; i++) {
        if (object->causes[i].stage == cause.stage) {
            object->causes[i] = cause;
            return;
        }
    }
    if (count == MAX_CAUSES) {
        return;
    }
    if ((count & (count - 1)) == 0) {
        size_t room = count > 0 ? 2 * (size_t)count : 1;
        struct cause *larger = realloc(object->causes, room * sizeof *larger);
        if (larger == NULL) {
            fact_gap("The recorder ran out of memory.");
            return;
        }
        object->causes = larger;
    }
    object->causes[object->cause_count++] = cause;
}

void object_add_source(struct object *object, struct handle source)
{
    /* An object that lives long keeps room for the tasks that signal it. */
    bool is_needed = object_at(source) != NULL && object_at(source) != object &&
                     object->cause_count < MAX_CAUSES / 2;
    for (int i = 0; i < object->cause_count && is_needed; i++) {
        is_needed = object_at(object->causes[i].source) != object_at(source);
    }
    if (is_needed) {
        object_add_cause(object, (struct cause){.source = source});
    }
}

static void add_gathered(struct causes *causes, struct cause cause)
{
    for (int i = 0; i < causes->count; i++) {
        if (causes->of[i].stage == cause.stage) {
            /* A task that is needed whole may also signal, if a callback happens to run in it. */
            bool is_whole = causes->of[i].upto == LOG_WHOLE_TASK && cause.has_signalled;
            causes->of[i] = causes->of[i].has_signalled && !is_whole ? cause : causes->of[i];
            return;
        }
    }
    if (causes->count < MAX_CAUSES) {
        causes->of[causes->count++] = cause;
    }
}

/* A wait for any of several tasks needs a pool only if they all do. */
static void keep_common_need(struct causes *causes, int first, bool has_other_way)
{
    for (int i = first + 1; i < causes->count; i++) {
        has_other_way |= facts.stages[causes->of[i].stage].log.pool !=
                         facts.stages[causes->of[first].stage].log.pool;
    }
    if (causes->count > first) {
        causes->count = has_other_way ? first : first + 1;
    }
}

/* Returns whether it met any task. */
static bool gather(const struct object *object, struct causes *causes, int *visits,
                   int64_t *timeout_ns)
{
    if (object == NULL || ++*visits > MAX_VISITS) {
        return false;
    }
    *timeout_ns = *timeout_ns > 0 ? *timeout_ns : object->timeout_ns;
    int first = causes->count;
    bool has_task = false;
    bool has_other_way = false;
    for (int i = 0; i < object->cause_count; i++) {
        const struct cause *cause = &object->causes[i];
        if (cause->stage == 0) {
            bool found = gather(object_at(cause->source), causes, visits, timeout_ns);
            has_task |= found;
            has_other_way |= !found;
        }
    }
    for (int i = 0; i < object->cause_count; i++) {
        if (object->causes[i].stage != 0) {
            add_gathered(causes, object->causes[i]);
            has_task = true;
        }
    }
    if (object->needs_any) {
        keep_common_need(causes, first, has_other_way);
    }
    return has_task;
}

int64_t object_gather(const struct object *object, struct causes *causes)
{
    int visits = 0;
    int64_t timeout_ns = 0;
    gather(object, causes, &visits, &timeout_ns);
    return timeout_ns;
}

void objects_gather_queued(uint64_t parent, struct causes *causes)
{
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        const struct ticket *ticket = &rows[i].ticket;
        if (ticket->stage != 0 && ticket->parent == parent && !ticket->is_started &&
            !ticket->is_fork) {
            add_gathered(causes,
                         (struct cause){ticket->stage, LOG_WHOLE_TASK, .serial = ticket->serial});
        }
    }
}
