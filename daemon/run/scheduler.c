#include "daemon/run/scheduler.h"

#include "core/memory.h"
#include "daemon/run/attempt.h"
#include "daemon/run/gpus.h"
#include "daemon/study/upkeep.h"

#include <inttypes.h>
#include <sys/param.h>
#include <sys/wait.h>

/* After this, `hpsd stop --kill-trials` leaves what will not die to the next daemon. */
enum { KILLING_MILLISECONDS = 20000 };

const struct executor_type *const executors[EXECUTOR_KINDS] = {
    [EXECUTOR_LOCAL] = &executor_local,
    [EXECUTOR_SLURM] = &executor_slurm,
};

struct scheduler {
    struct daemon *daemon;
    void *executor_states[EXECUTOR_KINDS];
    TAILQ_HEAD(, attempt) attempts;
    TAILQ_HEAD(, study) turns; /* running studies with trials to run, longest waiting first */
    pid_t *children;
    size_t child_count, child_capacity;
    uv_idle_t planner;
    uv_signal_t child_signal;
    uv_timer_t killing;
    int open_handles;
};

static int64_t cpus_wanted(const struct spec *spec)
{
    const struct resources *resources = &spec->resources;
    return executors[spec->executor]->is_local ? resources->cpus * MAX(resources->tasks, 1) : 0;
}

static size_t gpus_wanted(const struct settings *settings, const struct spec *spec)
{
    if (!executors[spec->executor]->is_local)
        return 0;
    return spec->resources.gpus >= 0 ? (size_t)spec->resources.gpus
                                     : spec->command && json_array_size(settings->gpus);
}

bool scheduler_can_fit(const struct settings *settings, const struct spec *spec,
                       struct error *error)
{
    if (!spec_runs_trials(spec))
        return true;
    if (cpus_wanted(spec) > settings->cpus)
        return fail(error,
                    "resources.cpus: a trial needs %" PRId64 ", but the daemon has %" PRId64
                    "; ask for fewer, or start hpsd with --cpus",
                    cpus_wanted(spec), settings->cpus);
    return gpus_wanted(settings, spec) <= json_array_size(settings->gpus) ||
           fail(
               error,
               "resources.gpus: a trial needs %zu, but the daemon has %zu; ask for fewer, or start "
               "hpsd with --gpus",
               gpus_wanted(settings, spec), json_array_size(settings->gpus));
}

struct usage scheduler_usage(const struct scheduler *scheduler)
{
    struct usage usage = {};
    const struct attempt *attempt;
    TAILQ_FOREACH (attempt, &scheduler->attempts, link) {
        usage.cpus += attempt->record.cpus;
        usage.gpus += (int64_t)json_array_size(attempt->record.gpus);
        usage.attempts++;
    }
    return usage;
}

const char *scheduler_holdup(const struct scheduler *scheduler, const struct study *study)
{
    const struct attempt *attempt;
    TAILQ_FOREACH (attempt, &scheduler->attempts, link)
        if (attempt->study == study && attempt->holdup)
            return attempt->holdup;
    return nullptr;
}

static bool gpu_is_free(const struct scheduler *scheduler, const json_t *gpu)
{
    const struct attempt *attempt;
    TAILQ_FOREACH (attempt, &scheduler->attempts, link)
        if (gpus_may_include(attempt->record.gpus, gpu, scheduler->daemon->settings->gpus))
            return false;
    return true;
}

/* nullptr if too few are free. */
static json_t *pick_gpus(const struct scheduler *scheduler, const struct spec *spec)
{
    const struct settings *settings = scheduler->daemon->settings;
    size_t wanted = gpus_wanted(settings, spec);
    AUTO_JSON json_t *picked = json_array();
    for (size_t i = 0; i < json_array_size(settings->gpus) && json_array_size(picked) < wanted; i++)
        if (gpu_is_free(scheduler, json_array_get(settings->gpus, i)))
            json_array_append(picked, json_array_get(settings->gpus, i));
    return json_array_size(picked) == wanted ? json_incref(picked) : nullptr;
}

