#include "core/process.h"

#include "core/clock.h"
#include "core/file.h"
#include "core/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_OUTPUT = 16 << 20 };

json_t *process_environment()
{
    json_t *environment = json_object();
    for (char **entry = environ; *entry; entry++) {
        int length = (int)strcspn(*entry, "=");
        AUTO_FREE char *name = xasprintf("%.*s", length, *entry);
        if (length && (*entry)[length])
            json_object_set_new(environment, name, json_string(*entry + length + 1));
    }
    return environment;
}

static char *path_from(const char *folder, const char *path)
{
    return *path == '/' || !folder ? xstrdup(path) : xasprintf("%s/%s", folder, path);
}

static bool is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

char *process_find_program(const struct launch *launch, struct error *error)
{
    const char *name = json_string_value(json_array_get(launch->arguments, 0));
    AUTO_FREE char *local = path_from(launch->folder, name);
    if (strchr(name, '/')) {
        if (is_file(local) && access(local, X_OK) == 0)
            return xstrdup(local);
        fail(error, is_file(local) ? "%s is not executable; chmod +x it" : "there is no program %s",
             local);
        return nullptr;
    }
    const char *path = launch->environment
                           ? json_string_value(json_object_get(launch->environment, "PATH"))
                           : getenv("PATH");
    AUTO_FREE char *places = xstrdup(path ? path : "/usr/local/bin:/usr/bin:/bin");
    for (char *rest = places; rest;) {
        const char *place = strsep(&rest, ":");
        AUTO_FREE char *relative = xasprintf("%s/%s", *place ? place : ".", name);
        AUTO_FREE char *candidate = path_from(launch->folder, relative);
        if (access(candidate, X_OK) == 0 && is_file(candidate))
            return xstrdup(candidate);
    }
    if (is_file(local))
        fail(error, "%s is not on the PATH; write ./%s", name, name);
    else
        fail(error, "%s is not on the PATH%s", name,
             strchr(name, ' ') ? "; give each argument as a string of its own" : "");
    return nullptr;
}

/* The strings of a list, or name=value for each member of an object, and then nullptr. */
static char **to_vector(const json_t *strings)
{
    char **vector = NEW(char *, json_array_size(strings) + json_object_size(strings) + 1);
    size_t count = 0;
    const char *name;
    json_t *value;
    json_array_foreach (strings, count, value)
        vector[count] = xstrdup(json_string_value(value));
    json_object_foreach ((json_t *)strings, name, value)
        vector[count++] = xasprintf("%s=%s", name, json_string_value(value));
    return vector;
}

static void free_vector(char **vector)
{
    for (char **item = vector; *item; item++)
        free(*item);
    free(vector);
}

static void plan_files(const struct launch *launch, posix_spawn_file_actions_t *files)
{
    posix_spawn_file_actions_init(files);
    for (int i = 0; i < (int)COUNT(launch->descriptors); i++) {
        if (launch->descriptors[i])
            posix_spawn_file_actions_adddup2(files, launch->descriptors[i], i);
        else if (i <= STDERR_FILENO)
            posix_spawn_file_actions_addopen(files, i, "/dev/null", O_RDWR, 0);
    }
    /* Whoever started us may have left descriptors open, and may wait for them to close. */
    posix_spawn_file_actions_addclosefrom_np(files, launch->descriptors[3] ? 4 : 3);
    if (launch->folder)
        posix_spawn_file_actions_addchdir_np(files, launch->folder);
}

/* A child would otherwise keep the signals that we block or ignore. */
static void plan_attributes(const struct launch *launch, posix_spawnattr_t *attributes)
{
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(attributes);
    posix_spawnattr_setsigmask(attributes, &none);
    posix_spawnattr_setsigdefault(attributes, &all);
    posix_spawnattr_setflags(
        attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                        (launch->new_session ? POSIX_SPAWN_SETSID : POSIX_SPAWN_SETPGROUP));
}

pid_t process_start(const struct launch *launch, struct error *error)
{
    if (launch->folder && access(launch->folder, X_OK) < 0) {
        fail_errno(error, "cannot enter the folder %s", launch->folder);
        return -1;
    }
    AUTO_FREE char *program = process_find_program(launch, error);
    if (!program)
        return -1;
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    plan_files(launch, &files);
    plan_attributes(launch, &attributes);
    char **arguments = to_vector(launch->arguments), **variables = to_vector(launch->environment);
    pid_t pid;
    int cause = posix_spawn(&pid, program, &files, &attributes, arguments,
                            launch->environment ? variables : environ);
    free_vector(arguments);
    free_vector(variables);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (!cause)
        return pid;
    errno = cause;
    fail_errno(error, "cannot start %s%s", program,
               cause == ENOEXEC || cause == ENOENT ? " (check its #! line)" : "");
    return -1;
}

/* Whether the pipe reached its end in time. */
static bool collect(int pipe, double seconds, struct text *output)
{
    double deadline = clock_steady() + seconds;
    while (clock_steady() < deadline && output->length < MOST_OUTPUT) {
        if (poll(&(struct pollfd){pipe, POLLIN, 0}, 1, clock_milliseconds_until(deadline)) <= 0)
            continue;
        char piece[BUFSIZ];
        ssize_t length = read(pipe, piece, sizeof piece);
        if (length <= 0)
            return true;
        text_add(output, piece, length);
    }
    return false;
}

static int await_helper(pid_t pid, int pipe, double seconds, struct text *output)
{
    if (!collect(pipe, seconds, output))
        kill(-pid, SIGKILL);
    int status = 0;
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

int process_run(const struct launch *launch, const char *input, double seconds, struct text *output,
                struct error *error)
{
    const char *name = json_string_value(json_array_get(launch->arguments, 0));
    text_add_string(output, "");
    /* A file, unlike a pipe, takes all the input before the helper reads any. */
    int ends[2], source = memfd_create("input", MFD_CLOEXEC), status = -1;
    if (source < 0 || (input && !write_all(source, input, strlen(input))) ||
        lseek(source, 0, SEEK_SET) < 0 || pipe2(ends, O_CLOEXEC) < 0) {
        fail_errno(error, "cannot start %s", name);
    } else {
        struct launch piped = {launch->arguments, launch->environment, launch->folder,
                               .descriptors = {source, ends[1], ends[1]}};
        pid_t pid = process_start(&piped, error);
        close(ends[1]);
        if (pid > 0 && (status = await_helper(pid, ends[0], seconds, output)) < 0)
            fail_as(error, ERROR_FAILED, "%s crashed, or gave no answer in %g s", name, seconds);
        close(ends[0]);
    }
    if (source >= 0)
        close(source);
    return status;
}
