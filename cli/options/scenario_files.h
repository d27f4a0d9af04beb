/* SCENARIO... where an argument may also be a folder. */
#pragma once

#include <glib.h>

/* The arguments, with each folder replaced by the .yaml, .yml and .json files in and below it, in
 * order of name. Hidden files and links to folders are left out. A folder with none is an error. */
GStrv scenario_files_expand(GStrv arguments, GError **error);