static bool wants_attempt(const struct study *study)
{
    const struct spec *spec = study->spec;
    return !study->held_until && (!spec->parallel || study->attempts < spec->parallel) &&
           claim_would_succeed(study);
}

static struct study *neediest_study(const struct scheduler *scheduler, bool may_want_gpus)
{
    struct study *study, *neediest = nullptr;
    TAILQ_FOREACH (study, &scheduler->turns, turn) {
        if (!wants_attempt(study) ||
            (!may_want_gpus && gpus_wanted(scheduler->daemon->settings, study->spec)))
            continue;
        if (!cpus_wanted(study->spec))
            return study;
        if (!neediest || study->cpus_used < neediest->cpus_used)
            neediest = study;
    }
    return neediest;
}

/* A study that needs much is not passed by those that need less of the same, or it might never
 * start. */
static struct study *next_study(const struct scheduler *scheduler)
{
    struct study *study = neediest_study(scheduler, true);
    AUTO_JSON json_t *gpus = study ? pick_gpus(scheduler, study->spec) : nullptr;
    if (!gpus)
        study = neediest_study(scheduler, false);
    int64_t free_cpus = MAX(scheduler->daemon->settings->cpus - scheduler_usage(scheduler).cpus, 0);
    return study && cpus_wanted(study->spec) <= free_cpus ? study : nullptr;
}

static void add_attempt(struct scheduler *scheduler, struct study *study,
                        const struct attempt_record *record)
{
    struct attempt *attempt = attempt_create(study, record, executors[record->executor],
                                             scheduler->executor_states[record->executor]);
    TAILQ_INSERT_TAIL(&scheduler->attempts, attempt, link);
    study->attempts++;
    study->cpus_used += record->cpus;
    attempt_begin(attempt);
}

static void plan(uv_idle_t *planner)
{
    struct scheduler *scheduler = planner->data;
    uv_idle_stop(planner);
    for (struct study *study; !scheduler->daemon->is_stopping && (study = next_study(scheduler));) {
        TAILQ_REMOVE(&scheduler->turns, study, turn);
        TAILQ_INSERT_TAIL(&scheduler->turns, study, turn);
        add_attempt(scheduler, study,
                    &(struct attempt_record){.study = study->record.id,
                                             .executor = study->spec->executor,
                                             .cpus = cpus_wanted(study->spec),
                                             .gpus = pick_gpus(scheduler, study->spec)});
    }
}

void scheduler_notice(struct scheduler *scheduler, struct study *study)
{
    struct attempt *attempt;
    TAILQ_FOREACH (attempt, &scheduler->attempts, link)
        if (attempt->study == study)
            attempt_review(attempt, false);
    if (!spec_runs_trials(study->spec))
        return;

    struct error error;
    bool has_turn = study->progress.state == STUDY_RUNNING;
    if (has_turn && !scheduler_can_fit(scheduler->daemon->settings, study->spec, &error)) {
        study_set_obstacle(study, error.message);
        has_turn = false;
    }
    if (has_turn && !study->has_turn)
        TAILQ_INSERT_TAIL(&scheduler->turns, study, turn);
    if (!has_turn && study->has_turn)
        TAILQ_REMOVE(&scheduler->turns, study, turn);
    study->has_turn = has_turn;
    uv_idle_start(&scheduler->planner, plan);
}

void scheduler_release(struct scheduler *scheduler, struct attempt *attempt)
{
    TAILQ_REMOVE(&scheduler->attempts, attempt, link);
    attempt->study->attempts--;
    attempt->study->cpus_used -= attempt->record.cpus;
    upkeep_plan(attempt->study);
    attempt_destroy(attempt);
    if (TAILQ_EMPTY(&scheduler->attempts))
        uv_timer_stop(&scheduler->killing);
    uv_idle_start(&scheduler->planner, plan);
}

