/* Supervisors as Slurm jobs. A job is known by its name, which is committed before sbatch runs, so
 * a daemon that dies in between finds it again. One squeue serves all jobs; sacct is not needed. */
#include "core/clock.h"
#include "core/file.h"
#include "core/memory.h"
#include "daemon/daemon.h"
#include "daemon/run/executor.h"
#include "daemon/supervisor/folder.h"

#include <inttypes.h>
#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <unistd.h>

/* Between listings of the queue: while a job is known to be ending; else more as all grow older,
 * since most that die without a word do so at their start. */
constexpr double eager_seconds = 2;
constexpr double young_seconds = 5;
constexpr double calm_seconds = 30;
/* NFS may hide a file's last lines for up to a minute. */
constexpr double late_file_seconds = 90;
constexpr double command_seconds = 120;

/* What the states that squeue's manual gives for a finished job mean for its trial. */
static const struct ending {
    const char *state;
    int verdict;
} endings[] = {
    {"COMPLETED", VERDICT_NONE}, {"FAILED", VERDICT_NONE},          {"CANCELLED", VERDICT_LOST},
    {"PREEMPTED", VERDICT_LOST}, {"NODE_FAIL", VERDICT_LOST},       {"BOOT_FAIL", VERDICT_LOST},
    {"TIMEOUT", VERDICT_FAILED}, {"OUT_OF_MEMORY", VERDICT_FAILED}, {"DEADLINE", VERDICT_FAILED},
};

/* Parts of sbatch's messages that blame the moment, not the job. */
static const char *const passing_troubles[] = {
    "SubmitJob",
    "Unable to contact slurm controller",
    "Socket timed out",
    "temporarily",
    "Zero Bytes were transmitted",
    "Communication connection failure",
    "Unable to create job record",
    "in standby mode",
    "Connection refused",
    "inactive or drain",
};

/* With these, a trial would not be one job that squeue lists here. */
static const char *const refused_options[] = {
    "--cluster", "--clusters", "-M", "--array", "-a", "--wait", "-W", "--test-only", "--wrap", ":",
};
static const char *const refused_variables[] = {"SBATCH_CLUSTERS", "SBATCH_ARRAY_INX",
                                                "SBATCH_WAIT"};

/* A slow controller must not tie up the whole pool. */
enum { MOST_COMMANDS = 4 };

/* Paths come as variables, so that neither a shell nor Slurm's % patterns ever read them. */
static const char script[] =
    "#!/bin/sh\n"
    "exec \"$HPS_SUPERVISOR\" \"$HPS_ATTEMPT\" 2>>\"$HPS_ATTEMPT/" LOG_PREFIX "0\"\n";

struct slurm {
    sem_t commands;
    pthread_mutex_t mutex;
    json_t *listings; /* by SLURM_CONF, since studies may use different clusters */
};

static void *create()
{
    struct slurm *slurm = NEW(struct slurm, 1);
    sem_init(&slurm->commands, false, MOST_COMMANDS);
    pthread_mutex_init(&slurm->mutex, nullptr);
    slurm->listings = json_object();
    return slurm;
}

static void destroy(void *state)
{
    struct slurm *slurm = state;
    sem_destroy(&slurm->commands);
    pthread_mutex_destroy(&slurm->mutex);
    json_decref(slurm->listings);
    free(slurm);
}

static json_t *job_name(const struct job *job, const char *prefix)
{
    return json_sprintf("%shps-%s", prefix, job->name);
}

/* Runs squeue or scancel, without the variables that would filter what they see. */
static bool run_query(const struct job *job, json_t *arguments, struct text *output)
{
    AUTO_JSON json_t *environment = job_environment(job);
    const char *name;
    json_t *value;
    void *next;
    json_object_foreach_safe (environment, next, name, value) {
        if (strncmp(name, "SQUEUE_", strlen("SQUEUE_")) == 0 ||
            strncmp(name, "SCANCEL_", strlen("SCANCEL_")) == 0)
            json_object_del(environment, name);
    }
    struct error error;
    int status = process_run(&(struct launch){arguments, environment, .folder = "/"}, nullptr,
                             command_seconds, output, &error);
    if (status)
        daemon_log("%s", status < 0 ? error.message : output->bytes);
    json_decref(arguments);
    return !status;
}

/* squeue puts its reason after the state. */
static bool has_state(const char *listed, const char *state)
{
    return listed && strncmp(listed, state, strlen(state)) == 0;
}

static const struct ending *find_ending(const char *listed)
{
    for (size_t i = 0; i < COUNT(endings); i++)
        if (has_state(listed, endings[i].state))
            return &endings[i];
    return nullptr;
}

