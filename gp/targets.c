#include "gp/targets.h"

#include "core/memory.h"
#include "core/model/standing.h"
#include "core/model/warp.h"

#include <math.h>

/* A search gathers its results in good places, so they flatter the rest of the space. */
constexpr double usual_pessimism = 1.3;

/* Just how bad a bad result is, is both erratic and of no interest. Its noise grows as the square
 * of its distance above the median. */
constexpr double doubt_growth = 0.1;

/* A pruned trial's forecast counts for little here. It has its say through the bias. */
constexpr double forecast_doubt = 4;

/* The first trials show what is usual, as the search has not yet bunched them. */
enum { FIRST_TRIALS = 12 };
constexpr double usual_share = 0.7;
constexpr double outlier_factor = 9;

static double usual_at_first(const double *values, size_t count)
{
    return finite_quantile(values, count < FIRST_TRIALS ? count : FIRST_TRIALS, usual_share);
}

/* A front runs through good and bad values of each objective, and a constraint may rule out the
 * good ones. So all of them keep their shape, but for outliers. */
static double worst_kept(const double *losses, size_t count)
{
    double best = finite_quantile(losses, count, 0);
    return best + outlier_factor * (usual_at_first(losses, count) - best);
}

static void read_objective(struct targets *targets, const struct digest *digest, size_t objective,
                           bool is_alone)
{
    targets->ranked = NEW(double, digest->count);
    standing_losses(digest, objective, targets->ranked);
    warp_rank(targets->ranked, digest->count,
              is_alone ? -INFINITY : worst_kept(targets->ranked, digest->count));
    if (!is_alone)
        return;
    double *warped = targets->residuals;
    warp_bend(targets->ranked, digest->count, 0, warped);
    double median = finite_quantile(warped, digest->count, 0.5);
    for (size_t i = 0; i < digest->count; i++) {
        targets->doubts[i] = doubt_growth * pow(fmax(warped[i] - median, 0), 2);
        if (prospects_cover(digest->prospects, digest->members[i]))
            targets->doubts[i] += forecast_doubt;
    }
}

static void read_constraint(struct targets *targets, const struct digest *digest, size_t constraint)
{
    constexpr double unknown_doubt = 100;
    double *excess = targets->excess = NEW(double, digest->count);
    for (size_t i = 0; i < digest->count; i++)
        excess[i] = fabs(digest->members[i]->excess[constraint]);
    double scale = usual_at_first(excess, digest->count);
    scale = scale > 0 ? scale : finite_quantile(excess, digest->count, 1);
    for (size_t i = 0; i < digest->count; i++)
        excess[i] = digest->members[i]->excess[constraint] / (scale > 0 ? scale : 1);
    double usual = finite_quantile(excess, digest->count, 0.5);
    for (size_t i = 0; i < digest->count; i++) {
        if (isfinite(excess[i]))
            continue;
        excess[i] = isnan(usual) ? 0 : usual;
        targets->doubts[i] = unknown_doubt;
    }
}

struct targets *targets_create(const struct digest *digest, size_t output, size_t objective_count,
                               size_t output_count)
{
    struct targets *targets = NEW(struct targets, 1);
    *targets = (struct targets){
        .count = digest->count,
        .is_traded = output > 0 || objective_count > 1,
        .pessimism = usual_pessimism,
        .expected = NEW(double, digest->count),
        .residuals = NEW(double, digest->count),
        .doubts = NEW(double, digest->count),
    };
    if (output < objective_count)
        read_objective(targets, digest, output, output_count == 1);
    else
        read_constraint(targets, digest, output - objective_count);
    return targets;
}

void targets_destroy(struct targets *targets)
{
    if (!targets)
        return;
    free(targets->ranked);
    free(targets->excess);
    free(targets->expected);
    free(targets->residuals);
    free(targets->doubts);
    free(targets);
}

static void record_warp(struct targets *targets, double bend, const double *warped)
{
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < targets->count; i++) {
        low = fmin(low, warped[i]);
        high = targets->ranked[i] <= 0 ? fmax(high, warped[i]) : high;
    }
    targets->bend = bend;
    targets->low = low;
    targets->span = high > low ? high - low : 1;
}

double targets_unwarp(const struct targets *targets, double value)
{
    return warp_unbend((value - targets->low) / targets->span, targets->bend);
}

/* An excess is kept as it is near the bound, and grows only logarithmically far from it. The bend
 * says how near: a size or a time is often exponential in the parameters. */
static double bend_excess(struct targets *targets, double bend)
{
    double near = exp(-bend / 2), log_jacobian = 0;
    for (size_t i = 0; i < targets->count; i++) {
        targets->residuals[i] = asinh(targets->excess[i] / near);
        log_jacobian -= log(hypot(targets->excess[i], near));
    }
    struct moments moments = standardize(targets->residuals, targets->count);
    targets->bound = -moments.mean / moments.deviation;
    return log_jacobian - (double)targets->count * log(moments.deviation);
}

double targets_bend(struct targets *targets, double bend)
{
    if (targets->excess)
        return bend_excess(targets, bend);
    if (!targets->ranked)
        return 0;
    double *residuals = targets->residuals, mean = 0, worst = -INFINITY;
    double log_jacobian = warp_bend(targets->ranked, targets->count, bend, residuals);
    record_warp(targets, bend, residuals);
    for (size_t i = 0; i < targets->count; i++) {
        residuals[i] -= targets->expected[i];
        mean += residuals[i] / (double)targets->count;
        worst = fmax(worst, residuals[i]);
    }
    targets->level = mean + targets->pessimism * (worst - mean);
    for (size_t i = 0; i < targets->count; i++)
        residuals[i] -= targets->level;
    return log_jacobian;
}
