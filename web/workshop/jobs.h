/* Requests that may take long, each answered on a thread of its own while its page asks again and
 * again. Only the server's thread calls these. */
#pragma once

#include "workshop/workshop.h"

typedef struct jobs Jobs;

Jobs *jobs_create(const Workshop *workshop);

/* Waits for those that are running. */
void jobs_destroy(Jobs *jobs);

/* Starts on an admitted POST. Replies 202 with a ticket, or 503 if too many are running. */
WorkshopReply jobs_start(Jobs *jobs, const struct workshop_request *request);

/* The job's own reply, once, or else 202 with the ticket again. */
WorkshopReply jobs_collect(Jobs *jobs, const char *ticket);
