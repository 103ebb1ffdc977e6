#include "daemon/run/attempt.h"

#include "core/clock.h"
#include "core/command.h"
#include "core/memory.h"
#include "daemon/run/scheduler.h"
#include "daemon/study/upkeep.h"
#include "daemon/supervisor/folder.h"

#include <inttypes.h>
#include <string.h>

/* Between looks: for what inotify cannot tell, such as a death or a write on another machine. */
constexpr double calm_seconds = 1;
constexpr double ending_seconds = 0.05;

static void on_timer(uv_timer_t *timer)
{
    attempt_look(timer->data);
}

static void on_journal(uv_fs_event_t *watch, const char *name, int events, int status)
{
    attempt_look(watch->data);
}

static void look_after(struct attempt *attempt, double seconds)
{
    attempt->is_busy = false;
    uv_timer_start(&attempt->timer, on_timer, (uint64_t)(seconds * 1000), 0);
}

static void wait_for_news(struct attempt *attempt)
{
    bool is_ending = attempt->is_doomed || attempt->presence == PRESENCE_ENDING;
    if (!uv_is_active((uv_handle_t *)&attempt->journal_watch)) {
        /* Something may have been written before the watch began. Without one, the timer serves. */
        AUTO_FREE char *journal = job_path(&attempt->job, JOURNAL_FILE);
        attempt->looks_again |=
            uv_fs_event_start(&attempt->journal_watch, on_journal, journal, 0) == 0;
    }
    look_after(attempt, is_ending && attempt->executor->is_local ? ending_seconds : calm_seconds);
    if (attempt->looks_again)
        attempt_look(attempt);
}

static bool apply(struct change *change, void *context, struct error *error)
{
    const struct attempt *attempt = context;
    return outcome_apply(change, attempt->record, &attempt->sighting, error);
}

static void after_commit(struct change *change, void *context, const struct error *error)
{
    struct attempt *attempt = context;
    study_set_obstacle(attempt->study, error ? error->message : nullptr);
    if (error) {
        look_after(attempt, calm_seconds);
    } else if (attempt->sighting.is_over) {
        scheduler_release(attempt->study->daemon->scheduler, attempt);
    } else {
        attempt->record.journal_read = attempt->sighting.journal_read;
        attempt->looks_again |= !attempt->sighting.has_read_all;
        wait_for_news(attempt);
    }
}

static void try_to_start(struct attempt *attempt)
{
    struct job *job = &attempt->job;
    attempt->start =
        job_prepare(job, &attempt->start_error)
            ? attempt->executor->start(attempt->executor_state, job, &attempt->start_error)
            : START_LATER;
    job->known_since = clock_steady();
    attempt->has_started = attempt->has_just_started = attempt->start == START_DONE;
    attempt->sighting.is_over = attempt->start == START_REFUSED;
    attempt->sighting.refusal = attempt->sighting.is_over ? attempt->start_error.message : nullptr;
}

static bool read_journal(struct attempt *attempt)
{
    struct sighting *sighting = &attempt->sighting;
    sighting->has_read_all =
        job_read_journal(&attempt->job, &sighting->journal_read, sighting->entries) ||
        job_find_entry(sighting->entries, "end");
    return sighting->has_read_all;
}

static void inspect(struct attempt *attempt)
{
    const struct executor_type *executor = attempt->executor;
    struct sighting *sighting = &attempt->sighting;
    if (attempt->kills)
        executor->kill(attempt->executor_state, &attempt->job);
    if (!read_journal(attempt))
        return;
    bool has_ended = job_find_entry(sighting->entries, "end");
    sighting->is_over = has_ended && executor->is_local;
    if (sighting->is_over)
        return;
    attempt->presence =
        executor->probe(attempt->executor_state, &attempt->job, has_ended, &sighting->verdict);
    /* It may have written its last just before it went. */
    sighting->is_over = attempt->presence == PRESENCE_GONE && read_journal(attempt);
    if (!sighting->is_over || !job_revoke(&attempt->job))
        return;
    /* A crash between the commit and the start is not the trial's doing. */
    sighting->is_blameless = attempt->was_adopted;
    if (sighting->verdict.kind)
        return;
    if (attempt->was_adopted || attempt->kills)
        sighting->verdict = (struct verdict){VERDICT_LOST, "it had not started yet"};
    else
        sighting->verdict = (struct verdict){
            VERDICT_LOST, "its supervisor never started; the machine that runs a trial must reach "
                          "hps-supervisor and the state folder under the same paths as the daemon"};
}

