/* hps-supervisor FOLDER runs one attempt of one trial, and owes nothing to the daemon: the trial
 * goes on when that stops or dies. It enforces the limits, and as a subreaper it sees to it that no
 * process outlives the trial. A signal from outside ends the trial as lost. */
#include "core/clock.h"
#include "core/fields.h"
#include "core/memory.h"
#include "core/process.h"
#include "daemon/supervisor/capture.h"
#include "daemon/supervisor/folder.h"
#include "daemon/supervisor/proc.h"
#include "daemon/supervisor/witness.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Between SIGTERM and SIGKILL: time to save a checkpoint. */
constexpr double grace_seconds = 3;
/* For a `tee` that the command left behind to pass on its last lines. */
constexpr double straggler_seconds = 0.25;
constexpr double memory_poll_seconds = 0.1;
constexpr double kill_poll_seconds = 0.05;
/* No wait is longer, and to be as late again is to have been suspended. */
constexpr double longest_wait_seconds = 1;

struct trial_run {
    struct capture *capture;
    int sources[STREAMS + 1]; /* the two pipes, and then signals */
    int events;               /* epoll, unlike poll, tells which of the two streams spoke first */
    pid_t leader, witness;
    int witness_status;
    double started; /* moved on by each suspension */
    double due;     /* when the clock should next be read, at the latest */
    double seconds;
    bool has_exited, has_children, lost, is_too_large;
    struct error failure; /* the first cause; empty while there is none */
};

/* Slurm can suspend a whole job for hours, at any moment, and gives no sign of it but the gap. */
static double read_clock(struct trial_run *run)
{
    double now = clock_steady();
    if (now - run->due > longest_wait_seconds)
        run->started += now - run->due;
    return run->due = now;
}

static void lose(struct trial_run *run, int signal)
{
    if (!run->lost)
        fail(&run->failure, "ended from outside (%s)", strsignal(signal));
    run->lost = true;
}

static void note_exit(struct trial_run *run, int status)
{
    int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    run->has_exited = true;
    double now = read_clock(run);
    run->seconds = now - run->started;
    if (*run->failure.message || !status)
        return;
    /* SIGKILL for the command alone is most likely the kernel's answer to its use of memory. */
    if (signal == SIGTERM || signal == SIGINT || signal == SIGHUP)
        lose(run, signal);
    else if (signal)
        fail(&run->failure, "killed by signal %d (%s)", signal, strsignal(signal));
    else
        fail(&run->failure, "exit status %d", WEXITSTATUS(status));
}

static void reap(struct trial_run *run)
{
    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
        if (pid == run->leader) {
            note_exit(run, status);
        } else if (pid == run->witness) {
            run->witness = 0;
            run->witness_status = status;
        }
    }
    run->has_children = pid == 0;
}

static void take_signal(struct trial_run *run)
{
    struct signalfd_siginfo signal;
    if (read(run->sources[STREAMS], &signal, sizeof signal) != sizeof signal)
        return;
    int number = (int)signal.ssi_signo;
    /* Slurm warns a job of its end with a user signal to the batch script, which here is us. */
    if (number == SIGCHLD)
        reap(run);
    else if (number != SIGUSR1 && number != SIGUSR2)
        lose(run, number);
    else if (run->leader > 0 && !run->has_exited)
        kill(run->leader, number);
}

static void take_output(struct trial_run *run, int stream)
{
    char bytes[1 << 16];
    ssize_t length = read(run->sources[stream], bytes, sizeof bytes);
    if (length > 0)
        capture_feed(run->capture, stream, bytes, length);
    else
        epoll_ctl(run->events, EPOLL_CTL_DEL, run->sources[stream], nullptr);
}

static void listen_to(struct trial_run *run, int source, int descriptor)
{
    run->sources[source] = descriptor;
    epoll_ctl(run->events, EPOLL_CTL_ADD, descriptor,
              &(struct epoll_event){EPOLLIN, {.fd = source}});
}

/* Takes whatever comes first, and returns whether anything came. It may return early. */
static bool await(struct trial_run *run, double deadline)
{
    struct epoll_event ready[COUNT(run->sources)];
    double now = read_clock(run);
    run->due = fmin(fmax(deadline, now), now + longest_wait_seconds);
    int count = epoll_wait(run->events, ready, COUNT(ready), clock_milliseconds_until(run->due));
    read_clock(run);
    for (int i = 0; i < count; i++) {
        if (ready[i].data.fd == STREAMS)
            take_signal(run);
        else
            take_output(run, ready[i].data.fd);
    }
    return count > 0;
}

static void await_children(struct trial_run *run, double seconds)
{
    double deadline = clock_steady() + seconds;
    while (run->has_children && clock_steady() < deadline)
        await(run, deadline);
}

