/* Lending a frozen pool one more thread. */
#pragma once

#include "model/pool.h"

/* With the graph lock. Looks in the stuck set for a task that needs only a thread of a pool that
 * allows rescues, and starts one for it. Returns false if there is none, or no thread to spare. */
INTERNAL bool rescue_locked(struct node *stuck, lg_task_info *rescued);
