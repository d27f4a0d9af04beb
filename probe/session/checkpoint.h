/* The tallies as of some point of a history, kept in a file beside it, so that a start reads only
 * the records after that point. It holds nothing that the history lacks: one that is missing,
 * damaged or of another file costs only time. */
#pragma once

#include "probe/history.h"
#include "tally.h"

struct checkpoint {
    char *path;
    int64_t due_bytes; /* the history's length at which the next one is worth writing */
};

/* Fills the tallies, which must have counted nothing, and sets `reader` to go on from that point.
 * It changes neither if the checkpoint does not fit the history and the watched URLs. */
void checkpoint_restore(struct checkpoint *checkpoint, const ProbeHistory *history,
                        struct tallies *tallies, struct probe_history_reader *reader);

/* Writes a new one if it is due. The tallies must have counted exactly the history's records. After
 * a failure it is not tried again. */
bool checkpoint_update(struct checkpoint *checkpoint, const ProbeHistory *history,
                       const struct tallies *tallies, GError **error);

/* For when the history goes on in a new file. */
void checkpoint_start_over(struct checkpoint *checkpoint);