static void look(void *context)
{
    struct attempt *attempt = context;
    attempt->start = START_DONE;
    /* Even a start that seemed to fail may have left a job to kill. */
    if (attempt->has_started || attempt->kills)
        inspect(attempt);
    else
        try_to_start(attempt);
}

/* The journal tells of a start long before the queue is listed again. */
static void note_holdup(struct attempt *attempt)
{
    const struct sighting *sighting = &attempt->sighting;
    if (attempt->presence == PRESENCE_UNKNOWN && !sighting->journal_read)
        return;
    free(attempt->holdup);
    attempt->holdup =
        attempt->presence == PRESENCE_WAITING && !sighting->journal_read && !attempt->is_doomed
            ? xasprintf("trial %" PRId64 " waits %s", attempt->record.trial,
                        sighting->verdict.reason)
            : nullptr;
}

static void after_look(void *context)
{
    struct attempt *attempt = context;
    struct sighting *sighting = &attempt->sighting;
    scheduler_adopt_child(attempt->study->daemon->scheduler, attempt->job.child);
    attempt->job.child = 0;
    sighting->is_blameless |= attempt->is_interrupted;
    note_holdup(attempt);
    /* The result stays in the journal until the job is over, and the reports wait with it. */
    bool has_news =
        !job_find_entry(sighting->entries, "end") &&
        (job_find_entry(sighting->entries, "report") ||
         (!sighting->has_read_all && sighting->journal_read > attempt->record.journal_read));
    if (attempt->has_just_started)
        study_set_obstacle(attempt->study, nullptr);
    attempt->has_just_started = false;
    if (attempt->start == START_SOON) {
        look_after(attempt, ending_seconds);
    } else if (attempt->start == START_LATER) {
        study_set_obstacle(attempt->study, attempt->start_error.message);
        look_after(attempt, attempt->is_doomed ? 0 : attempt->executor->retry_seconds);
    } else if (sighting->is_over || has_news) {
        change_submit(attempt->study, apply, after_commit, attempt);
    } else {
        wait_for_news(attempt);
    }
}

/* One that could not start makes way for a fresh one, which goes by the study as it is by then. */
static bool is_overtaken(const struct attempt *attempt)
{
    const struct study *study = attempt->study;
    return attempt->start == START_LATER &&
           (attempt->job.spec != study->spec || study->progress.state == STUDY_PAUSED);
}

void attempt_look(struct attempt *attempt)
{
    struct daemon *daemon = attempt->study->daemon;
    attempt->looks_again = attempt->is_busy;
    if (attempt->is_busy || (daemon->is_stopping && !scheduler_is_killing(daemon->scheduler)))
        return;
    if (is_overtaken(attempt))
        attempt->is_doomed = attempt->is_interrupted = true;
    attempt->is_busy = true;
    attempt->kills = attempt->is_doomed;
    /* The entries share values with trials, so only the loop lets go of them. */
    json_decref(attempt->sighting.entries);
    attempt->sighting =
        (struct sighting){.entries = json_array(), .journal_read = attempt->record.journal_read};
    daemon_offload(daemon, look, after_look, attempt);
}

void attempt_review(struct attempt *attempt, bool interrupt)
{
    attempt->is_interrupted |= interrupt;
    if (attempt->is_doomed || !attempt->job.folder)
        return;
    const struct live_trial *trial = live_find(&attempt->study->live, attempt->record.trial);
    attempt->is_doomed = attempt->is_interrupted || !trial;
    if (attempt->is_doomed)
        attempt_look(attempt);
}

