/* Records a C program that links the shared liblifeguard. The loader puts these functions in front
 * of the library's own, and a pool's observer tells of its tasks. */
#pragma once

#include "core/task.h"

#include <lifeguard/lifeguard.h>

/* The library's own function. */
#define REAL(name)                                                                                 \
    __extension__({                                                                                \
        static _Atomic(void *) found;                                                              \
        (__typeof__(&(name)))find_real(&found, #name);                                             \
    })

void *find_real(_Atomic(void *) *found, const char *name);

/* The task on this thread, or NULL. A virtual thread may be on another thread after each wait, so
 * this is a call, whose result no compiler can keep. */
struct task *current_task(void);
void set_current_task(struct task *task);

/* Takes the facts' lock, if the result is true. */
bool begin_note(void);

/* The same, if the result is not NULL. It is the current task, begun now if there was none. */
struct task *begin_step(void);

/* All the rest need the facts' lock. */
struct place place_of(const struct task *task, const lg_site *site);
struct object *object_for(const void *address);
struct object *new_object(uintptr_t address);
int add_resource(const char *name, struct log_resource log);

/* permits.c. 0 if they are not known. */
int resource_of_permits(const lg_permits *permits);
