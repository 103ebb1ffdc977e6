/* Supervisors on this machine. Life is a lock on the journal: the daemon takes it before the spawn,
 * only the supervisor inherits it, and the kernel drops it however that dies. No pid is trusted. */
#include "core/file.h"
#include "core/memory.h"
#include "daemon/run/executor.h"
#include "daemon/supervisor/folder.h"
#include "daemon/supervisor/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <unistd.h>

static int open_in_folder(const struct job *job, const char *name, int flags)
{
    AUTO_FREE char *path = job_path(job, name);
    return open(path, flags | O_CLOEXEC, 0600);
}

static enum start spawn(struct job *job, int lock, int log, struct error *error)
{
    AUTO_FREE char *program = sibling_program(SUPERVISOR_PROGRAM);
    AUTO_JSON json_t *arguments = json_pack("[oo]", json_lossy(program), json_lossy(job->folder));
    AUTO_JSON json_t *environment = job_environment(job);
    struct launch launch = {arguments, environment, .new_session = true,
                            .descriptors = {[STDERR_FILENO] = log, [LOCK_DESCRIPTOR] = lock}};
    pid_t child = process_start(&launch, error);
    if (child < 0)
        return errno == E2BIG ? START_REFUSED : START_LATER;
    job->child = child;
    return START_DONE;
}

static enum start start(void *state, struct job *job, struct error *error)
{
    enum start result = START_LATER;
    int lock = open_in_folder(job, JOURNAL_FILE, O_RDWR);
    int log = open_in_folder(job, LOG_PREFIX "0", O_WRONLY | O_CREAT | O_APPEND);
    if (lock < 0 || log < 0 || flock(lock, LOCK_EX | LOCK_NB) < 0)
        fail_errno(error, "cannot set up %s", job->folder);
    else
        result = spawn(job, lock, log, error);
    if (lock >= 0)
        close(lock);
    if (log >= 0)
        close(log);
    return result;
}

static json_t *read_identity(const struct job *job, const char *role)
{
    AUTO_JSON json_t *entries = json_array();
    job_read_journal(job, &(int64_t){0}, entries);
    return json_incref(job_find_entry(entries, role));
}

static enum presence probe(void *state, struct job *job, bool has_ended, struct verdict *verdict)
{
    int journal = open_in_folder(job, JOURNAL_FILE, O_RDONLY);
    if (journal < 0 && errno != ENOENT)
        return PRESENCE_UNKNOWN;
    if (journal >= 0) {
        int cause = flock(journal, LOCK_SH | LOCK_NB) < 0 ? errno : 0;
        close(journal);
        if (cause)
            return cause == EWOULDBLOCK ? PRESENCE_ALIVE : PRESENCE_UNKNOWN;
    }
    /* A rerun must not share its GPU with what a killed supervisor left behind. */
    AUTO_JSON json_t *leader = read_identity(job, "leader");
    AUTO_FREE char *mark = xasprintf("HPS_TRIAL_DIR=%s/" FILES_FOLDER, job->folder);
    return proc_kill_orphans(leader, mark) ? PRESENCE_ENDING : PRESENCE_GONE;
}

static void kill_job(void *state, struct job *job)
{
    AUTO_JSON json_t *supervisor = read_identity(job, "supervisor");
    /* Once is enough, and a SIGCONT for a process that is exiting hangs the leak checker. */
    pid_t pid = job->is_cancelled ? 0 : proc_find(supervisor);
    if (pid) {
        job->is_cancelled = kill(pid, SIGTERM) == 0;
        kill(pid, SIGCONT);
    }
}

const struct executor_type executor_local = {
    .is_local = true,
    .retry_seconds = 1,
    .start = start,
    .probe = probe,
    .kill = kill_job,
};
