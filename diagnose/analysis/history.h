/* Sorts dumps by the JVM that they came from, and keeps only the last two of each. */
#pragma once

#include "dump.h"

#define MAX_OPEN_JVMS 1000

/* Whether one more JVM may be followed, beside `jvms` whose dumps take `bytes`. */
bool dump_history_has_room(unsigned jvms, size_t bytes);

struct history *dump_history_create(void);
void dump_history_destroy(struct history *history);

/* Takes the dump over. */
void dump_history_add(struct history *history, struct dump *dump);

/* For a dump whose banner was found and whose threads were not. */
void dump_history_note_unreadable(struct history *history);

/* Gives up the dump that was added last, or NULL. Nothing but destroying may follow. */
struct dump *dump_history_take_latest(struct history *history);

DumpFindings *dump_history_finish(struct history *history);
