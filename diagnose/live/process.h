/* The process behind a pid, and whether it is safe to ask it to attach. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

struct process {
    pid_t pid;
    pid_t own_pid; /* as it knows itself, which differs in a container */
    uid_t user;
    gid_t group;
    int proc_fd; /* its folder in /proc, which no later process with that pid has */
    int tmp_fd;  /* its own /tmp, in whichever mount namespace */
};

/* Fails, with the reason, unless it is a running HotSpot JVM that we may look into. */
bool process_open(struct process *process, pid_t pid, GError **error);
void process_close(struct process *process);

/* Fails if SIGQUIT would do anything but start the JVM's attach listener. */
bool process_check_signal(const struct process *process, GError **error);

/* Whether it has gone, or is only waiting for its parent to notice. */
bool process_has_ended(const struct process *process);

int64_t process_resident_bytes(const struct process *process);

/* The path by which we reach a file in its /tmp, to be freed. */
char *process_tmp_path(const struct process *process, const char *name);
