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
#include <string.h>
#include <unistd.h>

/* Between listings of the queue: while a job is known to be ending; else more as all grow older,
 * since most that die without a word do so at their start. */
static const double eager_seconds = 2, young_seconds = 5, calm_seconds = 30;
/* NFS may hide a file's last lines for up to a minute. */
static const double late_file_seconds = 90;
static const double command_seconds = 120;

/* What the states that squeue's manual gives for a finished job mean for its trial. */
static const struct ending {
    const char *state;
    int verdict;
} endings[] = {
    {"COMPLETED", VERDICT_NONE}, {"FAILED", VERDICT_NONE},          {"CANCELLED", VERDICT_LOST},
    {"PREEMPTED", VERDICT_LOST}, {"NODE_FAIL", VERDICT_LOST},       {"BOOT_FAIL", VERDICT_LOST},
    {"TIMEOUT", VERDICT_FAILED}, {"OUT_OF_MEMORY", VERDICT_FAILED}, {"DEADLINE", VERDICT_FAILED},
};

/* Parts of sbatch's messages that mean "not now". */
static const char *const passing_troubles[] = {
    "MaxSubmitJob",
    "Unable to contact slurm controller",
    "Socket timed out",
    "temporarily",
    "Zero Bytes were transmitted",
    "Communication connection failure",
    "Unable to create job record",
    "in standby mode",
    "Connection refused",
};

/* Paths come as variables, so that neither a shell nor Slurm's % patterns ever read them. */
static const char script[] =
    "#!/bin/sh\n"
    "exec \"$HPS_SUPERVISOR\" \"$HPS_ATTEMPT\" 2>>\"$HPS_ATTEMPT/" LOG_PREFIX "0\"\n";

struct slurm {
    pthread_mutex_t mutex;
    json_t *listings; /* by SLURM_CONF, since studies may use different clusters */
};

static void *create(void)
{
    struct slurm *slurm = NEW(struct slurm, 1);
    pthread_mutex_init(&slurm->mutex, NULL);
    slurm->listings = json_object();
    return slurm;
}

static void destroy(void *state)
{
    struct slurm *slurm = state;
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
    int status = process_run(&(struct launch){arguments, environment, .folder = "/"}, NULL,
                             command_seconds, output, &error);
    if (status)
        daemon_log("%s", status < 0 ? error.message : output->bytes);
    json_decref(arguments);
    return !status;
}

/* The state of each job by name, or NULL if the controller did not answer. */
static json_t *list_jobs(const struct job *job)
{
    AUTO_TEXT struct text output = {0};
    if (!run_query(job,
                   json_pack("[ssssos]", "squeue", "--noheader", "--all", "--states=all",
                             json_sprintf("--user=%d", (int)getuid()), "--format=%T %j"),
                   &output))
        return NULL;
    json_t *states = json_object();
    char *rest;
    for (char *line = strtok_r(output.bytes, "\n", &rest); line;
         line = strtok_r(NULL, "\n", &rest)) {
        const char *state = strsep(&line, " ");
        /* A submission that was tried again may have left a twin, which ends at once. */
        if (line && (!json_object_get(states, line) || strcmp(state, "RUNNING") == 0 ||
                     strcmp(state, "PENDING") == 0))
            json_object_set_new(states, line, json_string(state));
    }
    return states;
}

/* The latest listing that is newer than the job, or NULL. Only one thread ever waits for squeue. */
static json_t *current_listing(struct slurm *slurm, const struct job *job, double max_age)
{
    if (pthread_mutex_trylock(&slurm->mutex))
        return NULL;
    const char *cluster = json_string_value(json_object_get(job->study->environment, "SLURM_CONF"));
    cluster = cluster ? cluster : "";
    json_t *states = NULL;
    double asked = -INFINITY, answered = -INFINITY;
    json_unpack(json_object_get(slurm->listings, cluster), "[ffo]", &asked, &answered, &states);
    if (clock_steady() - answered >= max_age) {
        asked = clock_steady();
        states = list_jobs(job);
        json_object_set_new(slurm->listings, cluster,
                            json_pack("[ffo?]", asked, clock_steady(), states));
    }
    states = json_is_object(states) && asked > job->known_since ? json_incref(states) : NULL;
    pthread_mutex_unlock(&slurm->mutex);
    return states;
}

