/* A command's URLs: its arguments and then its files, read a piece at a time. */
#pragma once

#include "probe/list.h"

typedef struct probe_input ProbeInput;

/* Opens the files. Either array may be NULL, and "-" in either is standard input. An argument
 * that names a file is refused, because "urls.txt" would pass for a host. `column` is as for
 * probe_list_create, and must outlive the input. */
ProbeInput *probe_input_open(const char *const *arguments, const char *const *files,
                             const char *column, GError **error);
void probe_input_close(ProbeInput *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProbeInput, probe_input_close)

bool probe_input_has_ended(const ProbeInput *input);

/* What to poll so that the next read does not block, or -1 if there is no need. */
int probe_input_fd(const ProbeInput *input);

/* Waits until the next piece can be read. Returns false after `timeout_ms`, unless that is -1, and
 * on a stop signal, for which the watch must have been started. */
bool probe_input_await(const ProbeInput *input, int timeout_ms);

/* Hands the next piece, some hundreds of URLs, to `handler`, which must be the same each time.
 * Poll or await it first: a named pipe that has no writer yet reads as ended. */
bool probe_input_read(ProbeInput *input, const struct probe_list_handler *handler, GError **error);