/* Returns when the command has exited, or there is a reason to end it. */
static void watch(struct trial_run *run, double timeout, double memory)
{
    double next_weighing = memory ? run->started + memory_poll_seconds : INFINITY;
    while (!run->has_exited && !*run->failure.message) {
        double now = read_clock(run), deadline = timeout ? run->started + timeout : INFINITY;
        if (now >= deadline) {
            fail(&run->failure, "timed out: still running after the timeout of %g s", timeout);
        } else if (capture_ambiguity(run->capture)) {
            fail(&run->failure, "%s", capture_ambiguity(run->capture));
        } else if (now < next_weighing) {
            await(run, fmin(deadline, next_weighing));
        } else if ((double)proc_descendants_memory() > memory) {
            fail(&run->failure, "used more than the %g MiB of resources.memory", memory / 0x1p20);
            run->is_too_large = true;
        } else {
            /* Weighing a large process is slow, and gets a fiftieth of the time at most. */
            next_weighing = now + fmax(memory_poll_seconds, 50 * (clock_steady() - now));
        }
    }
}

static void end_processes(struct trial_run *run)
{
    if (run->witness)
        run->witness_status = witness_dismiss(run->witness);
    if (WIFSIGNALED(run->witness_status) && WTERMSIG(run->witness_status) == SIGKILL)
        lose(run, SIGKILL);
    reap(run);
    if (run->has_exited)
        await_children(run, straggler_seconds);
    if (run->has_children && !run->is_too_large) {
        proc_signal_descendants(SIGTERM);
        await_children(run, grace_seconds);
    }
    while (run->has_children) {
        proc_signal_descendants(SIGKILL);
        await_children(run, kill_poll_seconds);
    }
    /* A shutdown signals every process, but perhaps the command before us, and that may exit with
     * 0 at once. Waiting a fiftieth of its time tells this from a result at little cost. */
    double doubt = clock_steady() + fmin(run->seconds / 50, 0.1);
    double given_up = clock_steady() + grace_seconds;
    while (await(run, run->lost || run->seconds < 0.1 ? 0 : doubt) && clock_steady() < given_up)
        continue;
}

static bool start(struct trial_run *run, const json_t *job)
{
    int pipes[STREAMS][2];
    if (prctl(PR_SET_CHILD_SUBREAPER, 1) < 0 || pipe2(pipes[0], O_CLOEXEC) < 0 ||
        pipe2(pipes[1], O_CLOEXEC) < 0)
        return fail_errno(&run->failure, "cannot prepare to run the command");
    for (int i = 0; i < STREAMS; i++)
        listen_to(run, i, pipes[i][0]);
    struct launch launch = {
        .arguments = json_object_get(job, "command"),
        .folder = json_string_value(json_object_get(job, "cwd")),
        .descriptors = {0, pipes[0][1], pipes[1][1]},
    };
    capture_note(run->capture, "supervisor", proc_identify(getpid()));
    run->started = run->due = clock_steady();
    run->leader = process_start(&launch, &run->failure);
    for (int i = 0; i < STREAMS; i++)
        close(pipes[i][1]);
    run->has_children = run->leader > 0;
    if (!run->has_children)
        return false;
    run->witness = witness_start(run->leader);
    capture_note(run->capture, "leader", proc_identify(run->leader));
    return true;
}

static int take_over_signals()
{
    static const int handled[] = {SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGUSR1, SIGUSR2};
    static const int ignored[] = {SIGPIPE, SIGXFSZ};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT(handled); i++)
        sigaddset(&set, handled[i]);
    for (size_t i = 0; i < COUNT(ignored); i++)
        signal(ignored[i], SIG_IGN);
    sigprocmask(SIG_BLOCK, &set, nullptr);
    return signalfd(-1, &set, SFD_CLOEXEC);
}

static bool supervise(const json_t *job, const struct goals *goals, struct error *error)
{
    struct trial_run run = {.events = epoll_create1(EPOLL_CLOEXEC)};
    listen_to(&run, STREAMS, take_over_signals());
    while (mknod(CLAIM_FILE, S_IFREG | 0600, 0) < 0) {
        if (errno != ENOSPC && errno != EDQUOT)
            return fail_errno(error, "cannot claim the attempt");
        if (await(&run, clock_steady() + 1))
            return fail(error, "stopped while the disk was full");
    }
    if (!(run.capture = capture_create(goals, &run.started, error)))
        return false;
    if (start(&run, job)) {
        watch(&run, json_number_value(json_object_get(job, "timeout")),
              json_number_value(json_object_get(job, "memory")));
        end_processes(&run);
    }
    capture_end(run.capture, run.lost, *run.failure.message ? run.failure.message : nullptr,
                run.seconds);
    /* The result is worth waiting for room on the disk. */
    while (!capture_sync(run.capture) && !run.lost)
        await(&run, clock_steady() + 1);
    capture_destroy(run.capture);
    return true;
}

static bool run_folder(const char *folder, struct error *error)
{
    if (chdir(folder) < 0)
        return fail_errno(error, "cannot enter %s", folder);
    AUTO_JSON json_t *job = json_read_file(JOB_FILE, error);
    struct goals goals = {};
    bool done = job &&
                goals_parse(&goals, json_object_get(job, "objective"),
                            field(&(struct fields){.object = job}, "constraints"), error) &&
                supervise(job, &goals, error);
    goals_clear(&goals);
    return done;
}

int main(int argc, char **argv)
{
    struct error error;
    if (argc != 2 || *argv[1] != '/')
        fail(&error, "hpsd starts this program for each trial; it is not for direct use");
    else if (run_folder(argv[1], &error))
        return EXIT_SUCCESS;
    fprintf(stderr, "hps-supervisor: %s\n", error.message);
    return error_exit_status(&error);
}
