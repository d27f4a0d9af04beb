/* The library's signal handlers. */
#include "signals.h"

#include <signal.h>
#include <stddef.h>
#include <unistd.h>

/* Each is set before the handler that reads it is installed. */
static void (*explain_fault)(const void *address);
static struct sigaction earlier_action;
static bool (*is_writer_spared)(void);

static void take_default_action(int number)
{
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    raise(number);
}

static void on_fault(int number, siginfo_t *info, void *context)
{
    bool was_sent = info->si_code <= 0;
    if (!was_sent) {
        explain_fault(info->si_addr);
    }
    if (earlier_action.sa_handler == SIG_DFL && was_sent) {
        take_default_action(number);
    } else if (earlier_action.sa_handler == SIG_DFL || earlier_action.sa_handler == SIG_IGN) {
        /* The fault happens again on return, which leaves a true core dump. */
        sigaction(number, &earlier_action, NULL);
    } else if ((earlier_action.sa_flags & SA_SIGINFO) != 0) {
        earlier_action.sa_sigaction(number, info, context);
    } else {
        earlier_action.sa_handler(number);
    }
}

void signals_explain_faults(void (*explain)(const void *address))
{
    explain_fault = explain;
    sigaction(SIGSEGV, NULL, &earlier_action);
    struct sigaction action = earlier_action;
    action.sa_sigaction = on_fault;
    action.sa_flags |= SA_SIGINFO | SA_ONSTACK;
    sigaction(SIGSEGV, &action, NULL);
}

static void on_broken_pipe(int number, siginfo_t *info, void *context)
{
    (void)context;
    struct sigaction current;
    sigaction(number, NULL, &current);
    /* A later handler may pass the signal on to this one, and does not mean to end the process. */
    bool is_installed = current.sa_sigaction == on_broken_pipe;
    if (is_installed && (info->si_pid != getpid() || !is_writer_spared())) {
        take_default_action(number);
    }
}

void signals_survive_broken_pipes(bool (*is_spared)(void))
{
    is_writer_spared = is_spared;
    struct sigaction action;
    sigaction(SIGPIPE, NULL, &action);
    if (action.sa_handler == SIG_DFL) {
        action.sa_sigaction = on_broken_pipe;
        action.sa_flags = SA_SIGINFO | SA_RESTART;
        sigaction(SIGPIPE, &action, NULL);
    }
}

void signals_use_stack(void *stack)
{
    stack_t current;
    if (sigaltstack(NULL, &current) == 0 && (current.ss_flags & SS_DISABLE) != 0) {
        sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = SIGNAL_STACK_BYTES}, NULL);
    }
}
