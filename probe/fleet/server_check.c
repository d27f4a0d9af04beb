/* Whether a server is fit to hold a fleet. */
#include "server_check.h"

#include "base/error.h"

#include <string.h>

#define LEAST_VERSION 7

static bool says(const char *info, const char *line)
{
    return strstr(info, line) != NULL;
}

bool server_check(const char *info, GError **error)
{
    const char *version = strstr(info, "\nredis_version:");
    if (version != NULL && g_ascii_strtoll(strchr(version, ':') + 1, NULL, 10) < LEAST_VERSION) {
        return error_set(error, "is too old; a fleet needs Redis %d or later", LEAST_VERSION);
    }
    if (says(info, "\ncluster_enabled:1")) {
        return error_set(error, "is part of a cluster; a fleet needs a single Redis");
    }
    /* The volatile policies evict the keys that keep a repeated batch from being added twice. */
    bool evicts = says(info, "\nmaxmemory_policy:") && !says(info, "\nmaxmemory_policy:noeviction");
    if (evicts && !says(info, "\nmaxmemory:0\r")) {
        return error_set(
            error, "may evict jobs or their records when it is full; set its maxmemory-policy to "
                   "noeviction");
    }
    return true;
}

bool server_is_volatile(const char *info)
{
    return says(info, "\naof_enabled:0");
}
