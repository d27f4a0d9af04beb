/* A set of permits, and the record of each one that is held. */
#pragma once

#include "lifeguard/permits.h"
#include "node.h"
#include "system/lock.h"

/* A task that forfeits a permit may yet replace it, so its hold stays among the holders, though not
 * in use, until the size is restored or the task ends. Its `permits` is then NULL, under the graph
 * lock. */
struct hold {
    bool is_forfeited;   /* lock and graph lock */
    lg_permits *permits; /* fixed */
    const lg_site *site; /* fixed: where it was taken */
    struct link link;    /* in `holders` */
    struct hold *next;   /* in its owner's frame */
    struct actor *actor; /* graph lock: the owner, or NULL while `task` has yet to start */
    lg_future *task;     /* graph lock */
};

/* While there are waiters, every change also takes the graph lock, so the detector needs no other.
 */
struct lg_permits {
    struct lock lock;
    size_t size;            /* lock */
    size_t in_use;          /* lock: at least `size` whenever there are waiters */
    size_t peak_in_use;     /* lock */
    size_t lost;            /* lock */
    struct list holders;    /* lock, or the graph lock alone while there are waiters */
    size_t waiting;         /* lock and graph lock */
    size_t size_to_restore; /* graph lock: while any holder is forfeited, the size before; else 0 */
    size_t forfeiters;      /* graph lock: how many are */
    struct list waiters;    /* graph lock: oldest first */

    uint32_t id;           /* fixed */
    lg_on_deadlock policy; /* fixed */
    char name[LG_NAME_BYTES];
    struct link registered; /* graph lock */
    struct node node;
};
