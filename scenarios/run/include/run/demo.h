/* The guided tour: the three-stage design freezes, is diagnosed, and is fixed. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct demo_options {
    double speed; /* divides every duration */
    bool pause;   /* wait for Enter between the parts */
};

enum demo_outcome {
    DEMO_SHOWN,
    DEMO_STOPPED, /* by a signal, or because standard output failed */
    DEMO_FAILED,
};

/* Plays the demo on standard output. Call stop_signal_watch first. */
enum demo_outcome demo_play(const struct demo_options *options, GError **error);
