#include "daemon/study/change.h"

#include "core/clock.h"
#include "core/memory.h"
#include "daemon/study/budget.h"
#include "daemon/study/digest.h"
#include "daemon/study/proposer.h"
#include "daemon/study/pruning.h"
#include "daemon/study/upkeep.h"
#include "store/reports.h"

#include <assert.h>
#include <inttypes.h>

bool change_has_study(const struct change *change, struct error *error)
{
    return change->progress.state != STUDY_DELETED ||
           fail_as(error, ERROR_NOT_FOUND, "the study has been deleted");
}

struct trial *change_load_trial(struct change *change, int64_t number, struct error *error)
{
    struct trial *trial = store_get_trial(change->store, change->study->record.id, number, error);
    if (trial)
        trials_add(&change->loaded, trial);
    return trial;
}

struct trial *change_new_trial(struct change *change, json_t *params)
{
    struct trial *trial = trial_create(budget_trials_made(&change->progress), json_text(params));
    trial->parsed_params = params;
    trial->seed = trial_seed(change->seed, trial->number);
    change->progress.counts[TRIAL_QUEUED]++;
    trials_add(&change->loaded, trial);
    return trial;
}

/* A pruned trial may have been stopped before the fault, so it must have outlasted the last one. */
static bool ends_run_of_failures(const struct change *change, const struct trial *trial)
{
    const struct progress *progress = &change->progress;
    if (trial->state != TRIAL_PRUNED)
        return trial->state == TRIAL_COMPLETE;
    if (!progress->counts[TRIAL_COMPLETE] || !budget_failures_in_a_row(progress))
        return false;
    int64_t id = change->study->record.id;
    struct trials failed = {};
    store_latest(change->store, id, TRIAL_FAILED, &failed);
    bool went_further =
        failed.count && !(store_furthest_step(change->store, id, failed.items[0]->number) >=
                          store_furthest_step(change->store, id, trial->number));
    trials_clear(&failed);
    return went_further;
}

static void note_finish(struct change *change, struct trial *trial)
{
    struct progress *progress = &change->progress;
    const struct goals *goals = &change->spec->goals;
    trial->order = budget_trials_finished(progress);
    trial->finished = clock_unix();
    if (isnan(trial->seconds) && !isnan(trial->started))
        trial->seconds = clock_round(fmax(trial->finished - trial->started, 0));
    pruning_end(change, trial);
    if (ends_run_of_failures(change, trial))
        progress->forgiven = progress->counts[TRIAL_FAILED];

    double loss = goals_loss(goals, 0, trial->metrics);
    bool is_better = !(loss >= progress->best_loss) ||
                     (loss == progress->best_loss && trial->number < progress->best_trial);
    if (trial->state == TRIAL_COMPLETE && is_better && goals_feasible(goals, trial->metrics)) {
        progress->best_loss = loss;
        progress->best_trial = trial->number;
    }
}

void change_save_trial(struct change *change, struct trial *trial, enum trial_state state)
{
    bool is_new = trial->number >= change->first_new_trial, moves = state != trial->state;
    assert(!moves || trial_may_become(trial->state, state));
    change->progress.counts[trial->state]--;
    change->progress.counts[trial->state = state]++;
    trial->is_second_try &= state == TRIAL_QUEUED;
    if (moves && state == TRIAL_RUNNING)
        trial->started = clock_unix();
    if (moves && trial_is_finished(state))
        note_finish(change, trial);
    if (moves || is_new)
        trials_add(&change->moved, trial);
    (is_new ? store_insert_trial : store_update_trial)(change->store, change->study->record.id,
                                                       &change->spec->goals, trial);
}

void change_count_points(struct change *change)
{
    struct progress *progress = &change->progress;
    if (!progress->used_up && (double)budget_trials_made(progress) >= change->spec->space->size)
        progress->used_up =
            digest_fills_space(change->store, change->study->record.id, change->spec);
}

void change_cancel_trial(struct change *change, struct trial *trial, const char *reason)
{
    free(trial->error);
    trial->error = xstrdup(reason);
    change_save_trial(change, trial, TRIAL_CANCELLED);
}

