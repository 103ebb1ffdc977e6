/* Stops a trial only where three independent signs agree: it is not among the front runners, it is
 * not closing on the best finisher fast enough, and the forecast has it ending behind.
 *
 * A pruner sees the end of only those curves that it lets finish, so it could never learn that it
 * is wrong about the others. Hence audits: a few trials that all signs are against, picked for
 * being unlike any finisher, run to the end all the same. */
#include "daemon/search/forecast.h"

#include <math.h>

/* At a share s of the full length, the best (front_steps / s) of the recent trials are safe. That
 * is successive halving without rungs: each doubling of the steps costs the same. */
static const double front_steps = 0.0075, widest_front = 0.7;

/* A trial may close its gap this many times as fast, in the logarithm of the step, as of late. */
static const double optimism = 1.5;

/* In standard deviations. */
static const double sure_deficit = 1.2;

/* A single report cannot show that a trial is catching up. That is a fair risk with a point that
 * was drawn blindly, but one that a model or the user chose is far likelier to be the winner. */
static const double sure_deficit_at_first_sight = 3;

/* Forecasts made against different members of the Pareto set. */
enum { MOST_RIVALS = 3 };

/* Trials stopped between audits, for each finisher that is like the one in question. */
enum { AUDIT_SPACING = 25 };

/* Ordered values are alike within this share of their range. */
static const double alike_within = 0.25;

/* Each value of a categorical with no more than this has its first audit at once: an optimizer
 * or a schedule can be slow to start in a way that no other trial gives a hint of. */
enum { FEW_KINDS = 6 };

static bool is_front_runner(const struct precedents *precedents, const struct curve *curve)
{
    const struct curves *recent = &precedents->recent;
    double step = curve_last_step(curve);
    double share = fmin(front_steps * precedents->spec->max_steps / step, widest_front);
    struct standing standing = standing_among(recent, curve, step, curve_steady_at);
    return (double)standing.ahead < fmax(1, share * (double)recent->count);
}

static bool is_catching_up(const struct curve *curve, const struct curve *rival, size_t objective,
                           double max_steps)
{
    double step = curve_last_step(curve);
    double from = fmax(step / 2, fmax(curve_first_step(curve), curve_first_step(rival)));
    if (from >= step)
        return false;
    double gap = curve_at(curve, objective, step) - curve_at(rival, objective, step);
    double closed = curve_at(curve, objective, from) - curve_at(rival, objective, from) - gap;
    return gap < optimism * closed * log(max_steps / step) / log(step / from);
}

/* As a model's size is: the same in both trials, and at every step. */
static bool is_fixed_tie(const struct curve *curve, const struct curve *rival, size_t objective)
{
    double loss = curve_last_loss(rival, objective);
    return curve_last_loss(curve, objective) == loss &&
           curve_at(rival, objective, curve_first_step(rival)) == loss;
}

static double deficit_needed(const struct spec *spec, const struct curve *curve)
{
    bool blind = spec->sampler == SAMPLER_RANDOM || spec->sampler == SAMPLER_SOBOL ||
                 spec->sampler == SAMPLER_GRID;
    return blind || curve->count > 1 ? sure_deficit : sure_deficit_at_first_sight;
}

static bool will_end_behind(const struct precedents *precedents, const struct curve *curve,
                            const struct curve *rival)
{
    for (size_t i = 0; i < curve->goals->objective_count; i++)
        if (!is_fixed_tie(curve, rival, i) &&
            (is_catching_up(curve, rival, i, precedents->spec->max_steps) ||
             forecast_deficit(precedents, curve, rival, i) <
                 deficit_needed(precedents->spec, curve)))
            return false;
    return true;
}

static bool is_unbeaten(const struct curves *finishers, const struct curve *finisher)
{
    for (size_t i = 0; i < finishers->count; i++)
        if (curve_dominates(finishers->items[i], finisher, INFINITY, curve_at))
            return false;
    return true;
}

static bool is_outdone(const struct precedents *precedents, const struct curve *curve)
{
    double step = curve_last_step(curve);
    bool several = curve->goals->objective_count > 1;
    size_t rivals = 0;
    for (size_t i = precedents->finishers.count; i-- && rivals < (several ? MOST_RIVALS : 1);) {
        const struct curve *rival = precedents->finishers.items[i];
        if (!curve_covers(rival, step) || !is_unbeaten(&precedents->finishers, rival) ||
            (several && !curve_dominates(rival, curve, step, curve_at)))
            continue;
        if (will_end_behind(precedents, curve, rival))
            return true;
        rivals++;
    }
    return false;
}

static bool has_diverged(const struct precedents *precedents, const struct curve *curve)
{
    for (size_t i = 0; i < curve->goals->objective_count; i++)
        if (isfinite(curve_last_loss(curve, i)) || isinf(curve_at(curve, i, -INFINITY)))
            return false;
    return precedents->finishers.count > 0;
}

/* How many trials with about this value of a parameter have been, or are being, seen to the end. */
static size_t count_alike(const struct precedents *precedents, size_t index, double unit)
{
    bool ordered = parameter_is_ordered(&precedents->spec->space->parameters[index]);
    double within = ordered ? alike_within : 0;
    size_t count = 0;
    for (size_t i = 0; i < precedents->finishers.count; i++)
        count += fabs(precedents->finishers.items[i]->unit[index] - unit) <= within;
    for (size_t i = 0; i < precedents->recent.count; i++) {
        const struct curve *other = precedents->recent.items[i];
        bool finisher = other->state == TRIAL_COMPLETE && other->feasible;
        count += other->audited && !finisher && fabs(other->unit[index] - unit) <= within;
    }
    return count;
}

static bool deserves_audit(const struct precedents *precedents, const struct curve *curve)
{
    size_t stopped = 0;
    for (size_t i = precedents->recent.count; i-- && !precedents->recent.items[i]->audited;)
        stopped += precedents->recent.items[i]->state == TRIAL_PRUNED;

    const struct space *space = precedents->spec->space;
    for (size_t i = 0; i < space->count; i++) {
        const struct parameter *parameter = &space->parameters[i];
        bool kind = !parameter_is_ordered(parameter) && parameter->levels <= FEW_KINDS;
        if (!isnan(curve->unit[i]) &&
            AUDIT_SPACING * (count_alike(precedents, i, curve->unit[i]) + !kind) <= stopped)
            return true;
    }
    return false;
}

static enum verdict judge(const struct precedents *precedents, const struct curve *curve,
                          double checkpoint)
{
    if (has_diverged(precedents, curve))
        return VERDICT_STOP;
    if (curve->audited || is_front_runner(precedents, curve) || !is_outdone(precedents, curve))
        return VERDICT_GO_ON;
    return deserves_audit(precedents, curve) ? VERDICT_AUDIT : VERDICT_STOP;
}

const struct prune_rule prune_auto = {
    .checkpoint_growth = 1.25,
    .needs_max_steps = true,
    .judge = judge,
};
