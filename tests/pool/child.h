/* Running part of a test in a process of its own. */
#pragma once

struct child {
    int exit_status; /* or -1 */
    int signal;      /* that ended it, or 0 */
    char errors[4096];
};

/* Forks, and exits with what `run` returns. A child that hangs is ended by SIGALRM. */
struct child run_in_child(int (*run)(void));