/* A submission that was tried again may have left a twin, which fails at once and says least. */
static int weight(const char *state)
{
    const struct ending *ending = find_ending(state);
    return !state ? 0 : !ending ? 3 : ending->verdict ? 2 : 1;
}

/* The state of each job by name, or nullptr if the controller did not answer. */
static json_t *list_jobs(const struct job *job)
{
    AUTO_TEXT struct text output = {};
    if (!run_query(job,
                   json_pack("[ssssos]", "squeue", "--noheader", "--all", "--states=all",
                             json_sprintf("--user=%d", (int)getuid()), "--format=%j %T %r"),
                   &output))
        return nullptr;
    json_t *states = json_object();
    char *rest;
    for (char *line = strtok_r(output.bytes, "\n", &rest); line;
         line = strtok_r(nullptr, "\n", &rest)) {
        const char *name = strsep(&line, " ");
        if (weight(line) > weight(json_string_value(json_object_get(states, name))))
            json_object_set_new(states, name, json_lossy(line));
    }
    return states;
}

/* The job's state in the latest listing, "" if it is not there, or nullptr if no listing is newer
 * than the job. Only one thread ever waits for squeue. The caller frees it. */
static char *listed_state(struct slurm *slurm, const struct job *job, double max_age)
{
    if (pthread_mutex_trylock(&slurm->mutex))
        return nullptr;
    const char *cluster = json_string_value(json_object_get(job->study->environment, "SLURM_CONF"));
    cluster = cluster ? cluster : "";
    json_t *states = nullptr;
    double asked = -INFINITY, answered = -INFINITY;
    json_unpack(json_object_get(slurm->listings, cluster), "[ffo]", &asked, &answered, &states);
    if (clock_steady() - answered >= max_age) {
        asked = clock_steady();
        states = list_jobs(job);
        json_object_set_new(slurm->listings, cluster,
                            json_pack("[ffo?]", asked, clock_steady(), states));
    }
    AUTO_JSON json_t *name = job_name(job, "");
    const char *state = json_string_value(json_object_get(states, json_string_value(name)));
    char *listed =
        json_is_object(states) && asked > job->known_since ? xstrdup(state ? state : "") : nullptr;
    pthread_mutex_unlock(&slurm->mutex);
    return listed;
}

static enum presence probe(void *state, struct job *job, bool has_ended, struct verdict *verdict)
{
    bool is_ending = has_ended || job->is_cancelled;
    double age = clock_steady() - job->known_since;
    double patience = is_ending ? eager_seconds : fmin(young_seconds + age / 4, calm_seconds);
    AUTO_FREE char *listed = listed_state(state, job, patience);
    if (!listed)
        return PRESENCE_UNKNOWN;
    if (has_state(listed, "PENDING ")) {
        snprintf(verdict->reason, sizeof verdict->reason, "in Slurm's queue: %s",
                 listed + strlen("PENDING "));
        return PRESENCE_WAITING;
    }
    const struct ending *ending = find_ending(listed);
    if (*listed && !ending)
        return PRESENCE_ALIVE;
    if (ending && ending->verdict) {
        verdict->kind = ending->verdict;
        snprintf(verdict->reason, sizeof verdict->reason, "Slurm ended the job as %s",
                 ending->state);
        return PRESENCE_GONE;
    }
    job->gone_since = job->gone_since ? job->gone_since : clock_steady();
    bool may_be_late = !has_ended && !job->is_cancelled && file_is_remote(job->folder);
    return may_be_late && clock_steady() - job->gone_since < late_file_seconds ? PRESENCE_ALIVE
                                                                               : PRESENCE_GONE;
}

static void add_count(json_t *arguments, const char *option, int64_t count)
{
    if (count > 0)
        json_array_append_new(arguments, json_sprintf("%s%" PRId64, option, count));
}

/* The user's options may override the resources, but not what we rely on. sbatch would take a stray
 * word among them for the script and read no option after it; with --wrap it refuses one. */
static json_t *sbatch_arguments(const struct job *job, bool is_test)
{
    const struct resources *resources = &job->spec->resources;
    json_t *arguments = is_test ? json_pack("[sss]", "sbatch", "--test-only", "--wrap=true")
                                : json_pack("[s]", "sbatch");
    add_count(arguments, "--cpus-per-task=", resources->cpus);
    add_count(arguments, "--gres=gpu:", resources->gpus);
    add_count(arguments, "--mem=", (resources->memory + (1 << 20) - 1) >> 20);
    add_count(arguments, "--nodes=", resources->nodes);
    add_count(arguments, "--ntasks=", resources->tasks);
    json_array_extend(arguments, job->spec->executor_options);
    /* The first can be spared: an option that lacks its value swallows it. */
    AUTO_JSON json_t *fixed = json_pack(
        "[sossssss]", "--parsable", job_name(job, "--job-name="), "--no-requeue", "--export=ALL",
        "--chdir=/", "--input=/dev/null", "--output=/dev/null", "--error=/dev/null");
    json_array_extend(arguments, fixed);
    return arguments;
}

