/* Whether a server is fit to hold a fleet, from its reply to INFO. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Fails, with a phrase that follows the server's name, if it is not. */
bool server_check(const char *info, GError **error);

bool server_is_volatile(const char *info);
