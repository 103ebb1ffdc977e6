#include "daemon/study/budget.h"

#include <inttypes.h>
#include <math.h>

/* Enough that a space of which half crashes is rarely given up, and few enough to be noticed soon.
 */
enum { FAILURES_TO_GIVE_UP = 8 };

struct budget budget_of(const struct spec *spec, const struct progress *progress)
{
    struct budget budget = spec->budget;
    budget.trials += progress->added_trials;
    budget.seconds += progress->added_seconds;
    return budget;
}

int64_t budget_trials_finished(const struct progress *progress)
{
    const int64_t *counts = progress->counts;
    return counts[TRIAL_COMPLETE] + counts[TRIAL_PRUNED] + counts[TRIAL_FAILED] +
           counts[TRIAL_CANCELLED];
}

int64_t budget_trials_made(const struct progress *progress)
{
    return budget_trials_finished(progress) + progress->counts[TRIAL_QUEUED] +
           progress->counts[TRIAL_RUNNING];
}

bool budget_only_failures(const struct spec *spec, const struct progress *progress)
{
    const int64_t *counts = progress->counts;
    return spec_runs_trials(spec) && !counts[TRIAL_COMPLETE] && !counts[TRIAL_PRUNED] &&
           counts[TRIAL_FAILED] - progress->forgiven >= FAILURES_TO_GIVE_UP;
}

const char *budget_spent(const struct spec *spec, const struct progress *progress)
{
    struct budget budget = budget_of(spec, progress);
    if (progress->best_loss <=
        (spec->goals.objectives[0].maximize ? -budget.target : budget.target))
        return "the target is reached";
    if (progress->used_up)
        return "every point of the space is tried";
    if (budget.trials &&
        budget_trials_made(progress) - progress->counts[TRIAL_CANCELLED] >= budget.trials)
        return "the budget of trials is used up";
    if (budget.seconds && progress->seconds >= budget.seconds)
        return "the budget of seconds is used up";
    return budget_only_failures(spec, progress) ? "its first trials all failed" : NULL;
}

bool budget_admits(const struct spec *spec, const struct progress *progress, bool is_queued,
                   struct error *error)
{
    const char *spent = is_queued ? NULL : budget_spent(spec, progress);
    if (progress->state == STUDY_PAUSED)
        return fail_as(error, ERROR_CONFLICT, "the study is paused; resume it first");
    if (progress->state != STUDY_RUNNING)
        return fail_as(error, ERROR_OVER, "the study is over (%s): %s",
                       study_state_names[progress->state], progress->reason);
    if (spent)
        return fail_as(error, ERROR_OVER, "the study is over, but for its running trials: %s",
                       spent);
    if (spec->parallel && progress->counts[TRIAL_RUNNING] >= spec->parallel)
        return fail_as(error, ERROR_CONFLICT,
                       "\"parallel\" allows %" PRId64 " running trials; tell or kill one first",
                       spec->parallel);
    return is_queued || spec->sampler != SAMPLER_MANUAL ||
           fail_as(error, ERROR_CONFLICT, "the sampler is manual, and no trial is enqueued");
}
