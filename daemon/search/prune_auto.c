/* Stops a trial that is behind the best finisher, is not catching up, is not of a kind that starts
 * slowly, and has lost most of the promise that a fresh trial has. */
#include "daemon/search/kinds.h"
#include "daemon/search/prune_rule.h"

#include <math.h>

/* A trial is expected to close its gap this many times as fast, in the logarithm of the step, as
 * of late. */
constexpr double closing_pace = 1.2;

/* The share of a fresh trial's promise that is worth going on for, after ten trials' work. It falls
 * as a power of the work, since a better point gets ever harder to find, and of the steps left. */
constexpr double least_promise = 0.38;
constexpr double by_work = 0.55;
constexpr double by_steps_left = 0.5;

/* It is less while there are few finishers to go by, and in a space of fewer points than this,
 * where a good one has no neighbour that is just as good. */
constexpr double novice_doubt = 1.2;
constexpr double ample_space = 3000;
constexpr double by_size = 0.5;

/* Forecasts are made against this many members of the Pareto set. */
enum { MOST_RIVALS = 3 };

static bool is_catching_up(const struct curve *curve, const struct curve *rival, size_t objective)
{
    double step = curve_last_step(curve);
    double from = fmax(step / 2, fmax(curve_first_step(curve), curve_first_step(rival)));
    if (from >= step)
        return false;
    double gap = curve_gap(curve, rival, objective, step);
    double closed = curve_gap(curve, rival, objective, from) - gap;
    return gap < closing_pace * closed * log(curve->spec->max_steps / step) / log(step / from);
}

/* As a model's size is: the same in both trials, and from the first step to the last. */
static bool is_fixed_tie(const struct curve *curve, const struct curve *rival, size_t objective)
{
    double loss = curve_last_loss(rival, objective);
    return curve_last_loss(curve, objective) == loss && curve_at(rival, objective, 0) == loss;
}

/* Whether points are drawn without regard to results. Then most are poor, and the more are looked
 * at the better, however small the space. */
static bool is_blind(const struct spec *spec)
{
    return spec->sampler == SAMPLER_RANDOM || spec->sampler == SAMPLER_SOBOL ||
           spec->sampler == SAMPLER_GRID;
}

static double log_least_promise(const struct precedents *precedents, const struct curve *curve)
{
    const struct spec *spec = precedents->spec;
    double work = 1;
    for (size_t i = 0; i < precedents->recent.count; i++)
        if (run_has_result(precedents->recent.items[i]))
            work += fmax(curve_last_step(precedents->recent.items[i]->curve), 0) / spec->max_steps;
    return log(least_promise) - by_work * log(work / 10) +
           by_steps_left * log1p(-curve_last_step(curve) / spec->max_steps) +
           (is_blind(spec) ? 0 : by_size * log(fmin(spec->space->size / ample_space, 1))) -
           novice_doubt / (double)precedents->finishers.count;
}

/* Going by this trial before it began, and by another like the rival. */
static double log_fresh_promise(const struct outlook *outlook, const struct curve *curve,
                                const struct curve *rival, double bar)
{
    double beside = outlook_log_promise(outlook, outlook_of_point(outlook, rival->unit), bar);
    if (is_blind(curve->spec))
        return beside;
    double own = outlook_log_promise(outlook, outlook_of_point(outlook, curve->unit), bar);
    return fmax(own, (own + beside) / 2);
}

static bool has_lost_promise(const struct outlook *outlook, const struct curve *curve,
                             const struct curve *rival, double log_share)
{
    double bar = curve_last_loss(rival, outlook_ladder(outlook)->objective);
    return outlook_log_promise(outlook, outlook_of_curve(outlook, curve), bar) <
           log_share + log_fresh_promise(outlook, curve, rival, bar);
}

static bool will_end_behind(struct precedents *precedents, const struct curve *curve,
                            const struct curve *rival)
{
    double log_share = log_least_promise(precedents, curve);
    for (size_t i = 0; i < precedents->spec->goals.objective_count; i++)
        if (!is_fixed_tie(curve, rival, i) &&
            (is_catching_up(curve, rival, i) || kinds_excuse_gap(precedents, curve, rival, i) ||
             !has_lost_promise(precedents_outlook(precedents, i), curve, rival, log_share)))
            return false;
    return true;
}

static bool is_unbeaten(const struct runs *finishers, const struct run *finisher)
{
    for (size_t i = 0; i < finishers->count; i++)
        if (run_is_ahead(finishers->items[i], finisher, INFINITY))
            return false;
    return true;
}

static bool is_outdone(struct precedents *precedents, const struct run *run)
{
    double step = curve_last_step(run->curve);
    size_t rivals = 0;
    for (size_t i = precedents->finishers.count; i-- && rivals < MOST_RIVALS;) {
        const struct run *rival = precedents->finishers.items[i];
        if (!run_covers(rival, step) || !run_is_ahead(rival, run, step) ||
            !is_unbeaten(&precedents->finishers, rival))
            continue;
        if (will_end_behind(precedents, run->curve, rival->curve))
            return true;
        rivals++;
    }
    return false;
}

static bool has_diverged(const struct precedents *precedents, const struct curve *curve)
{
    for (size_t i = 0; i < precedents->spec->goals.objective_count; i++)
        if (isfinite(curve_last_loss(curve, i)) || isinf(curve_at(curve, i, -INFINITY)))
            return false;
    return precedents->finishers.count > 0;
}

static bool should_stop(struct precedents *precedents, const struct run *run, double checkpoint)
{
    return has_diverged(precedents, run->curve) ||
           (kinds_are_known(precedents, run->curve) && is_outdone(precedents, run));
}

const struct prune_rule prune_auto = {
    .checkpoint_growth = 1.1,
    .forecasts = true,
    .should_stop = should_stop,
};
