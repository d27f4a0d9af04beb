/* The options of `lifeguard run` that are its own. */
#pragma once

#include "run/run.h"

#define RUN_OPTION_COUNT 11

/* Declare it as `g_auto(RunFlags) flags = {0}`. */
typedef struct {
    char *seed;
    char *speed;
    char *on_deadlock;
    char *status;
    char *save;
    char *replay;
    char *trace;
    gboolean worst_case;
    gboolean hold;
    gboolean quiet;
    gboolean json;
    GOptionEntry entries[RUN_OPTION_COUNT + 1];
} RunFlags;

void run_flags_clear(RunFlags *flags);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunFlags, run_flags_clear)

/* A group for command_parse. */
const GOptionEntry *run_flags_entries(RunFlags *flags);

/* Checks the flags, and fills in the options that they set. */
bool run_flags_read(const RunFlags *flags, struct run_options *options, int64_t *status_interval_ns,
                    GError **error);

/* Reads the value of --speed. NULL gives 1. */
bool run_speed_read(const char *text, double *speed, GError **error);
