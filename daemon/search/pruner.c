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

/* Before this share of the full length, stopping saves no more and knows far less. */
static const double earliest_share = 0.01;

/* A finisher is kept, however old, until this many others beat it. */
enum { ELITE = 8 };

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
    return node ? *node : NULL;
}

/* The oldest that is not of the elite or, if all are, the one most often beaten. */
static size_t least_useful(const struct runs *finishers)
{
    size_t choice = 0, most = 0;
    for (size_t i = 0; i < finishers->count && most < ELITE; i++) {
        size_t beaten_by = place_among(finishers, finishers->items[i], INFINITY, curve_at).ahead;
        if (beaten_by > most) {
            most = beaten_by;
            choice = i;
        }
    }
    return choice;
}

static void add_finisher(struct runs *finishers, struct run *run)
{
    if (finishers->count == MOST_FINISHERS)
        runs_remove(finishers, least_useful(finishers));
    runs_add(finishers, run);
}

struct pruner *pruner_create(const struct spec *spec)
{
    const struct prune_rule *rule = rules[spec->pruner];
    if (!rule || (rule->needs_max_steps && !spec->max_steps))
        return NULL;
    struct pruner *pruner = NEW(struct pruner, 1);
    pruner->rule = rule;
    pruner->precedents.spec = spec;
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
    runs_clear(&pruner->precedents.recent);
    runs_clear(&pruner->precedents.finishers);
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

static enum verdict judge(const struct pruner *pruner, const struct run *run, double previous)
{
    double step = curve_last_step(run->curve), max_steps = pruner->precedents.spec->max_steps;
    /* Step 0 is often the model before any training. */
    if (step <= 0 || (max_steps && step >= max_steps))
        return VERDICT_GO_ON;
    double checkpoint = checkpoint_before(pruner, step);
    if (checkpoint < earliest_share * max_steps ||
        (previous > 0 && checkpoint_before(pruner, previous) == checkpoint))
        return VERDICT_GO_ON;
    checkpoint = previous > 0 ? fmin(checkpoint, step) : step;
    return pruner->rule->judge(&pruner->precedents, run, checkpoint);
}

/* The verdict is reached here, so that replaying the reports also brings back the audits. */
void pruner_record(struct pruner *pruner, int64_t trial, double step, const double *losses)
{
    struct run *run = find_running(pruner, trial);
    if (!run || !isfinite(step))
        return;
    double previous = run->curve->count ? curve_last_step(run->curve) : -INFINITY;
    if (!run->curve->count)
        runs_add(&pruner->precedents.recent, run);
    curve_extend(run->curve, step, losses);
    enum verdict verdict = judge(pruner, run, previous);
    run->audited |= verdict == VERDICT_AUDIT;
    run->doomed = verdict == VERDICT_STOP;
}

bool pruner_should_stop(struct pruner *pruner, int64_t trial)
{
    const struct run *run = find_running(pruner, trial);
    return run && run->doomed;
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
    if (state == TRIAL_COMPLETE && feasible && run->curve->count)
        add_finisher(&pruner->precedents.finishers, run);
    run_release(run);
}
