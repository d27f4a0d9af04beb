/* Sorts dumps by the JVM that they came from, and keeps only the last two of each. */
#pragma once

#include "dump.h"

struct history *history_create(void);
void history_destroy(struct history *history);

/* Takes the dump over. */
void history_add(struct history *history, struct dump *dump);

DumpFindings *history_finish(struct history *history);
