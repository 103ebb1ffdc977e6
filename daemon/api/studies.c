/* Looking at studies, and steering them. */
#include "core/memory.h"
#include "daemon/api/methods.h"
#include "daemon/study/budget.h"
#include "daemon/study/view.h"

#include <math.h>

bool api_study_get(struct call *call)
{
    json_t *view = view_study(call->study);
    json_object_set(view, "spec", call->study->spec->source);
    json_object_set_new(view, "cwd", json_lossy(call->study->record.cwd));
    call_reply(call, view);
    return true;
}

bool api_study_list(struct call *call)
{
    json_t *views = json_array();
    const struct study *study;
    TAILQ_FOREACH (study, &call->daemon->studies, link)
        if (study->progress.state != STUDY_DELETED)
            json_array_append_new(views, view_study(study));
    call_reply(call, json_pack("{so}", "studies", views));
    return true;
}

bool api_study_pause(struct change *change, const struct fields *params)
{
    struct progress *progress = &change->progress;
    if (progress->state != STUDY_RUNNING && progress->state != STUDY_PAUSED)
        return fail_as(params->error, ERROR_CONFLICT,
                       "the study is %s, so there is nothing to pause",
                       study_state_names[progress->state]);
    progress->state = STUDY_PAUSED;
    return true;
}

/* Returns whether that gives the study work. */
static bool extend(struct change *change, int64_t trials, double seconds)
{
    struct progress *progress = &change->progress;
    budget_extend(progress, trials, seconds);
    change_forgive(change, true);
    return progress->counts[TRIAL_QUEUED] || !budget_spent(change->spec, progress);
}

bool api_study_resume(struct change *change, const struct fields *params)
{
    struct progress *progress = &change->progress;
    int64_t trials = 0;
    double seconds = 0;
    if (!field_integer(params, "trials", 1, INT32_MAX, &trials) ||
        !field_positive(params, "seconds", &seconds))
        return false;
    bool was_over = progress->state == STUDY_DONE || progress->state == STUDY_FAILED;
    if (!extend(change, trials, fmin(seconds, INT32_MAX)) && was_over) {
        /* A refusal undoes everything, so we may try out what would have helped. */
        const char *spent = budget_spent(change->spec, progress);
        return fail_as(params->error, ERROR_OVER, "the study is over: %s; %s", spent,
                       extend(change, 1, 0) ? "add to its budget, as with --trials +20"
                                            : "change that with an update");
    }
    progress->state = STUDY_RUNNING;
    change->is_notable = true;
    return true;
}

bool api_study_cancel(struct change *change, const struct fields *params)
{
    struct progress *progress = &change->progress;
    if (progress->state == STUDY_RUNNING || progress->state == STUDY_PAUSED) {
        change_cancel_trials(change);
        progress->state = STUDY_CANCELLED;
        snprintf(progress->reason, sizeof progress->reason, "it was cancelled");
    }
    return true;
}

static bool hide(struct change *change, void *call, struct error *error)
{
    if (!change_has_study(change, error))
        return false;
    change_cancel_trials(change);
    change->progress.state = STUDY_DELETED;
    store_hide_study(change->store, change->study->record.id);
    return true;
}

static void after_purge(void *context)
{
    struct call *call = context;
    call_reply(call, view_study(call->study));
}

static void after_hiding(struct change *change, void *call, const struct error *error)
{
    if (error) {
        call_fail(call, error);
        return;
    }
    change->study->purged = after_purge;
    change->study->purged_context = call;
}

/* The reply waits until the study's processes, folders and rows are gone. */
bool api_study_delete(struct call *call)
{
    change_submit(call->study, hide, after_hiding, call);
    return true;
}