static enum presence probe(void *state, struct job *job, bool has_ended, struct verdict *verdict)
{
    bool is_ending = has_ended || job->is_cancelled;
    double age = clock_steady() - job->known_since;
    double patience = is_ending ? eager_seconds : fmin(young_seconds + age / 4, calm_seconds);
    AUTO_JSON json_t *listing = current_listing(state, job, patience);
    if (!listing)
        return PRESENCE_UNKNOWN;
    AUTO_JSON json_t *name = job_name(job, "");
    const char *listed = json_string_value(json_object_get(listing, json_string_value(name)));
    const struct ending *ending = NULL;
    for (size_t i = 0; listed && i < COUNT(endings); i++)
        if (strcmp(listed, endings[i].state) == 0)
            ending = &endings[i];
    if (listed && !ending)
        return PRESENCE_ALIVE;
    if (ending && ending->verdict) {
        verdict->kind = ending->verdict;
        snprintf(verdict->reason, sizeof verdict->reason, "Slurm ended the job as %s", listed);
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

/* The user's options may override the resources, but not what we rely on. */
static json_t *sbatch_arguments(const struct job *job)
{
    const struct resources *resources = &job->spec->resources;
    json_t *arguments = json_pack("[s]", "sbatch");
    add_count(arguments, "--cpus-per-task=", resources->cpus);
    add_count(arguments, "--gres=gpu:", resources->gpus);
    add_count(arguments, "--mem=", (resources->memory + (1 << 20) - 1) >> 20);
    add_count(arguments, "--nodes=", resources->nodes);
    add_count(arguments, "--ntasks=", resources->tasks);
    json_array_extend(arguments, job->spec->executor_options);
    AUTO_JSON json_t *fixed = json_pack("[ossss]", job_name(job, "--job-name="), "--no-requeue",
                                        "--export=ALL", "--chdir=/", "--output=/dev/null");
    json_array_extend(arguments, fixed);
    return arguments;
}

static enum start run_sbatch(const struct job *job, const char *option, struct error *error)
{
    AUTO_JSON json_t *arguments = sbatch_arguments(job);
    json_array_append_new(arguments, json_string(option));
    AUTO_JSON json_t *environment = job_environment(job);
    AUTO_FREE char *program = sibling_program("hps-supervisor");
    json_object_set_new(environment, "HPS_SUPERVISOR", json_lossy(program));
    json_object_set_new(environment, "HPS_ATTEMPT", json_lossy(job->folder));
    struct launch launch = {arguments, environment, .folder = job->study->cwd};
    AUTO_FREE char *sbatch = process_find_program(&launch, error);
    if (!sbatch)
        return START_REFUSED;
    AUTO_TEXT struct text output = {0};
    int status = process_run(&launch, script, command_seconds, &output, error);
    if (status <= 0)
        return status ? START_LATER : START_DONE;
    fail(error, "%.*s", (int)output.length - (output.length > 0), output.bytes);
    for (size_t i = 0; i < COUNT(passing_troubles); i++)
        if (strstr(output.bytes, passing_troubles[i]))
            return START_LATER;
    return START_REFUSED;
}

static enum start start(void *state, struct job *job, struct error *error)
{
    return run_sbatch(job, "--quiet", error);
}

static bool check(const struct spec *spec, const struct study_record *study, struct error *error)
{
    struct job job = {.folder = "/", .name = "check", .spec = (struct spec *)spec, .study = study};
    return run_sbatch(&job, "--test-only", error) != START_REFUSED ||
           fail_within(error, "executor");
}

static void kill_job(void *state, struct job *job)
{
    AUTO_TEXT struct text output = {0};
    if (!job->is_cancelled)
        job->is_cancelled = run_query(job,
                                      json_pack("[soo]", "scancel", job_name(job, "--name="),
                                                json_sprintf("--user=%d", (int)getuid())),
                                      &output);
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
