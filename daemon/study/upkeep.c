#include "daemon/study/upkeep.h"

#include "core/clock.h"
#include "core/memory.h"
#include "daemon/folder.h"
#include "daemon/run/scheduler.h"
#include "daemon/study/budget.h"
#include "daemon/study/change.h"
#include "daemon/study/proposer.h"

#include <malloc.h>

/* What a crash can take off a study's clock. */
constexpr double budget_heartbeat = 1;
constexpr double running_heartbeat = 30;
constexpr double idle_seconds = 30;
constexpr double hold_seconds = 1;

struct upkeep {
    struct study *study;
    int64_t *silent; /* asked trials whose time is up */
    size_t silent_count;
    struct errand errand;
    bool is_purged;
};

static double silence_deadline(const struct study *study, const struct live_trial *trial)
{
    const struct spec *spec = study->spec;
    return spec->timeout && !spec_runs_trials(spec) && trial->state == TRIAL_RUNNING
               ? trial->heard + spec->timeout
               : INFINITY;
}

static double next_change(const struct study *study)
{
    const struct progress *progress = &study->progress;
    double when = INFINITY, seconds_left = progress->budget_seconds - progress->seconds;
    if (progress->state == STUDY_DELETED)
        return study->attempts || study->is_proposing ? INFINITY : 0;
    if (progress->state == STUDY_RUNNING) {
        bool is_idle = !progress->counts[TRIAL_QUEUED] && !progress->counts[TRIAL_RUNNING];
        if (is_idle && budget_spent(study->spec, progress))
            return 0;
        if (seconds_left > 0)
            when = study->changed + fmin(seconds_left, budget_heartbeat);
        else if (study->attempts)
            when = study->changed + running_heartbeat;
    }
    for (size_t i = 0; study->spec->timeout && i < study->live.count; i++)
        when = fmin(when, silence_deadline(study, &study->live.items[i]));
    return when;
}

static double proposer_expiry(const struct study *study)
{
    if (!study->proposer || study->is_proposing)
        return INFINITY;
    return study->progress.state == STUDY_RUNNING ? study->changed + idle_seconds : 0;
}

static void end(struct upkeep *upkeep, const struct error *error)
{
    struct study *study = upkeep->study;
    study->is_in_upkeep = false;
    if (error)
        upkeep_hold(study);
    study_release(study);
    free(upkeep->silent);
    free(upkeep);
}

static bool time_out(struct change *change, void *context, struct error *error)
{
    const struct upkeep *upkeep = context;
    for (size_t i = 0; i < upkeep->silent_count; i++) {
        struct trial *trial = change_load_trial(change, upkeep->silent[i], error);
        if (!trial || trial->state != TRIAL_RUNNING)
            continue;
        trial->error = xasprintf("timed out: no report or tell within the timeout of %g s",
                                 change->spec->timeout);
        change_save_trial(change, trial, TRIAL_FAILED);
    }
    return true;
}

static void after_change(struct change *change, void *upkeep, const struct error *error)
{
    end(upkeep, error);
}

static void remove_folders(void *context)
{
    const struct study *study = ((struct upkeep *)context)->study;
    AUTO_FREE char *folder = xasprintf("%s/%s", study->daemon->settings->folder, study->folder);
    struct error error;
    if (!folder_remove(folder, &error))
        daemon_log("%s", error.message);
}

static bool remove_rows(void *context, struct store *store, struct error *error)
{
    struct upkeep *upkeep = context;
    upkeep->is_purged = store_purge_study(store, upkeep->study->record.id);
    return true;
}

static void purge_rows(void *context);

static void after_rows(void *context, const struct error *error)
{
    struct upkeep *upkeep = context;
    struct study *study = upkeep->study;
    if (!error && !upkeep->is_purged) {
        purge_rows(upkeep);
        return;
    }
    /* The deletion itself is durable, so there is no call to fail the request. */
    if (study->purged)
        study->purged(study->purged_context);
    study->purged = nullptr;
    if (!error) {
        study->is_gone = true;
        study_unregister(study);
    }
    end(upkeep, error);
}

static void purge_rows(void *context)
{
    struct upkeep *upkeep = context;
    upkeep->errand =
        (struct errand){.writes = true, .run = remove_rows, .done = after_rows, .context = upkeep};
    disk_submit(upkeep->study->daemon->disk, &upkeep->errand);
}

void upkeep_run(struct study *study)
{
    if (study->is_in_upkeep)
        return;
    study->is_in_upkeep = true;
    struct upkeep *upkeep = NEW(struct upkeep, 1);
    upkeep->study = study_retain(study);
    if (study->progress.state == STUDY_DELETED) {
        daemon_offload(study->daemon, remove_folders, purge_rows, upkeep);
        return;
    }
    upkeep->silent = NEW(int64_t, study->live.count);
    for (size_t i = 0; i < study->live.count; i++)
        if (silence_deadline(study, &study->live.items[i]) <= clock_steady())
            upkeep->silent[upkeep->silent_count++] = study->live.items[i].number;
    change_submit(study, time_out, after_change, upkeep);
}

static void on_alarm(uv_timer_t *alarm)
{
    struct study *study = alarm->data;
    double now = clock_steady();
    if (study->daemon->is_stopping)
        return;
    if (now >= proposer_expiry(study)) {
        proposer_destroy(study->proposer);
        study->proposer = nullptr;
        malloc_trim(0);
    }
    if (study->held_until && now >= study->held_until) {
        study->held_until = 0;
        scheduler_notice(study->daemon->scheduler, study);
    }
    if (!study->held_until && now >= next_change(study))
        upkeep_run(study);
    upkeep_plan(study);
}

void upkeep_plan(struct study *study)
{
    double when = study->is_in_upkeep ? INFINITY : next_change(study);
    when = fmin(study->held_until ? study->held_until : when, proposer_expiry(study));
    if (isinf(when) || study->is_gone)
        uv_timer_stop(&study->alarm);
    else
        uv_timer_start(&study->alarm, on_alarm, clock_milliseconds_until(when), 0);
}

void upkeep_hold(struct study *study)
{
    study->held_until = clock_steady() + hold_seconds;
    upkeep_plan(study);
}
