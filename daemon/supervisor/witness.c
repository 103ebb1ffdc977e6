#include "daemon/supervisor/witness.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Pending signals come lowest first, so this one overtakes none of the others. */
#define DISMISSAL SIGRTMIN

/* A script may tidy up with `kill 0`. Any other sender that is gone counts as a stranger, since a
 * needless rerun is better than a false result. What lies outside a container has the id 0. */
static bool is_stranger(pid_t sender)
{
    return sender != getpgrp() && (!sender || getsid(sender) != getsid(0));
}

[[noreturn]] static void keep_watch(pid_t supervisor, sigset_t *awaited)
{
    sigaddset(awaited, SIGTERM);
    sigaddset(awaited, SIGINT);
    sigaddset(awaited, SIGHUP);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    closefrom(0);
    siginfo_t signal = {};
    while (getppid() == supervisor && signal.si_signo != DISMISSAL) {
        if (sigwaitinfo(awaited, &signal) > 0 && signal.si_signo != DISMISSAL &&
            is_stranger(signal.si_pid))
            kill(supervisor, signal.si_signo);
    }
    _exit(EXIT_SUCCESS);
}

pid_t witness_start(pid_t group)
{
    sigset_t dismissal;
    sigemptyset(&dismissal);
    sigaddset(&dismissal, DISMISSAL);
    sigprocmask(SIG_BLOCK, &dismissal, nullptr);
    pid_t supervisor = getpid(), witness = fork();
    if (witness == 0)
        keep_watch(supervisor, &dismissal);
    if (witness < 0)
        return 0;
    setpgid(witness, group);
    return witness;
}

int witness_dismiss(pid_t witness)
{
    int status = 0;
    kill(witness, DISMISSAL);
    kill(witness, SIGCONT);
    waitpid(witness, &status, 0);
    return status;
}
