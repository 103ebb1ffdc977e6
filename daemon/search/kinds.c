#include "daemon/search/kinds.h"

#include <math.h>

enum { FEW_KINDS = 6 };

/* A kind starts slowly if no more than this share of its gap is left at the end. */
constexpr double most_gap_left = 0.5;

/* Before they take off, curves of one kind differ only by noise, of up to this share of the gap. */
constexpr double leeway = 0.1;

static bool is_kind(const struct curve *curve, size_t index)
{
    const struct parameter *parameter = &curve->spec->space->parameters[index];
    return !parameter_is_ordered(parameter) && parameter->levels <= FEW_KINDS &&
           !isnan(curve->unit[index]);
}

/* Of the complete and feasible runs that agree with a curve on one parameter; or nullptr. */
static const struct curve *best_of_kind(const struct runs *runs, const struct curve *curve,
                                        size_t index, size_t objective)
{
    const struct curve *best = nullptr;
    for (size_t i = 0; i < runs->count; i++) {
        const struct run *run = runs->items[i];
        const struct curve *other = run->curve;
        if (run->state == TRIAL_COMPLETE && run->feasible &&
            other->unit[index] == curve->unit[index] &&
            (!best || curve_last_loss(other, objective) < curve_last_loss(best, objective)))
            best = other;
    }
    return best;
}

bool kinds_are_known(const struct precedents *precedents, const struct curve *curve)
{
    for (size_t i = 0; i < curve->spec->space->count; i++)
        if (is_kind(curve, i) && !best_of_kind(&precedents->finishers, curve, i, 0) &&
            !best_of_kind(&precedents->recent, curve, i, 0))
            return false;
    return true;
}

bool kinds_excuse_gap(const struct precedents *precedents, const struct curve *curve,
                      const struct curve *rival, size_t objective)
{
    double step = curve_last_step(curve);
    for (size_t i = 0; i < curve->spec->space->count; i++) {
        if (!is_kind(curve, i) || curve->unit[i] == rival->unit[i])
            continue;
        const struct curve *best = best_of_kind(&precedents->finishers, curve, i, objective);
        double gap = best ? curve_gap(best, rival, objective, step) : 0;
        if (isfinite(gap) && gap > 0 &&
            curve_gap(best, rival, objective, INFINITY) < most_gap_left * gap &&
            curve_gap(curve, rival, objective, step) <= (1 + leeway) * gap)
            return true;
    }
    return false;
}