bool scheduler_adopt(struct scheduler *scheduler, struct store *store, struct error *error)
{
    for (struct attempt_record record = {}; store_next_attempt(store, record.folder, &record);) {
        struct study *study;
        TAILQ_FOREACH (study, &scheduler->daemon->studies, link)
            if (study->record.id == record.study)
                add_attempt(scheduler, study, &record);
    }
    return store_check(store, error);
}

static void give_up_killing(uv_timer_t *timer)
{
    daemon_log("some trials would not end; the next start will see to them");
}

void scheduler_interrupt_all(struct scheduler *scheduler)
{
    if (!TAILQ_EMPTY(&scheduler->attempts))
        uv_timer_start(&scheduler->killing, give_up_killing, KILLING_MILLISECONDS, 0);
    struct attempt *attempt;
    TAILQ_FOREACH (attempt, &scheduler->attempts, link)
        attempt_review(attempt, true);
}

bool scheduler_is_killing(const struct scheduler *scheduler)
{
    return uv_is_active((const uv_handle_t *)&scheduler->killing);
}

/* Helpers such as squeue are waited for by their own threads, so only these pids may be reaped. */
static void reap(uv_signal_t *signal, int number)
{
    struct scheduler *scheduler = signal->data;
    bool any_died = false;
    for (size_t i = scheduler->child_count; i--;) {
        int status = 0;
        if (waitpid(scheduler->children[i], &status, WNOHANG))
            scheduler->children[i] = scheduler->children[--scheduler->child_count];
        any_died |= status != 0;
    }
    struct attempt *attempt;
    TAILQ_FOREACH (attempt, &scheduler->attempts, link)
        if (any_died && attempt->job.folder && attempt->executor->is_local)
            attempt_look(attempt);
}

void scheduler_adopt_child(struct scheduler *scheduler, pid_t child)
{
    if (!child)
        return;
    RESERVE(scheduler->children, scheduler->child_capacity, scheduler->child_count + 1);
    scheduler->children[scheduler->child_count++] = child;
    reap(&scheduler->child_signal, SIGCHLD);
}

struct scheduler *scheduler_create(struct daemon *daemon)
{
    struct scheduler *scheduler = NEW(struct scheduler, 1);
    scheduler->daemon = daemon;
    TAILQ_INIT(&scheduler->attempts);
    TAILQ_INIT(&scheduler->turns);
    for (int kind = 0; kind < EXECUTOR_KINDS; kind++)
        if (executors[kind]->create)
            scheduler->executor_states[kind] = executors[kind]->create();
    uv_idle_init(&daemon->loop, &scheduler->planner);
    uv_timer_init(&daemon->loop, &scheduler->killing);
    uv_signal_init(&daemon->loop, &scheduler->child_signal);
    uv_signal_start(&scheduler->child_signal, reap, SIGCHLD);
    uv_unref((uv_handle_t *)&scheduler->child_signal);
    scheduler->planner.data = scheduler->killing.data = scheduler->child_signal.data = scheduler;
    scheduler->open_handles = 3;
    return scheduler;
}

static void on_closed(uv_handle_t *handle)
{
    struct scheduler *scheduler = handle->data;
    if (!--scheduler->open_handles)
        free(scheduler);
}

void scheduler_destroy(struct scheduler *scheduler)
{
    for (struct attempt *attempt; (attempt = TAILQ_FIRST(&scheduler->attempts));) {
        TAILQ_REMOVE(&scheduler->attempts, attempt, link);
        attempt_destroy(attempt);
    }
    for (int kind = 0; kind < EXECUTOR_KINDS; kind++)
        if (executors[kind]->destroy)
            executors[kind]->destroy(scheduler->executor_states[kind]);
    free(scheduler->children);
    uv_close((uv_handle_t *)&scheduler->planner, on_closed);
    uv_close((uv_handle_t *)&scheduler->killing, on_closed);
    uv_close((uv_handle_t *)&scheduler->child_signal, on_closed);
}
