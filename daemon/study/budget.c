#include "daemon/study/budget.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

/* Enough that a space of which half crashes is rarely given up, and few enough to be noticed soon.
 */
enum { FAILURES_TO_GIVE_UP = 8 };

/* Later on, it takes a run of failures in which this many results were due, up to a limit. */
enum { RESULTS_OVERDUE = 20, MOST_FAILURES_IN_A_ROW = 100 };

/* So few untried points are gone through whatever comes of them. */
enum { FEW_POINTS = 1000 };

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

static int64_t trials_used(const struct progress *progress)
{
    return budget_trials_made(progress) - progress->counts[TRIAL_CANCELLED];
}

static bool is_out_of_trials(const struct progress *progress)
{
    return progress->budget_trials && trials_used(progress) >= progress->budget_trials;
}

static bool is_out_of_time(const struct progress *progress)
{
    return progress->budget_seconds && progress->seconds >= progress->budget_seconds;
}

void budget_reset(struct progress *progress, const struct spec *spec)
{
    progress->budget_trials = spec->budget.trials;
    progress->budget_seconds = spec->budget.seconds;
}

void budget_extend(struct progress *progress, int64_t trials, double seconds)
{
    if (!trials && !seconds)
        return;
    /* A budget that is used up is lifted whole: whoever asks for more of one limit means to get
     * just that, and not to be stopped by the other. */
    if (is_out_of_trials(progress) || is_out_of_time(progress)) {
        progress->budget_trials = 0;
        progress->budget_seconds = 0;
    }
    if (trials)
        progress->budget_trials = MAX(progress->budget_trials, trials_used(progress)) + trials;
    if (seconds)
        progress->budget_seconds = fmax(progress->budget_seconds, progress->seconds) + seconds;
}

int64_t budget_failures_in_a_row(const struct progress *progress)
{
    return progress->counts[TRIAL_FAILED] - progress->forgiven;
}

/* Bad points come together in a grid, and are what a model leaves for last in a finite space. */
static bool expects_failures(const struct spec *spec, const struct progress *progress)
{
    return spec->sampler == SAMPLER_GRID ||
           spec->space->size - (double)trials_used(progress) <= FEW_POINTS;
}

bool budget_gives_up(const struct spec *spec, const struct progress *progress)
{
    int64_t failures = budget_failures_in_a_row(progress);
    int64_t results = progress->counts[TRIAL_COMPLETE];
    if (!spec_runs_trials(spec))
        return false;
    if (!results)
        return failures >= FAILURES_TO_GIVE_UP;
    int64_t enough = RESULTS_OVERDUE * (results + progress->forgiven) / results;
    return !expects_failures(spec, progress) && failures >= MIN(enough, MOST_FAILURES_IN_A_ROW);
}

static bool is_on_target(const struct spec *spec, const struct progress *progress)
{
    return progress->best_loss <= goals_flip(&spec->goals, 0, spec->budget.target);
}

bool budget_is_overdrawn(const struct progress *progress)
{
    return progress->budget_trials && trials_used(progress) > progress->budget_trials;
}

bool budget_is_cut_short(const struct spec *spec, const struct progress *progress)
{
    return is_on_target(spec, progress) || is_out_of_time(progress);
}

const char *budget_spent(const struct spec *spec, const struct progress *progress)
{
    bool has_gaps =
        progress->counts[TRIAL_CANCELLED] && (double)trials_used(progress) < spec->space->size;
    /* With more trials than points, the pruned ones may have run again already. */
    bool needs_pruned = isnan(progress->best_loss) && progress->counts[TRIAL_PRUNED] &&
                        (double)trials_used(progress) == spec->space->size;
    if (is_on_target(spec, progress))
        return "the target is reached";
    if (progress->used_up && !has_gaps)
        return needs_pruned
                   ? "every point of the space is tried or pruned; resume to run the pruned ones"
                   : "every point of the space is tried";
    if (is_out_of_trials(progress))
        return "the budget of trials is used up";
    if (is_out_of_time(progress))
        return "the budget of seconds is used up";
    if (progress->used_up)
        return "every point of the space is tried or cancelled; resume to run the cancelled ones";
    return budget_gives_up(spec, progress) ? "its trials keep failing" : nullptr;
}

bool budget_admits(const struct spec *spec, const struct progress *progress, bool is_queued,
                   struct error *error)
{
    const char *spent = is_queued ? nullptr : budget_spent(spec, progress);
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
