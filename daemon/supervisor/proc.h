/* Other processes, as /proc shows them. A pid alone names nothing for long: it takes the start time
 * and the boot to tell a process from a later one of the same number. */
#pragma once

#include "core/json.h"

#include <stdint.h>
#include <sys/types.h>

/* {pid, start, boot} */
json_t *proc_identify(pid_t pid);

/* The pid of that very process if it still exists on this machine, else 0. */
pid_t proc_find(const json_t *identity);

void proc_signal_descendants(int signal);

/* The memory that the caller's descendants hold, in bytes, with shared pages counted once. */
int64_t proc_descendants_memory();

/* Kills what a dead supervisor left: the group of `leader`, and that of any process with the entry
 * `mark` in its environment, as the leader may be gone or not yet noted. Returns 0 once none lives.
 */
size_t proc_kill_orphans(const json_t *leader, const char *mark);
