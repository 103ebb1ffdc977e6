/* Keeps the curves of running trials and a bounded record of earlier ones, and asks the study's
 * rule whenever a trial passes a checkpoint. Checkpoints are spaced geometrically, so a trial is
 * judged a few dozen times at most, however often it reports. */
#include "daemon/search/pruner.h"

#include "core/memory.h"
#include "daemon/search/prune_rule.h"

#include <math.h>
#include <search.h>

static const struct prune_rule *const rules[PRUNER_KINDS] = {
    [PRUNER_AUTO] = &prune_auto,
    [PRUNER_ASHA] = &prune_asha,
    [PRUNER_MEDIAN] = &prune_median,
};

struct pruner {
    const struct prune_rule *rule;
    struct precedents precedents;
    void *running; /* a search tree of runs, by trial */
};

static int compare_trials(const void *a, const void *b)
{
    int64_t left = ((const struct run *)a)->trial, right = ((const struct run *)b)->trial;
    return (left > right) - (left < right);
}

static struct run *find_running(const struct pruner *pruner, int64_t trial)
{
    struct run **node = tfind(&(struct run){.trial = trial}, &pruner->running, compare_trials);
    return node ? *node : nullptr;
}

struct pruner *pruner_create(const struct spec *spec)
{
    if (!spec_prunes(spec))
        return nullptr;
    const struct prune_rule *rule = rules[spec->pruner];
    struct pruner *pruner = NEW(struct pruner, 1);
    pruner->rule = rule;
    precedents_init(&pruner->precedents, spec, rule->forecasts);
    return pruner;
}

static void release_node(void *run)
{
    run_release(run);
}

void pruner_destroy(struct pruner *pruner)
{
    if (!pruner)
        return;
    tdestroy(pruner->running, release_node);
    precedents_clear(&pruner->precedents);
    free(pruner);
}

void pruner_begin(struct pruner *pruner, int64_t trial, const double *point)
{
    pruner_end(pruner, trial, TRIAL_CANCELLED, false);
    if (!tsearch(run_create(pruner->precedents.spec, trial, point), &pruner->running,
                 compare_trials))
        abort();
}

/* The latest checkpoint at or before a positive step. They count back from the full length. */
static double checkpoint_before(const struct pruner *pruner, double step)
{
    const double rounding = 1e-9;
    double growth = pruner->rule->checkpoint_growth, max_steps = pruner->precedents.spec->max_steps;
    double unit = max_steps ? max_steps : 1;
    return unit * pow(growth, floor(log(step / unit) / log(growth) + rounding));
}

/* The checkpoint at which a curve is to be judged, now that it has gone on from a step; or NaN. */
static double checkpoint_due(const struct pruner *pruner, const struct curve *curve,
                             double previous)
{
    double step = curve_last_step(curve), max_steps = pruner->precedents.spec->max_steps;
    /* Step 0 is often the model before any training. */
    if (step <= 0 || (max_steps && step >= max_steps))
        return NAN;
    double checkpoint = checkpoint_before(pruner, step);
    if (checkpoint < curve_earliest_share * max_steps ||
        (previous > 0 && checkpoint_before(pruner, previous) == checkpoint))
        return NAN;
    return previous > 0 ? fmin(checkpoint, step) : step;
}

void pruner_record(struct pruner *pruner, int64_t trial, double step, const double *losses)
{
    struct run *run = find_running(pruner, trial);
    if (!run || !isfinite(step))
        return;
    double previous = run->curve->count ? curve_last_step(run->curve) : -INFINITY;
    if (!run->curve->count)
        runs_add(&pruner->precedents.recent, run);
    curve_extend(run->curve, step, losses);
    run->due = checkpoint_due(pruner, run->curve, previous);
}

bool pruner_should_stop(struct pruner *pruner, int64_t trial)
{
    const struct run *run = find_running(pruner, trial);
    return run && !isnan(run->due) && pruner->rule->should_stop(&pruner->precedents, run, run->due);
}

void pruner_end(struct pruner *pruner, int64_t trial, enum trial_state state, bool feasible)
{
    struct run *run = find_running(pruner, trial);
    if (!run)
        return;
    tdelete(run, &pruner->running, compare_trials);
    run->state = state;
    if (state != TRIAL_PRUNED)
        run->feasible = state == TRIAL_COMPLETE && feasible;
    if (run->curve->count)
        precedents_learn(&pruner->precedents, run);
    run_release(run);
}
