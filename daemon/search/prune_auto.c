/* Stops a trial only where three independent signs agree: it is not among the front runners, it is
 * not closing on the best finisher fast enough, and the forecast has it ending behind.
 *
 * A pruner sees the end of only those curves that it lets finish, so it could never learn that it
 * is wrong about the others. Hence audits: a few trials that all signs are against, picked for
 * being unlike any finisher, run to the end all the same. */
#include "core/model/forecast.h"
#include "daemon/search/prune_rule.h"

#include <math.h>

/* At a share s of the full length, the best (front_steps / s) of the recent trials are safe. That
 * is successive halving without rungs: each doubling of the steps costs the same. */
static const double front_steps = 0.009, widest_front = 0.7;

/* A trial is expected to close its gap this many times as fast, in the logarithm of the step, as
 * of late. */
static const double closing_pace = 0.6;

/* A forecast is unsure how far behind a bad trial will end, more than whether. So its present
 * deficit is evidence too, worth this many of the forecast's deviations. */
static const double present_weight = 0.3;

/* The evidence that stops a trial. Early in a search a better point is soon found, so little is
 * lost with this one; that changes with the logarithm of the work done, counted in whole trials. */
static const double first_evidence = 0.6, evidence_growth = 0.55;

/* A point that a model or the user chose is likelier to win than one drawn blindly, so it takes
 * more: in a finite space, where it has no neighbour that is just as good; at its first report; and
 * for the work since the last finisher, so that a sampler gets to see how its favourites end. */
static const double irreplaceable = 0.35, first_sight = 0.4, drought_growth = 0.4;

/* Forecasts made against different members of the Pareto set. */
enum { MOST_RIVALS = 3 };

/* Trials stopped between audits, for each finisher that is like the one in question. */
enum { AUDIT_SPACING = 35 };

/* Ordered values are alike within this share of their range. */
static const double alike_within = 0.25;

/* Each value of a categorical with no more than this is audited much sooner: an optimizer or a
 * schedule can be slow to start in a way that no other trial gives a hint of. */
enum { FEW_KINDS = 6, KIND_WAIT = 5 };

static bool is_front_runner(const struct precedents *precedents, const struct run *run)
{
    const struct runs *recent = &precedents->recent;
    double step = curve_last_step(run->curve);
    double share = fmin(front_steps * precedents->spec->max_steps / step, widest_front);
    struct place place = place_among(recent, run, step, curve_steady_at);
    return (double)place.ahead < fmax(1, share * (double)recent->count);
}

static bool is_catching_up(const struct curve *curve, const struct curve *rival, size_t objective)
{
    double step = curve_last_step(curve);
    double from = fmax(step / 2, fmax(curve_first_step(curve), curve_first_step(rival)));
    if (from >= step)
        return false;
    double gap = curve_at(curve, objective, step) - curve_at(rival, objective, step);
    double closed = curve_at(curve, objective, from) - curve_at(rival, objective, from) - gap;
    return gap < closing_pace * closed * log(curve->spec->max_steps / step) / log(step / from);
}

/* As a model's size is: the same in both trials, and at every step. */
static bool is_fixed_tie(const struct curve *curve, const struct curve *rival, size_t objective)
{
    return curve_last_loss(curve, objective) == curve_last_loss(rival, objective) &&
           curve_swing(rival, objective, -INFINITY) == 0;
}

static double evidence_needed(const struct precedents *precedents, const struct curve *curve)
{
    const struct spec *spec = precedents->spec;
    double work = 0, drought = 0;
    for (size_t i = 0; i < precedents->recent.count; i++) {
        const struct run *run = precedents->recent.items[i];
        double share = fmax(curve_last_step(run->curve), 0) / spec->max_steps;
        work += run->state == TRIAL_RUNNING ? 0 : share;
        if (run->state == TRIAL_PRUNED)
            drought += share;
        else if (run->state == TRIAL_COMPLETE)
            drought = 0;
    }
    double needed = first_evidence + evidence_growth * log1p(work);
    if (spec->sampler == SAMPLER_RANDOM || spec->sampler == SAMPLER_SOBOL ||
        spec->sampler == SAMPLER_GRID)
        return needed;
    return needed + (isfinite(spec->space->size) ? irreplaceable : 0) +
           (curve->count == 1 ? first_sight : 0) + drought_growth * drought;
}

static double evidence(const struct runs *finishers, const struct curve *curve,
                       const struct curve *rival, size_t objective)
{
    const struct curve *curves[MOST_FINISHERS];
    for (size_t i = 0; i < finishers->count; i++)
        curves[i] = finishers->items[i]->curve;
    struct forecast forecast = forecast_make(curve, rival, curves, finishers->count, objective);
    return forecast.mean / forecast.deviation + present_weight * forecast.present;
}

static bool will_end_behind(const struct precedents *precedents, const struct curve *curve,
                            const struct curve *rival)
{
    double needed = evidence_needed(precedents, curve);
    for (size_t i = 0; i < precedents->spec->goals.objective_count; i++)
        if (!is_fixed_tie(curve, rival, i) &&
            (is_catching_up(curve, rival, i) ||
             evidence(&precedents->finishers, curve, rival, i) < needed))
            return false;
    return true;
}

static bool is_unbeaten(const struct runs *finishers, const struct run *finisher)
{
    for (size_t i = 0; i < finishers->count; i++)
        if (run_is_ahead(finishers->items[i], finisher, INFINITY, curve_at))
            return false;
    return true;
}

static bool is_outdone(const struct precedents *precedents, const struct run *run)
{
    double step = curve_last_step(run->curve);
    bool several = precedents->spec->goals.objective_count > 1;
    size_t rivals = 0;
    for (size_t i = precedents->finishers.count; i-- && rivals < (several ? MOST_RIVALS : 1);) {
        const struct run *rival = precedents->finishers.items[i];
        if (!run_covers(rival, step) || !is_unbeaten(&precedents->finishers, rival) ||
            (several && !run_is_ahead(rival, run, step, curve_at)))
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

/* How many trials with about this value of a parameter have been, or are being, seen to the end. */
static size_t count_alike(const struct precedents *precedents, size_t index, double unit)
{
    bool ordered = parameter_is_ordered(&precedents->spec->space->parameters[index]);
    double within = ordered ? alike_within : 0;
    size_t count = 0;
    for (size_t i = 0; i < precedents->finishers.count; i++)
        count += fabs(precedents->finishers.items[i]->curve->unit[index] - unit) <= within;
    for (size_t i = 0; i < precedents->recent.count; i++) {
        const struct run *other = precedents->recent.items[i];
        bool finisher = other->state == TRIAL_COMPLETE && other->feasible;
        count += other->audited && !finisher && fabs(other->curve->unit[index] - unit) <= within;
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
        size_t wait = kind ? KIND_WAIT : AUDIT_SPACING;
        if (!isnan(curve->unit[i]) &&
            stopped >= wait + AUDIT_SPACING * count_alike(precedents, i, curve->unit[i]))
            return true;
    }
    return false;
}

static enum verdict judge(const struct precedents *precedents, const struct run *run,
                          double checkpoint)
{
    if (has_diverged(precedents, run->curve))
        return VERDICT_STOP;
    if (run->audited || is_front_runner(precedents, run) || !is_outdone(precedents, run))
        return VERDICT_GO_ON;
    return deserves_audit(precedents, run->curve) ? VERDICT_AUDIT : VERDICT_STOP;
}

const struct prune_rule prune_auto = {
    .checkpoint_growth = 1.25,
    .needs_max_steps = true,
    .judge = judge,
};
