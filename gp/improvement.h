/* How much a result with a Gaussian uncertainty is expected to improve on those in hand. */
#pragma once

#include <stddef.h>

/* The logarithm of E[max(z - Z, 0)] for a standard normal Z, accurate far into the tail. */
double log_expected_gain(double z);

/* What a set of results leaves undominated, below a reference value. For one objective the volume
 * that a new result takes from it is the plain improvement, and for several the hypervolume's. */
struct region;

struct region *region_create(double reference, size_t objectives);
void region_destroy(struct region *region);

/* Takes away what a result dominates. */
void region_cut(struct region *region, const double *result);

/* After the cuts, counts a result in hand, dominated or not, wherever it has the best value. */
void region_tally(struct region *region, const double *result);

/* For a result whose objectives are independent. With several, the best value of one is often a
 * floor, such as no errors or no layers, and the hope of getting under it would draw every trial.
 * So unless `is_hopeful`, there is credit for that only as far as the mean does it; and the more
 * results tie there, the less there is at all. */
double region_log_improvement(const struct region *region, const double *means,
                              const double *deviations, bool is_hopeful);
