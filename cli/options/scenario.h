/* The SCENARIO argument, and the options that change it, for every command that takes one. */
#pragma once

#include "format/scenario.h"

typedef struct {
    char *requests;
    GStrv settings;
    char *expect;
    GOptionEntry entries[4]; /* --requests, --set and --expect: a group for command_parse */
} ScenarioOptions;

ScenarioOptions *scenario_options_create(void);
void scenario_options_destroy(ScenarioOptions *options);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ScenarioOptions, scenario_options_destroy)

/* Loads a file, "-" or a built-in name, with the options applied. */
Scenario *scenario_options_load(const ScenarioOptions *options, const char *argument,
                                GError **error);
