/* An attempt's folder is all that the daemon and the supervisor share.
 *
 * job.json  What to run, written by the daemon: command, cwd, objective, constraints, timeout and
 *           memory. The environment comes by inheritance, and never lies in the folder.
 * files/    The trial's own {trial_dir}.
 * claim     Whoever makes it has the attempt. A supervisor makes an empty file, and then runs the
 *           command. The daemon makes a folder, to keep a late supervisor from doing so.
 * log.N     The output from byte N * LOG_PART_SIZE on. The first part and the last two are kept.
 * journal   JSON lines that the supervisor appends, each an object with one of these keys:
 *             "supervisor", "leader"  a process, as proc_identify gives it
 *             "report"                {step, metrics, line, seconds}
 *             "end"                   {lost, error, seconds, step, metrics, line}
 *           The end is synced, and by then no process of the trial is left. */
#pragma once

#define JOB_FILE "job.json"
#define FILES_FOLDER "files"
#define CLAIM_FILE "claim"
#define JOURNAL_FILE "journal"
#define LOG_PREFIX "log."

enum {
    LOG_PART_SIZE = 2 << 20,
    /* A local supervisor inherits the lock on its journal here. */
    LOCK_DESCRIPTOR = 3,
};
