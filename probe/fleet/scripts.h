/* The Lua scripts that make every change to a fleet. Each takes and returns one JSON text. */
#pragma once

enum script {
    SCRIPT_SET,
    SCRIPT_STATUS,
    SCRIPT_SUBMIT,
    SCRIPT_SYNC,
    SCRIPT_COUNT,
};

/* The script with the modules that it uses, as Redis is to run it. */
char *script_source(enum script script);