/* Returns the exit status, as process_run does. */
static int run_sbatch(const struct job *job, bool is_test, struct error *error)
{
    AUTO_JSON json_t *arguments = sbatch_arguments(job, is_test);
    AUTO_JSON json_t *environment = job_environment(job);
    AUTO_FREE char *program = sibling_program(SUPERVISOR_PROGRAM);
    json_object_set_new(environment, "HPS_SUPERVISOR", json_lossy(program));
    json_object_set_new(environment, "HPS_ATTEMPT", json_lossy(job->folder));
    /* Unlike mpirun, srun would leave the trainer's other ranks waiting for a dead one. */
    if (job->spec->trainer)
        json_object_set_new(environment, "SLURM_KILL_BAD_EXIT", json_string("1"));
    struct launch launch = {arguments, environment, .folder = job->study->cwd};
    AUTO_TEXT struct text output = {};
    int status = process_run(&launch, script, command_seconds, &output, error);
    if (status > 0)
        fail(error, "%.*s", (int)output.length - (output.length > 0), output.bytes);
    return status;
}

/* All of a study's jobs ask for the same, and that passed the check. So a refusal is no fault of
 * the trial's, and it waits. */
static enum start start(void *state, struct job *job, struct error *error)
{
    struct slurm *slurm = state;
    if (sem_trywait(&slurm->commands) < 0)
        return START_SOON;
    int status = run_sbatch(job, false, error);
    sem_post(&slurm->commands);
    return status ? START_LATER : START_DONE;
}

/* sbatch takes any start of a long option for the whole. */
static bool is_refused(const char *name)
{
    bool is_long = strlen(name) > strlen("--");
    for (size_t i = 0; i < COUNT(refused_options); i++)
        if (strncmp(name, refused_options[i], strlen(name) + !is_long) == 0)
            return true;
    return false;
}

static bool check_options(const struct spec *spec, const json_t *environment, struct error *error)
{
    for (size_t i = 0; i < json_array_size(spec->executor_options); i++) {
        const char *option = json_string_value(json_array_get(spec->executor_options, i));
        int length = strncmp(option, "--", 2) == 0 ? (int)strcspn(option, "=") : 2;
        AUTO_FREE char *name = xasprintf("%.*s", length, option);
        if (is_refused(name))
            return fail(error,
                        "executor.options[%zu]: a trial is one job on the daemon's own cluster; "
                        "leave %s out",
                        i, name);
    }
    for (size_t i = 0; i < COUNT(refused_variables); i++)
        if (json_object_get(environment, refused_variables[i]))
            return fail(error, "executor: a trial is one job on the daemon's own cluster; unset %s",
                        refused_variables[i]);
    return true;
}

static bool check(const struct spec *spec, const struct study_record *study, struct error *error)
{
    struct job job = {.folder = "/", .name = "check", .spec = (struct spec *)spec, .study = study};
    AUTO_JSON json_t *environment = job_environment(&job);
    if (!check_options(spec, environment, error))
        return false;
    if (run_sbatch(&job, true, error) == 0)
        return true;
    if (strstr(error->message, "not permitted with --wrap"))
        return fail(error,
                    "executor.options: one is neither an option of sbatch nor its value; they "
                    "take no script, so give its #SBATCH lines as [\"--time=60\", ...]");
    for (size_t i = 0; i < COUNT(passing_troubles); i++)
        if (strstr(error->message, passing_troubles[i]))
            return true;
    return fail_within(error, "executor");
}

static void kill_job(void *state, struct job *job)
{
    struct slurm *slurm = state;
    if (job->is_cancelled || sem_trywait(&slurm->commands) < 0)
        return;
    AUTO_TEXT struct text output = {};
    job->is_cancelled = run_query(job,
                                  json_pack("[soo]", "scancel", job_name(job, "--name="),
                                            json_sprintf("--user=%d", (int)getuid())),
                                  &output);
    sem_post(&slurm->commands);
}

const struct executor_type executor_slurm = {
    .retry_seconds = 10,
    .create = create,
    .destroy = destroy,
    .check = check,
    .start = start,
    .probe = probe,
    .kill = kill_job,
};
