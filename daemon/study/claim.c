#include "daemon/study/claim.h"

#include "core/memory.h"
#include "daemon/study/budget.h"
#include "daemon/study/upkeep.h"

#include <string.h>
#include <sys/param.h>

static void serve_claims(struct study *study);

static void clear_plan(struct claim *claim)
{
    free(claim->proposal.point);
    free(claim->pins);
    spec_release(claim->spec);
    claim->proposal = (struct proposal){};
    claim->pins = nullptr;
    claim->spec = nullptr;
}

static void finish(struct claim *claim, const struct trial *trial, const struct error *error)
{
    struct study *study = claim->study;
    clear_plan(claim);
    study->open_claims -= !claim->enqueue;
    claim->done(claim->context, trial, error);
    study_release(study);
}

static bool admits(const struct claim *claim, const struct spec *spec,
                   const struct progress *progress, struct error *error)
{
    if (!claim->enqueue)
        return budget_admits(spec, progress, claim->queued >= 0, error);
    return (progress->state != STUDY_CANCELLED && progress->state != STUDY_DELETED) ||
           fail_as(error, ERROR_CONFLICT, "the study is cancelled; resume it first");
}

/* The trial that the claim was planned for, or nullptr if the plan no longer fits. */
static struct trial *take_trial(struct change *change, const struct claim *claim,
                                struct error *error)
{
    if (claim->spec != change->spec || claim->is_retry)
        return nullptr;
    if (claim->queued >= 0) {
        struct trial *trial = change_load_trial(change, claim->queued, error);
        return trial && trial->state == TRIAL_QUEUED ? trial : nullptr;
    }
    if (!claim->enqueue && claim->proposal.is_repeat)
        return nullptr;
    return change_new_trial(change, space_to_json(change->spec->space, claim->proposal.point));
}

static void save_trial(struct change *change, const struct claim *claim, struct trial *trial)
{
    free(trial->token);
    trial->token = xstrdup(claim->token);
    if (claim->equip)
        claim->equip(claim->context, change, trial);
    change_save_trial(change, trial, claim->enqueue ? TRIAL_QUEUED : TRIAL_RUNNING);
}

/* If it leaves `claim->trial` nullptr, the claim is planned afresh. */
static bool apply(struct change *change, void *context, struct error *error)
{
    struct claim *claim = context;
    int64_t given =
        claim->token ? store_find_token(change->store, change->study->record.id, claim->token) : -1;
    if (given >= 0) {
        claim->trial = change_load_trial(change, given, error);
        return true;
    }
    if (!admits(claim, change->spec, &change->progress, error))
        return false;
    struct trial *trial = take_trial(change, claim, error);
    if (trial)
        save_trial(change, claim, trial);
    claim->trial = trial;
    /* A proposal counts on the claims before it, which may have made no trial after all. */
    if (claim->enqueue || claim->proposal.is_last)
        change_count_points(change);
    return true;
}

static void after_commit(struct change *change, void *context, const struct error *error)
{
    struct claim *claim = context;
    struct study *study = claim->study;
    struct live_trial *taken = live_find(&study->live, claim->queued);
    if (taken)
        taken->is_taken = false;
    TAILQ_REMOVE(&study->committing, claim, link);
    if (error || claim->trial) {
        finish(claim, error ? nullptr : claim->trial, error);
        return;
    }
    clear_plan(claim);
    TAILQ_INSERT_HEAD(&study->waiting, claim, link);
    serve_claims(study);
}

static void commit(struct claim *claim)
{
    TAILQ_INSERT_TAIL(&claim->study->committing, claim, link);
    change_submit(claim->study, apply, after_commit, claim);
}

static void end_proposing(struct study *study)
{
    study->is_proposing = false;
    upkeep_plan(study);
    serve_claims(study);
}

static void after_proposal(void *context)
{
    struct claim *claim = context;
    free(claim->proposal.pending);
    free(claim->proposal.pending_in_space);
    if (claim->pins)
        space_pin(claim->spec->space, claim->pins, claim->proposal.point);
    commit(claim);
    end_proposing(claim->study);
}

static void add_pending(struct proposal *proposal, const struct space *space, const double *point,
                        bool in_space)
{
    memcpy(proposal->pending + proposal->pending_count * space->count, point,
           space->count * sizeof *point);
    proposal->pending_in_space[proposal->pending_count++] = in_space;
}