static char *full_path(const struct attempt *attempt)
{
    return xasprintf("%s/%s", attempt->study->daemon->settings->folder, attempt->record.folder);
}

static void open_job(struct attempt *attempt, struct spec *spec)
{
    struct job *job = &attempt->job;
    job->folder = full_path(attempt);
    job->name = strrchr(job->folder, '/') + 1;
    job->spec = spec_retain(spec);
    job->study = &attempt->study->record;
    job->known_since = clock_steady();
}

/* The random part keeps names apart even when a database is replaced by its backup. */
static void equip(void *context, struct change *change, struct trial *trial)
{
    struct attempt *attempt = context;
    struct attempt_record *record = &attempt->record;
    uint64_t random = 0;
    uv_random(nullptr, nullptr, &random, sizeof random, 0, nullptr);
    record->trial = trial->number;
    snprintf(record->folder, sizeof record->folder, "%s/%" PRId64 "-%012" PRIx64,
             attempt->study->folder, record->trial, random >> 16);
    store_save_attempt(change->store, record);

    AUTO_FREE char *folder = full_path(attempt);
    AUTO_FREE char *files = xasprintf("%s/" FILES_FOLDER, folder);
    AUTO_JSON json_t *params = trial_params(trial);
    free(trial->folder);
    free(trial->error);
    json_decref(trial->command);
    trial->error = nullptr;
    trial->folder = xstrdup(record->folder);
    trial->command = command_build(change->spec,
                                   &(struct invocation){params, trial->number, trial->seed, files});
}

static void after_claim(void *context, const struct trial *trial, const struct error *error)
{
    struct attempt *attempt = context;
    struct study *study = attempt->study;
    if (error && error->kind == ERROR_FAILED) {
        study_set_obstacle(study, error->message);
        upkeep_hold(study);
    }
    if (error) {
        scheduler_release(study->daemon->scheduler, attempt);
        return;
    }
    open_job(attempt, study->spec);
    job_describe(&attempt->job, trial,
                 attempt->executor->is_local ? attempt->record.gpus : nullptr);
    attempt_review(attempt, false);
    attempt_look(attempt);
}

struct attempt *attempt_create(struct study *study, const struct attempt_record *record,
                               const struct executor_type *executor, void *executor_state)
{
    struct attempt *attempt = NEW(struct attempt, 1);
    attempt->study = study_retain(study);
    attempt->record = *record;
    attempt->executor = executor;
    attempt->executor_state = executor_state;
    uv_timer_init(&study->daemon->loop, &attempt->timer);
    uv_fs_event_init(&study->daemon->loop, &attempt->journal_watch);
    uv_unref((uv_handle_t *)&attempt->timer);
    uv_unref((uv_handle_t *)&attempt->journal_watch);
    attempt->timer.data = attempt->journal_watch.data = attempt;
    attempt->open_handles = 2;
    return attempt;
}

void attempt_begin(struct attempt *attempt)
{
    if (!*attempt->record.folder) {
        attempt->claim = (struct claim){.equip = equip, .done = after_claim, .context = attempt};
        claim_submit(attempt->study, &attempt->claim);
        return;
    }
    attempt->has_started = attempt->was_adopted = true;
    open_job(attempt, attempt->study->spec);
    attempt->is_doomed = !live_find(&attempt->study->live, attempt->record.trial);
    look_after(attempt, 0);
}

static void on_closed(uv_handle_t *handle)
{
    struct attempt *attempt = handle->data;
    if (--attempt->open_handles)
        return;
    job_clear(&attempt->job);
    free(attempt->holdup);
    json_decref(attempt->sighting.entries);
    json_decref(attempt->record.gpus);
    study_release(attempt->study);
    free(attempt);
}

void attempt_destroy(struct attempt *attempt)
{
    uv_close((uv_handle_t *)&attempt->timer, on_closed);
    uv_close((uv_handle_t *)&attempt->journal_watch, on_closed);
}
