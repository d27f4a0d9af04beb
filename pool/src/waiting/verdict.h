/* What becomes of each suspect: nothing, a report, a failed wait or a lent thread. */
#pragma once

#include "system/internal.h"

/* Empties the list of suspects. The graph is unlocked around each call of the event handler. */
INTERNAL void verdict_examine_suspects_locked(void);
