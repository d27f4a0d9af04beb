/* Signals a started command at a known point of its output. */
#pragma once

#include "command.h"

/* Takes nothing from the stream beyond the marker. Fails the test if the stream ends first. */
void read_until(GInputStream *stream, const char *marker);

/* Sends the signal once standard output has shown the marker, and waits for the end. */
Outcome *signal_after(GSubprocess *process, const char *marker, int number);
