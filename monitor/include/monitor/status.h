/* The status block: every pool's figures, with the process's CPU and memory, in 80 columns. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <stdio.h>

typedef struct status_printer StatusPrinter;

/* Prints a block after each interval, from a thread of its own so that a frozen pool cannot
 * silence it. Times count from this call. A block is one write under the stream's lock, so it
 * never splits what another thread prints in one call. It gives up if the stream fails. */
StatusPrinter *status_printer_start(FILE *stream, int64_t interval_ns, GError **error);

/* Times count from `start_ns` on the system's clock instead. */
void status_printer_count_from(StatusPrinter *printer, int64_t start_ns);

/* Prints a block now. Safe from any thread. */
void status_printer_print(StatusPrinter *printer);

/* Nothing is printed after this returns. NULL does nothing. */
void status_printer_stop(StatusPrinter *printer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StatusPrinter, status_printer_stop)

/* The work that each pool still holds, a line for each, or a line that says there is none. */
char *status_left_text(void);
