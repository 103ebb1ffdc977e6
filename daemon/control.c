#include "daemon/control.h"

#include "core/clock.h"
#include "core/file.h"
#include "core/memory.h"
#include "core/process.h"
#include "core/rpc.h"
#include "daemon/folder.h"
#include "daemon/run/gpus.h"

#include <cblas.h>
#include <fcntl.h>
#include <gsl/gsl_errno.h>
#include <malloc.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Where a daemon in the background tells `hpsd start` how its start went. */
enum { READY_DESCRIPTOR = 3, LARGEST_LOG = 4 << 20, PAUSE_MICROSECONDS = 2000 };

/* For a daemon that holds the folder but does not answer: it is starting or stopping. */
constexpr double patience_seconds = 30;

static bool serve(struct settings *settings, void (*ready)(const struct settings *settings),
                  struct error *error)
{
    if (!settings->gpus)
        settings->gpus = gpus_find();
    /* Staying would keep that folder's file system from being unmounted. */
    if (chdir("/") < 0)
        return fail_errno(error, "cannot enter /");
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    gsl_set_error_handler_off();
    /* Studies think in parallel, each on one thread. */
    openblas_set_num_threads(1);
    /* Slow samplers and data checks must leave threads over for watching trials. */
    setenv("UV_THREADPOOL_SIZE", "16", false);
    /* With an arena for each of those threads, an idle daemon would keep megabytes. */
    mallopt(M_ARENA_MAX, 3);
    return daemon_run(settings, ready, error);
}

static void print_ready(const struct settings *settings)
{
    printf("hpsd is running in %s\n", settings->folder);
    fflush(stdout);
}

static void redirect(int target, const char *path, int flags)
{
    int file = open(path, flags | O_CLOEXEC, 0600);
    if (file >= 0) {
        dup2(file, target);
        close(file);
    }
}

static void report_ready(const struct settings *settings)
{
    AUTO_FREE char *log = xasprintf("%s/" LOG_FILE, settings->folder);
    struct stat status;
    bool is_large = stat(log, &status) == 0 && status.st_size > LARGEST_LOG;
    redirect(STDERR_FILENO, log, O_WRONLY | O_CREAT | O_APPEND | (is_large ? O_TRUNC : 0));
    write_all(READY_DESCRIPTOR, &(char){}, 1);
    close(READY_DESCRIPTOR);
}

/* The child sends one byte once it serves, or else its error. */
static bool serve_in_background(struct settings *settings, struct error *error)
{
    int ends[2];
    pid_t child = pipe(ends) < 0 ? -1 : fork();
    if (child < 0)
        return fail_errno(error, "cannot start the daemon");
    if (child == 0) {
        setsid();
        dup2(ends[1], READY_DESCRIPTOR);
        closefrom(READY_DESCRIPTOR + 1);
        for (int i = STDIN_FILENO; i <= STDERR_FILENO; i++)
            redirect(i, "/dev/null", O_RDWR);
        bool served = serve(settings, report_ready, error);
        if (!served)
            write_all(READY_DESCRIPTOR, (const char *)error, sizeof *error);
        exit(served ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    close(ends[1]);
    ssize_t length = read(ends[0], error, sizeof *error);
    close(ends[0]);
    if (length == 1) {
        print_ready(settings);
        return true;
    }
    waitpid(child, nullptr, 0);
    if (length != sizeof *error)
        fail_as(error, ERROR_FAILED, "the daemon died while starting");
    return false;
}

static json_t *ask_status(const char *folder, struct rpc **kept, struct error *error)
{
    struct rpc *rpc = rpc_connect(folder, error);
    json_t *status = rpc ? rpc_call(rpc, "daemon.status", nullptr, error) : nullptr;
    if (kept && status)
        *kept = rpc;
    else
        rpc_close(rpc);
    return status;
}

static int pid_of(const json_t *status)
{
    return (int)json_integer_value(json_object_get(status, "pid"));
}

bool control_start(struct settings *settings, bool foreground, struct error *error)
{
    if (!folder_prepare(settings->folder, error))
        return false;
    for (double deadline = clock_steady() + patience_seconds; clock_steady() < deadline;) {
        if (foreground ? serve(settings, print_ready, error) : serve_in_background(settings, error))
            return true;
        if (error->kind != ERROR_CONFLICT)
            return false;
        struct error ignored;
        AUTO_JSON json_t *status = ask_status(settings->folder, nullptr, &ignored);
        if (status) {
            printf("hpsd is already running in %s, as process %d\n", settings->folder,
                   pid_of(status));
            return true;
        }
        usleep(10 * PAUSE_MICROSECONDS);
    }
    return fail_as(error, ERROR_FAILED, "%s, but does not answer", error->message);
}

/* It is not our child, so we can only watch for its program to vanish. */
static void await_exit(int pid)
{
    AUTO_FREE char *program = xasprintf("/proc/%d/exe", pid);
    double deadline = clock_steady() + 2;
    while (access(program, F_OK) == 0 && clock_steady() < deadline)
        usleep(PAUSE_MICROSECONDS);
}

bool control_stop(const char *folder, bool kill_trials, struct error *error)
{
    struct rpc *rpc = nullptr;
    AUTO_JSON json_t *status = ask_status(folder, &rpc, error);
    if (!status) {
        if (error->kind == ERROR_NOT_FOUND)
            printf("hpsd is not running in %s\n", folder);
        return error->kind == ERROR_NOT_FOUND;
    }
    AUTO_JSON json_t *accepted =
        rpc_call(rpc, "daemon.stop", json_pack("{sb}", "kill_trials", kill_trials), error);
    bool is_stopping = accepted || rpc_is_broken(rpc);
    for (json_t *message; is_stopping && (message = rpc_receive(rpc, -1, error));)
        json_decref(message);
    rpc_close(rpc);
    if (!is_stopping)
        return false;
    await_exit(pid_of(status));
    bool leaves_trials =
        !kill_trials &&
        json_integer_value(json_object_get(json_object_get(status, "cpus"), "used"));
    printf("hpsd has stopped%s\n",
           leaves_trials ? "; its trials go on, and the next start will adopt them" : "");
    return true;
}

bool control_status(const char *folder, struct error *error)
{
    AUTO_JSON json_t *status = ask_status(folder, nullptr, error);
    json_int_t cpus = 0, cpus_used = 0, gpus = 0, gpus_used = 0, studies = 0, running = 0;
    const char *version = "";
    if (!status)
        return false;
    json_unpack(status, "{ss s{sIsI} s{sIsI} sI sI}", "version", &version, "cpus", "total", &cpus,
                "used", &cpus_used, "gpus", "total", &gpus, "used", &gpus_used, "studies", &studies,
                "running", &running);
    printf("hpsd %s is running in %s, as process %d\n"
           "studies: %lld; trials running: %lld; cpus in use: %lld of %lld; GPUs in use: %lld of "
           "%lld\n",
           version, folder, pid_of(status), studies, running, cpus_used, cpus, gpus_used, gpus);
    return true;
}
