/* How a curve's heights at two rungs go together. A height is a sum of parts, each of which drifts
 * at its own pace as training goes on. */
#pragma once

#include "core/model/ladder.h"

enum part {
    PART_COMMON, /* to all trials */
    PART_MAIN,   /* the sum of each parameter's own effect */
    PART_JOINT,  /* of the parameters together */
    PART_CHANCE, /* peculiar to one trial, noise included */
    PARTS
};

/* How a study differs from the usual one. Each has a Gaussian prior of variance 1. */
enum trait {
    TRAIT_PACE,     /* of all drift */
    TRAIT_LATENESS, /* how much of it comes late */
    TRAIT_JOINT,    /* the variances of two of the parts */
    TRAIT_CHANCE,
    TRAIT_EARLY_SPREAD, /* of heights at the start, against those at the end */
    TRAIT_EARLY_NOISE,
    TRAITS
};

struct drift {
    double covariances[MOST_RUNGS][MOST_RUNGS][PARTS];
};

void drift_set(struct drift *drift, const struct ladder *ladder, const double *traits);
