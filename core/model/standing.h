/* How trials compare, whatever became of them. */
#pragma once

#include "core/model/digest.h"

/* The sum of what a trial exceeds its constraints by: 0 if it meets them all. An unknown excess
 * counts as infinite for a complete trial, and as 0 for one that ended before it could tell. */
double standing_violation(const struct history *history, const struct observation *observation);

/* For complete trials: less violation wins, and then Pareto dominance. */
bool standing_dominates(const struct history *history, const struct observation *a,
                        const struct observation *b);

/* Each member's loss in one objective. A failed trial's is infinite. A pruned trial's is where
 * its curve was heading, but worse than the best complete one's. Without curves to go by, or with
 * several objectives, it is its latest, but worse than most of the complete ones. */
void standing_losses(const struct digest *digest, size_t objective, double *losses);

/* One loss for each member, for a sampler that models only one. Several objectives are merged
 * into a distance from the front, and trials that break a constraint come after all that do not. */
void standing_merged(const struct digest *digest, const struct history *history, double *losses);

/* Of pairs of trials: those that a forecast put in the right order less the others, and all. */
struct agreement {
    double net, pairs;
};

/* Kendall's rank correlation of high promises with low losses, counting on from some pairs. */
double rank_agreement(const double *promises, const double *losses, size_t count,
                      struct agreement so_far);

/* The value at a share of the way through the finite ones, in rising order; NaN without any. */
double finite_quantile(const double *values, size_t count, double share);
