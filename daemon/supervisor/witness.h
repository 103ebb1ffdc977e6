/* A process that does nothing but sit in the trial's process group. When someone ends the group
 * from outside, the command may catch the signal and exit with 0; only the witness can then tell
 * that this was no result. It passes such a signal on to the supervisor. */
#pragma once

#include <sys/types.h>

/* The caller has SIGTERM, SIGINT and SIGHUP blocked. Returns the pid, or 0 if there is none. */
pid_t witness_start(pid_t group);

/* Once this returns, any signal that the witness got has been passed on. Gives its wait status. */
int witness_dismiss(pid_t witness);