void change_cancel_trials(struct change *change)
{
    size_t first = change->loaded.count;
    store_unfinished(change->store, change->study->record.id, &change->loaded);
    for (size_t i = first; i < change->loaded.count; i++)
        change_save_trial(change, change->loaded.items[i], TRIAL_CANCELLED);
}

void change_trim_second_tries(struct change *change)
{
    bool is_over = budget_is_cut_short(change->spec, &change->progress);
    size_t first = change->loaded.count;
    store_second_tries(change->store, change->study->record.id, &change->loaded);
    for (size_t i = change->loaded.count; i-- > first;)
        if (is_over || budget_is_overdrawn(&change->progress))
            change_cancel_trial(change, change->loaded.items[i],
                                "the budget was met before its turn");
}

static bool has_room(const struct change *change)
{
    struct progress progress = change->progress;
    progress.used_up = false;
    return !budget_spent(change->spec, &progress);
}

void change_queue_again(struct change *change, enum trial_state state, int64_t after)
{
    const struct space *space = change->spec->space;
    AUTO_FREE double *point = NEW(double, space->count);
    struct trials ended = {};
    store_last_of_points(change->store, change->study->record.id, state, after, &ended);
    for (size_t i = 0; i < ended.count && has_room(change); i++) {
        AUTO_JSON json_t *params = trial_params(ended.items[i]);
        if (!space_from_json(space, params, true, point, &(struct error){}))
            continue;
        struct trial *trial = change_new_trial(change, json_incref(params));
        trial->is_second_try = true;
        change_save_trial(change, trial, TRIAL_QUEUED);
        /* If these fail again, new points still get their turn before the study gives up. */
        change->progress.forgiven += state == TRIAL_FAILED;
    }
    trials_clear(&ended);
}

/* Its place in the order of finishing, or 0. What failed before it was no fault of the program. */
static int64_t last_success(const struct change *change)
{
    struct trials latest = {};
    store_latest(change->store, change->study->record.id, TRIAL_COMPLETE, &latest);
    int64_t order = latest.count ? latest.items[0]->order : 0;
    trials_clear(&latest);
    return order;
}

void change_forgive(struct change *change, bool is_resume)
{
    struct progress *progress = &change->progress;
    enum study_state state = progress->state;
    bool is_used_up = progress->used_up && (state == STUDY_DONE || state == STUDY_FAILED);
    bool is_cut_off = state == STUDY_CANCELLED && isfinite(change->spec->space->size);
    progress->forgiven = progress->counts[TRIAL_FAILED];
    if (state == STUDY_FAILED && spec_runs_trials(change->spec))
        change_queue_again(change, TRIAL_FAILED, last_success(change));
    if (is_resume && (is_used_up || is_cut_off))
        change_queue_again(change, TRIAL_CANCELLED, 0);
    if (is_resume && is_used_up && isnan(progress->best_loss))
        change_queue_again(change, TRIAL_PRUNED, 0);
    if (is_resume && is_used_up && !progress->counts[TRIAL_QUEUED])
        change_queue_again(change, TRIAL_FAILED, 0);
}

static void explain_failure(struct change *change)
{
    struct progress *progress = &change->progress;
    struct trials latest = {};
    store_latest(change->store, change->study->record.id, TRIAL_FAILED, &latest);
    int64_t pruned = progress->counts[TRIAL_PRUNED];
    const char *cause = latest.count ? latest.items[0]->error : nullptr;
    AUTO_FREE char *which =
        progress->counts[TRIAL_COMPLETE]
            ? xasprintf("its last %" PRId64 " trials failed%s", budget_failures_in_a_row(progress),
                        pruned ? ", pruned ones aside" : "")
            : xasprintf("all of its %" PRId64 " trials failed%s",
                        progress->counts[TRIAL_FAILED] + pruned, pruned ? " or were pruned" : "");
    snprintf(progress->reason, sizeof progress->reason, "%s%s%s", which,
             cause ? "; the last with: " : "", cause ? cause : "");
    trials_clear(&latest);
}

