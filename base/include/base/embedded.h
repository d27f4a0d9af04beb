/* Files that cmake/Embed.cmake compiles into the program. */
#pragma once

#include <stddef.h>

/* An array of these ends with one whose name is NULL. */
struct embedded_file {
    const char *name;
    const char *bytes; /* followed by a NUL that `length` does not count */
    size_t length;
};
