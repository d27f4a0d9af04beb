/* `run --trace FILE`. */
#include "options/trace.h"
#include "options/output.h"

#include "base/error.h"
#include "base/output_file.h"

#include <lifeguard/clock.h>
#include <stdlib.h>

bool run_trace_start(const char *path, RunTrace **trace, GError **error)
{
    if (path == NULL) {
        return true;
    }
    return output_option_check("trace", path, error) &&
           (lg_recorder_create(0, trace) == LG_OK ||
            error_set(error, "there is no memory to record a trace"));
}

bool run_trace_write(RunTrace *trace, const char *path, GError **error)
{
    if (trace == NULL) {
        return true;
    }
    char *bytes = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&bytes, &length);
    bool is_whole = stream != NULL && lg_recorder_write(trace, lg_clock_now(NULL), stream) == LG_OK;
    is_whole &= stream != NULL && fclose(stream) == 0;
    bool is_written = is_whole ? output_file_write(path, bytes, length, error)
                               : error_set(error, "there is no memory to write %s", path);
    free(bytes);
    if (is_written && lg_recorder_dropped(trace) > 0) {
        fprintf(stderr, "The trace holds only the last %d steps of the run.\n",
                LG_RECORDER_DEFAULT_STEPS);
    }
    return is_written;
}
