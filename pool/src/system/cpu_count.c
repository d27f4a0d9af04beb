/* The processors that a process may use: its affinity mask, capped by its cgroup's quota. */
#include "cpu_count.h"

#include "lifeguard/pool.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A mounted hierarchy that can hold CPU quotas. */
struct hierarchy {
    bool is_v2;
    char top[PATH_MAX]; /* the cgroup that the mount shows as its top */
    char mount[PATH_MAX];
};

static FILE *open_under(const char *folder, const char *name)
{
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s/%s", folder, name);
    return length < (int)sizeof path ? fopen(path, "re") : NULL;
}

/* Reads up to two numbers. Anything else, such as "max" or a missing file, reads as 0. */
static void read_numbers(const char *folder, const char *name, long long numbers[2])
{
    char line[64] = "";
    FILE *file = open_under(folder, name);
    if (file != NULL) {
        if (fgets(line, sizeof line, file) == NULL) {
            line[0] = '\0';
        }
        fclose(file);
    }
    char *rest = NULL;
    numbers[0] = strtoll(line, &rest, 10);
    numbers[1] = strtoll(rest, NULL, 10);
}

static int32_t quota_of_folder(const char *folder, bool is_v2)
{
    long long quota[2];
    long long period[2];
    read_numbers(folder, is_v2 ? "cpu.max" : "cpu.cfs_quota_us", quota);
    read_numbers(folder, "cpu.cfs_period_us", period);
    long long period_us = is_v2 ? quota[1] : period[0];
    if (quota[0] <= 0 || period_us <= 0) {
        return INT32_MAX;
    }
    long long processors = (quota[0] - 1) / period_us + 1;
    return processors < INT32_MAX ? (int32_t)processors : INT32_MAX;
}

static bool names_cpu(char *controllers)
{
    for (char *name = strsep(&controllers, ","); name != NULL; name = strsep(&controllers, ",")) {
        if (strcmp(name, "cpu") == 0) {
            return true;
        }
    }
    return false;
}

/* A line of mountinfo: "id parent device TOP MOUNT options... - TYPE source OPTIONS". */
static bool parse_mount(const char *line, struct hierarchy *hierarchy)
{
    char type[16];
    char options[256];
    const char *separator = strstr(line, " - ");
    if (separator == NULL || sscanf(separator, " - %15s %*s %255s", type, options) != 2 ||
        sscanf(line, "%*s %*s %*s %4095s %4095s", hierarchy->top, hierarchy->mount) != 2) {
        return false;
    }
    hierarchy->is_v2 = strcmp(type, "cgroup2") == 0;
    return hierarchy->is_v2 || (strcmp(type, "cgroup") == 0 && names_cpu(options));
}

/* Appends the process's cgroup, as a path below the mount. Lines read "id:controllers:path". */
static void append_own_cgroup(const char *root, const struct hierarchy *hierarchy, char *folder)
{
    FILE *file = open_under(root, "proc/self/cgroup");
    if (file == NULL) {
        return;
    }
    size_t top_length = strcmp(hierarchy->top, "/") == 0 ? 0 : strlen(hierarchy->top);
    char line[PATH_MAX];
    while (fgets(line, sizeof line, file) != NULL) {
        char *path = line;
        strsep(&path, ":");
        char *controllers = strsep(&path, ":");
        if (path != NULL && (hierarchy->is_v2 ? controllers[0] == '\0' : names_cpu(controllers)) &&
            strncmp(path, hierarchy->top, top_length) == 0) {
            path[strcspn(path, "\n")] = '\0';
            strncat(folder, path + top_length, PATH_MAX - 1 - strlen(folder));
            break;
        }
    }
    fclose(file);
}

static int32_t quota_of_hierarchy(const char *root, const struct hierarchy *hierarchy)
{
    char folder[PATH_MAX];
    int mount_length = snprintf(folder, sizeof folder, "%s%s", root, hierarchy->mount);
    if (mount_length >= (int)sizeof folder) {
        return INT32_MAX;
    }
    append_own_cgroup(root, hierarchy, folder);

    int32_t tightest = INT32_MAX;
    for (;;) {
        int32_t quota = quota_of_folder(folder, hierarchy->is_v2);
        tightest = quota < tightest ? quota : tightest;
        char *last_slash = strrchr(folder + mount_length, '/');
        if (last_slash == NULL) {
            return tightest;
        }
        *last_slash = '\0';
    }
}

int32_t cpu_quota(const char *root)
{
    int32_t tightest = INT32_MAX;
    FILE *mounts = open_under(root, "proc/self/mountinfo");
    if (mounts == NULL) {
        return tightest;
    }
    char line[PATH_MAX];
    struct hierarchy hierarchy;
    while (fgets(line, sizeof line, mounts) != NULL) {
        if (parse_mount(line, &hierarchy)) {
            int32_t quota = quota_of_hierarchy(root, &hierarchy);
            tightest = quota < tightest ? quota : tightest;
        }
    }
    fclose(mounts);
    return tightest;
}

int32_t lg_cpu_count(void)
{
    /* The call fails if the mask is narrower than the kernel's, which has at most 8,192 bits. */
    cpu_set_t mask[8192 / CPU_SETSIZE];
    int32_t allowed =
        sched_getaffinity(0, sizeof mask, mask) == 0 ? CPU_COUNT_S(sizeof mask, mask) : 1;
    int32_t quota = cpu_quota("");
    return quota < allowed ? quota : allowed;
}