/* Derives `done` or `failed` from the counts and the budget, or `running` again if work is left. */
static void settle(struct change *change)
{
    struct progress *progress = &change->progress;
    const int64_t *counts = progress->counts;
    if (progress->state == STUDY_CANCELLED || progress->state == STUDY_DELETED)
        return;
    if (counts[TRIAL_QUEUED] && budget_is_cut_short(change->spec, progress))
        change_trim_second_tries(change);
    const char *spent = budget_spent(change->spec, progress);
    if (!spent || counts[TRIAL_QUEUED] || counts[TRIAL_RUNNING]) {
        bool is_held = progress->state == STUDY_PAUSED || change->spec->refusal;
        progress->state = is_held ? STUDY_PAUSED : STUDY_RUNNING;
        *progress->reason = '\0';
    } else if ((counts[TRIAL_FAILED] && !counts[TRIAL_COMPLETE]) ||
               budget_gives_up(change->spec, progress)) {
        progress->state = STUDY_FAILED;
        explain_failure(change);
    } else {
        progress->state = STUDY_DONE;
        snprintf(progress->reason, sizeof progress->reason, "%s", spent);
    }
}

static bool run(void *context, struct store *store, struct error *error)
{
    struct change *change = context;
    int64_t id = change->study->record.id, revision = change->progress.revision;
    double seconds = change->progress.seconds;
    store_load_progress(store, id, &change->progress);
    struct progress *progress = &change->progress;
    enum study_state before = progress->state;
    /* An update got in between, so the spec that came with the change is out of date. */
    if (before != STUDY_DELETED && progress->revision != revision)
        return true;

    change->store = store;
    change->first_new_trial = budget_trials_made(progress);
    progress->seconds = fmax(progress->seconds, seconds);
    if (!change->apply(change, change->context, error))
        return false;
    settle(change);
    change->is_notable |= progress->state != before;
    if (progress->state != STUDY_RUNNING && !progress->counts[TRIAL_RUNNING])
        pruning_drop(change);
    if (before != STUDY_DELETED)
        store_save_progress(store, id, progress);
    return true;
}

static void follow(const struct change *change)
{
    struct study *study = change->study;
    struct progress before = study_progress(study);
    study->progress = change->progress;
    /* Time went on during the commit. */
    if (before.state == STUDY_RUNNING && study->progress.state == STUDY_RUNNING)
        study->progress.seconds = before.seconds;
    study->changed = clock_steady();
    if (study->progress.state == STUDY_DELETED)
        study_forget_name(study);
    if (study->progress.revision != before.revision && study->progress.state != STUDY_DELETED) {
        spec_release(study->spec);
        study->spec = spec_retain(change->spec);
        study->record.seed = change->seed;
        study_set_obstacle(study, nullptr);
        live_place(&study->live, study->spec->space);
    }
    for (size_t i = 0; i < change->moved.count; i++) {
        live_track(&study->live, study->spec->space, change->moved.items[i]);
        proposer_observe(study, change->moved.items[i]);
    }
}

static void end(void *context, const struct error *error)
{
    struct change *change = context;
    struct study *study = change->study;
    if (!error && !change->store) {
        change_submit(study, change->apply, change->done, change->context);
    } else if (!error) {
        follow(change);
        change->done(change, change->context, nullptr);
        daemon_announce(study->daemon, change);
        upkeep_plan(study);
    } else {
        /* The pruner may have learnt what is not on disk. */
        study->pruning_is_stale |= error->kind == ERROR_FAILED;
        change->done(change, change->context, error);
    }
    free(change->moved.items);
    trials_clear(&change->loaded);
    json_decref(change->reports);
    free(change->result);
    spec_release(change->spec);
    study_release(study);
    free(change);
}

void change_submit(struct study *study, change_apply *apply, change_done *done, void *context)
{
    struct change *change = NEW(struct change, 1);
    change->study = study_retain(study);
    change->spec = spec_retain(study->spec);
    change->seed = study->record.seed;
    change->progress = study_progress(study);
    change->reports = json_array();
    change->errand = (struct errand){.writes = true, .run = run, .done = end, .context = change};
    change->apply = apply;
    change->done = done;
    change->context = context;
    disk_submit(study->daemon->disk, &change->errand);
}