/* Trials that are being committed count too: for the new one's number, and as pending. */
static void describe_others(const struct study *study, struct proposal *proposal)
{
    const struct space *space = study->spec->space;
    const struct claim *other;
    int64_t uncommitted = 0;
    TAILQ_FOREACH (other, &study->committing, link)
        uncommitted += other->proposal.point != nullptr;
    proposal->trial = budget_trials_made(&study->progress) + uncommitted;
    if (!proposer_needs_history(study->spec))
        return;
    size_t most = study->live.count + uncommitted;
    proposal->pending = NEW(double, most * space->count);
    proposal->pending_in_space = NEW(bool, most);
    for (size_t i = 0; i < study->live.count; i++)
        add_pending(proposal, space, study->live.items[i].point, study->live.items[i].in_space);
    TAILQ_FOREACH (other, &study->committing, link)
        if (other->proposal.point && other->spec == study->spec)
            add_pending(proposal, space, other->proposal.point, true);
}

static void after_preparing(void *context, const struct error *error)
{
    struct claim *claim = context;
    struct study *study = study_retain(claim->study);
    if (error) {
        finish(claim, nullptr, error);
        end_proposing(study);
    } else if (claim->spec != study->spec) {
        clear_plan(claim);
        TAILQ_INSERT_HEAD(&study->waiting, claim, link);
        end_proposing(study);
    } else {
        claim->proposal = (struct proposal){
            .is_pinned = claim->pins != nullptr, .done = after_proposal, .context = claim};
        describe_others(study, &claim->proposal);
        proposer_propose(study, &claim->proposal);
    }
    study_release(study);
}

/* Reads the values to enqueue. If none is missing, they are the point. */
static bool read_pins(struct claim *claim, struct error *error)
{
    const struct space *space = claim->spec->space;
    double *pins = NEW(double, space->count);
    if (space_from_json(space, claim->enqueue, true, pins, error)) {
        claim->proposal.point = pins;
        return true;
    }
    claim->pins = pins;
    return space_from_json(space, claim->enqueue, false, pins, error);
}

static void serve(struct claim *claim)
{
    struct study *study = claim->study;
    struct progress progress = study_progress(study);
    struct live_trial *queued =
        claim->enqueue || !progress.counts[TRIAL_QUEUED] ? nullptr : live_next_queued(&study->live);
    struct error error;
    claim->spec = spec_retain(study->spec);
    claim->queued = queued ? queued->number : -1;
    claim->trial = nullptr;
    claim->is_retry = claim->token && live_find_token(&study->live, claim->token);
    if (claim->is_retry) {
        claim->queued = -1;
        commit(claim);
    } else if (!admits(claim, study->spec, &progress, &error) ||
               (claim->enqueue && !read_pins(claim, &error))) {
        finish(claim, nullptr, &error);
    } else if (queued || claim->proposal.point) {
        if (queued)
            queued->is_taken = true;
        commit(claim);
    } else {
        study->is_proposing = true;
        proposer_prepare(study, after_preparing, claim);
    }
}

static void serve_claims(struct study *study)
{
    /* A claim that is served at once comes back here, and must not nest the next within itself. */
    if (study->is_serving)
        return;
    study->is_serving = true;
    for (struct claim *claim; !study->is_proposing && (claim = TAILQ_FIRST(&study->waiting));) {
        TAILQ_REMOVE(&study->waiting, claim, link);
        serve(claim);
    }
    study->is_serving = false;
}

void claim_submit(struct study *study, struct claim *claim)
{
    claim->study = study_retain(study);
    study->open_claims += !claim->enqueue;
    TAILQ_INSERT_TAIL(&study->waiting, claim, link);
    serve_claims(study);
}

bool claim_would_succeed(const struct study *study)
{
    struct progress progress = study_progress(study);
    int64_t *counts = progress.counts, open = (int64_t)study->open_claims;
    counts[TRIAL_QUEUED] -= MIN(open, counts[TRIAL_QUEUED]);
    counts[TRIAL_RUNNING] += open;
    struct error ignored;
    return budget_admits(study->spec, &progress, counts[TRIAL_QUEUED] > 0, &ignored);
}
